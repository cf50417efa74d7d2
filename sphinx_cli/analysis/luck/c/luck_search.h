/* Each seat's true chance to win, by a search of the rest of the turn.
 *
 * Master's search predicts the mover's choices from what the mover believes. luck_value.h values the leaves
 * that it is likely to choose, by all that any seat has seen. */
#ifndef LUCK_SEARCH_H
#define LUCK_SEARCH_H

#include "luck_value.h"

/* Working memory. Each thread needs its own. */
typedef struct luck_search luck_search;
luck_search *luck_search_new(void);
void luck_search_free(luck_search *search);

/* These return false if memory ran out. */

/* When a roll is due, writes the chances after each of `count` rolls, given as two numbers and a face. */
bool luck_after_rolls(luck_search *search, const luck_position *position, const uint8_t rolls[][3], int count,
                      float chances[][SPHINX_MAX_SEATS]);

/* Writes the chances in any position. After the game they are the points. */
bool luck_of_position(luck_search *search, const luck_position *position, float *chances);

/* When a roll is due, writes the network's inputs for the seat whose turn has ended. */
bool luck_inputs_of_position(luck_search *search, const luck_position *position, master_input *inputs);

#endif
