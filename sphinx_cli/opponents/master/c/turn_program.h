/* One turn of a lone player, from every square and with every roll, as a list of operations.
 *
 * Each operation makes a row of costs, one for each hand, from earlier rows. Where the pawn can go
 * does not depend on what the player knows, so the solver runs the same list for each knowledge.
 */
#ifndef MASTER_TURN_PROGRAM_H
#define MASTER_TURN_PROGRAM_H

#include "lone_walk.h"
#include "turn.h"

typedef enum {
    ROW_INPUT, /* a row from outside; `argument` is its number, from the two functions below */
    ROW_CARD,  /* the cost before a card of colour `argument`, from the cost after it */
    ROW_LOOK,  /* the cost before a look, from the cost after it; `argument` counts the looks */
    ROW_BEST,  /* the least of its sources */
    ROW_ROLL   /* the least of its sources, added `argument` times to the total of square `target` */
} row_operation;

typedef struct {
    uint8_t operation;
    uint8_t source_count;
    int32_t argument;
    int32_t target; /* the row that it writes */
} row_step;

typedef struct {
    TURN_ARRAY(row_step) steps;
    TURN_ARRAY(int32_t) sources; /* the rows that the steps read, one step after another */
    int row_count;
    int look_count;
    int largest_die;
} turn_program;

/* The input that holds the cost when the moves end on a square. */
static inline int input_after_moves(int square, bool must_swap) { return 2 * square + must_swap; }

/* The input that holds the cost of walking to the gate from a square. */
static inline int input_of_entering(int gate, int square, bool must_swap, bool may_look) {
    return 2 * gate + 4 * (gate - 1 - square) + 2 * must_swap + may_look;
}

/* Returns false if memory ran out. Free the program in either case. */
bool turn_program_build(turn_program *program, const sphinx_board *board);
void turn_program_free(turn_program *program);

#endif
