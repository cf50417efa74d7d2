/* The solution of a board for one player, as it is looked up. Threads can share one. */
#ifndef MASTER_SOLUTION_H
#define MASTER_SOLUTION_H

#include "knowledge.h"
#include "simd.h"

/* The channels of the table. Each counts from before a roll, with the best play for that one aim. */
enum {
    MASTER_TURNS,    /* the mean turns to win alone */
    MASTER_HINDERED, /* the same, when an opponent may swap before each of them */
    MASTER_IN_ONE,   /* the chance to win in the next turn, times MASTER_CERTAIN */
    MASTER_IN_TWO,
    MASTER_IN_THREE,
    MASTER_CHANNELS
};

enum {
    MASTER_CERTAIN = 4,        /* so that chances are stored more finely than turns */
    MASTER_STEPS_PER_UNIT = 32 /* the table holds whole numbers of these steps */
};

/* The chances that a lone pawn's next turn can touch another square. */
typedef struct {
    float first_die; /* by passing it with one die */
    float passes;    /* by passing it with any of its dice */
    float lands;     /* by ending a die's walk on it */
} master_reach_chances;

/* A roll, without the order of its dice. */
typedef struct {
    uint8_t dice[3]; /* as in sphinx_state */
    bool must_swap;
    int ways; /* of the 36 * face_count rolls, how many are this one */
} master_roll;

/* A roll that has a die left after one or two given dice were used, or none. */
typedef struct {
    uint16_t roll;
    uint8_t largest_die;
} master_rest;

/* A roll is in at most 13 lists of rests: 1 with no die used, 6 with one, and 6 with two. Each list has an
 * end mark. */
enum { MASTER_MAX_ROLLS = 21 * SPHINX_MAX_FACES, MASTER_MAX_RESTS = 2 * 13 * MASTER_MAX_ROLLS + 1 };

typedef struct sphinx_solution {
    sphinx_board board;
    master_knowledge knowledge;
    bool wide;                   /* the table has two bytes per number, and not one */
    void *table;                 /* shape (gate, hands, knowledges, channels) */
    master_reach_chances *reach; /* shape (gate, gate): from, to */

    /* What endgame.c needs of the board. */
    int roll_count, largest_die;
    master_roll rolls[MASTER_MAX_ROLLS];
    bool is_die[SPHINX_MAX_DIE + 1];
    /* For two used dice, of which 0 is none: where their rests start. The largest dice come first, and a 0
     * ends the list. */
    uint16_t first_rest[SPHINX_MAX_DIE + 1][SPHINX_MAX_DIE + 1];
    master_rest rests[MASTER_MAX_RESTS];
    uint8_t moves_to_enter[SPHINX_MAX_GATE]; /* by square: the fewest moves before `enter`, or 3 for more than
                                                2 */
    uint64_t may_enter[SPHINX_HANDS];        /* by the colours ahead: a bit for each hand that may enter */
} master_solution;

typedef struct {
    float of[MASTER_CHANNELS];
} master_prospects;

/* Returns a solution whose table is still to be loaded, or NULL if there is no memory.
 * `reach` has the shape (gate, gate, 3). */
SPHINX_API master_solution *master_solution_new(const sphinx_board *board, bool wide, const float *reach);
SPHINX_API void master_solution_free(master_solution *solution);

/* Loads one channel of one square from a file's `steps`, of shape (hands, knowledges). They are the
 * differences from the square before, which compress better, so load the squares in order. */
SPHINX_API void master_solution_load(master_solution *solution, int channel, int square, const void *steps);

/* Returns the mean turns that a lone player needs from the start. */
SPHINX_API float master_solution_turns(const master_solution *solution);

/* Returns where a position's channels start in the table. `square` is before the gate. */
static inline size_t master_place(int square, unsigned hand, int knowledge) {
    return (((size_t)square * SPHINX_HANDS + hand) * MASTER_KNOWLEDGES + (size_t)knowledge) * MASTER_CHANNELS;
}

/* Returns one channel of a position. */
static inline float master_look_up_one(const master_solution *solution, int square, unsigned hand,
                                       int knowledge, int channel) {
    size_t place = master_place(square, hand, knowledge) + (size_t)channel;
    int steps = solution->wide ? ((const uint16_t *)solution->table)[place]
                               : ((const uint8_t *)solution->table)[place];
    return (float)steps / MASTER_STEPS_PER_UNIT;
}

/* Returns the first four channels of a position. */
SIMD_INLINE four_floats master_look_up_four(const master_solution *solution, int square, unsigned hand,
                                            int knowledge) {
    size_t place = master_place(square, hand, knowledge);
    if (solution->wide)
        return simd_of_words((const uint16_t *)solution->table + place) / MASTER_STEPS_PER_UNIT;
    return simd_of_bytes((const uint8_t *)solution->table + place) / MASTER_STEPS_PER_UNIT;
}

/* Returns every channel of a position. */
SIMD_INLINE master_prospects master_look_up(const master_solution *solution, int square, unsigned hand,
                                            int knowledge) {
    four_floats four = master_look_up_four(solution, square, hand, knowledge);
    return (master_prospects){
        {four[0], four[1], four[2], four[3], master_look_up_one(solution, square, hand, knowledge, 4)}};
}

/* Returns the chances that a pawn on one square touches another in its next turn. */
static inline master_reach_chances master_reach(const master_solution *solution, int from, int to) {
    return solution->reach[from * solution->board.gate + to];
}

#endif
