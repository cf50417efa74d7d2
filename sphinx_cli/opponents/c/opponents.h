/* The simple built-in bots. Each reads only what the seat to act has seen, whatever else the state holds. */
#ifndef SPHINX_OPPONENTS_H
#define SPHINX_OPPONENTS_H

#include "sphinx.h"

/* Rough distances on one board. It never changes, so threads can share it. */
typedef struct sphinx_routes sphinx_routes;

/* Keeps a copy of the board. Returns NULL if there is no memory. */
SPHINX_API sphinx_routes *sphinx_routes_new(const sphinx_board *board);
SPHINX_API void sphinx_routes_free(sphinx_routes *routes);

/* Returns the steps that a seat is expected to need to win, as `planner` counts them from what it has seen.
 */
SPHINX_API double sphinx_steps_left(const sphinx_routes *routes, const sphinx_state *state, int seat);

/* Returns the same at the start of a game. */
SPHINX_API double sphinx_steps_at_start(const sphinx_routes *routes);

/* Returns `greedy`'s answer. The state must be at a question. */
SPHINX_API sphinx_action sphinx_greedy_action(const sphinx_routes *routes, const sphinx_state *state);

enum { SPHINX_PLANNER_POSITIONS = 8000 }; /* `planner`'s limit when it has time */

/* Writes `planner`'s actions up to its next look, a guess or the end of the turn, and returns how many
 * there are. If the turn has more than `limit` positions, that is `greedy`'s answer alone. `path`
 * needs room for SPHINX_MAX_PATH. */
SPHINX_API int sphinx_planner_plan(const sphinx_routes *routes, sphinx_turn *turn, const sphinx_state *state,
                                   int limit, sphinx_action *path);

/* Returns the first action of that plan. */
SPHINX_API sphinx_action sphinx_planner_action(const sphinx_routes *routes, sphinx_turn *turn,
                                               const sphinx_state *state, int limit);

#endif
