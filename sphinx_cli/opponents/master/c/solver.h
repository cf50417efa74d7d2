/* Solves the game for one player, by value iteration. The caller runs it one pass at a time. */
#ifndef MASTER_SOLVER_H
#define MASTER_SOLVER_H

#include "solution.h"

typedef struct master_solver master_solver;

/* Returns NULL if there is no memory. Most of the memory is taken only by the first pass. */
SPHINX_API master_solver *master_solver_new(const sphinx_board *board);
SPHINX_API void master_solver_free(master_solver *solver);

/* Returns the memory that the passes take. */
SPHINX_API uint64_t master_solver_bytes(const master_solver *solver);

/* Runs one pass. Returns an estimate of how many remain, which is 0 only when the board is solved,
 * or SPHINX_NONE if memory ran out. */
SPHINX_API int master_solver_pass(master_solver *solver);

/* Once the board is solved, returns whether its table needs two bytes per number. */
SPHINX_API bool master_solver_is_wide(const master_solver *solver);

/* Once the board is solved, writes what master_solution_load reads. */
SPHINX_API void master_solver_steps(const master_solver *solver, int channel, int square, void *steps);

#endif
