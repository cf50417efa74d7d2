/* The solution of the game for one player, as a function for bots.
 *
 * To use it in a starter bot, add engine/one_player.c to the build command.
 */
#ifndef SPHINX_TURNS_ALONE_H
#define SPHINX_TURNS_ALONE_H

#include "sphinx.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Threads can share one. */
typedef struct sphinx_solution sphinx_solution;

/* Solves a board, which takes seconds, so do it once and off the clock: on `isready`.
 * Returns NULL in a contest with fair play, or if there is no memory. */
SPHINX_API sphinx_solution *sphinx_solve(const sphinx_board *board);
SPHINX_API void sphinx_solution_free(sphinx_solution *solution);

/* Returns the mean turns that a seat which is not out would still need with perfect play and no opponents,
 * from before its next roll. A pawn on the gate makes its best guess first, so a sure win needs 0 turns.
 * Where the seat has looked but the state has no colour, this is the mean over the colours. */
SPHINX_API float sphinx_turns_alone(const sphinx_solution *solution, const sphinx_state *state, int seat);

#ifdef __cplusplus
}
#endif

#endif
