/* Follows one game, and values what chance may do next. sphinx_cli/analysis/luck/value.py binds it.
 *
 * Each seat gets a master that watches the game and infers what that seat could. The values read those
 * beliefs and every colour that any seat has seen, but never a colour that nobody has seen. */
#ifndef LUCK_GAME_H
#define LUCK_GAME_H

#include "luck_value.h"
#include "master.h"

/* It keeps its memory from one game to the next. Only one thread may use it at a time. */
typedef struct luck_game luck_game;
SPHINX_API luck_game *luck_game_new(void);
SPHINX_API void luck_game_free(luck_game *game);

/* Every function that returns a bool returns false if memory ran out. */

/* Starts at the state before a game's first roll. The two models must outlast the game. */
SPHINX_API bool luck_game_start(luck_game *game, const luck_model *model, const master_model *inference,
                                master_settings settings, const sphinx_state *state);

/* Returns the master that watches for a seat. It lasts until the next start, and a rollout lets it play. */
master_player *luck_game_watcher(luck_game *game, int seat);

/* These play the next step, which must be legal. */
SPHINX_API void luck_game_roll(luck_game *game, int first, int second, int face);
SPHINX_API void luck_game_play(luck_game *game, sphinx_action action);
SPHINX_API void luck_game_forfeit(luck_game *game);

/* When a roll is due, writes each seat's chance after each of `count` rolls: two numbers and a face. */
SPHINX_API bool luck_game_after_rolls(luck_game *game, const uint8_t rolls[][3], int count,
                                      float chances[][SPHINX_MAX_SEATS]);

/* Writes each seat's chance after a legal action, for each of `count` ways in which the colours may lie. */
SPHINX_API bool luck_game_after_action(luck_game *game, sphinx_action action,
                                       const uint8_t sphinxes[][SPHINX_SLOTS], int count,
                                       float chances[][SPHINX_MAX_SEATS]);

/* For training: writes the network's input against each opponent, after an action that ends the turn but not
 * the game. */
SPHINX_API bool luck_game_inputs(luck_game *game, sphinx_action action, master_input *inputs);

#endif
