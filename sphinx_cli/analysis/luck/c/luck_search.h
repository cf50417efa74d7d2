/* Each seat's chance to win, by a search of the rest of the turn.
 *
 * The mover's choices are predicted from what it knows, and their ends are valued with all that any
 * seat has seen. */
#ifndef LUCK_SEARCH_H
#define LUCK_SEARCH_H

#include "luck_ends.h"

/* Working memory. Each thread needs its own. */
typedef struct luck_search luck_search;
luck_search *luck_search_new(void);
void luck_search_free(luck_search *search);

/* The next two return false if memory ran out. */

/* When a roll is due, writes the chances after each of `count` rolls, given as two numbers and a face. */
bool luck_after_rolls(luck_search *search, const luck_position *position, const uint8_t rolls[][3], int count,
                      float chances[][SPHINX_MAX_SEATS]);

/* Writes the chances in any position. After the game they are the points. */
bool luck_of_position(luck_search *search, const luck_position *position, float *chances);

#endif
