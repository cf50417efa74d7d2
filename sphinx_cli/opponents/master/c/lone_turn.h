/* Plays one turn of a lone player in every position at once: one pass of the solver. */
#ifndef MASTER_LONE_TURN_H
#define MASTER_LONE_TURN_H

#include "turn_program.h"

/* A cost for each hand. Within a turn, costs are 16-bit fractions of the largest: twice as many
 * fit a vector and the cache, and the error is about a thousandth of a step of the stored table. */
typedef struct {
    uint16_t of[SPHINX_HANDS];
} cost_row;

typedef struct {
    const sphinx_board *board;
    const master_knowledge *knowledge;
    turn_program program;
    bool avx2;
    int input_count;
    void *memory;          /* holds the arrays below */
    cost_row *rows;        /* the program's rows */
    cost_row *inputs;      /* shape (knowledges, input_count) */
    cost_row *after_looks; /* shape (knowledges, looks): what each ROW_LOOK has read */
    cost_row *spare;       /* shape (5, knowledges) */
} lone_turn;

/* Returns false if memory ran out. Free the turn in either case. */
bool lone_turn_init(lone_turn *turn, const sphinx_board *board, const master_knowledge *knowledge);
void lone_turn_free(lone_turn *turn);

/* Returns the memory that lone_turn_play takes. */
uint64_t lone_turn_bytes(const lone_turn *turn);

/* Turns the costs after a turn into the mean costs before its roll, with the best play. A win costs
 * nothing. `costs` has the shape (knowledges, gate, hands). Returns false if memory ran out. */
bool lone_turn_play(lone_turn *turn, float *costs);

#endif
