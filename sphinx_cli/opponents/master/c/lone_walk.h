/* What the rules do with a lone pawn. The solver learns the board only through these functions. */
#ifndef MASTER_LONE_WALK_H
#define MASTER_LONE_WALK_H

#include "solution.h"

enum { LONE_LOOK = SPHINX_COLOURS };

/* The use of one die. */
typedef struct {
    int to;      /* where the walk ends */
    int landing; /* where the pawn is then, after any door */
    int stop_count;
    uint8_t stops[SPHINX_MAX_DIE]; /* what it passes, in order: the colour of a card, or LONE_LOOK */
} lone_walk;

/* Writes the distinct rolls, and returns how many there are. */
int lone_rolls(const sphinx_board *board, master_roll *rolls);

/* Writes the ordinary moves that some dice allow, and returns how many there are: at most 6. */
int lone_moves(const sphinx_board *board, int square, const uint8_t *dice, sphinx_action *moves);

/* Plays a move or an `enter`, and takes its die out of `dice`. */
lone_walk lone_play(const sphinx_board *board, int square, uint8_t *dice, sphinx_action action);

/* Writes the chances that master_reach returns, of shape (gate, gate). */
SPHINX_API void master_find_reach(const sphinx_board *board, master_reach_chances *reach);

#endif
