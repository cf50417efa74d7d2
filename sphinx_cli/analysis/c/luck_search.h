/* The value function behind luck: each seat's chance to win, from all that any seat has seen.
 *
 * It predicts how a good player would finish the turn from what that player knows, and then values
 * the outcome by what all seats know. The colours that nobody has seen are erased first. */
#ifndef LUCK_SEARCH_H
#define LUCK_SEARCH_H

#include "luck_value.h"

/* Working memory. Each thread needs its own. */
typedef struct luck_search luck_search;

/* Returns NULL if there is no memory. */
SPHINX_API luck_search *luck_search_new(void);
SPHINX_API void luck_search_free(luck_search *search);

/* The next two return false if memory ran out. */

/* When a roll is due, writes the chances after each of `count` rolls, given as two numbers and a face. */
SPHINX_API bool luck_after_rolls(luck_search *search, const luck_model *model, const sphinx_state *state,
                                 const uint8_t rolls[][3], int count, float chances[][SPHINX_MAX_SEATS]);

/* Writes the chances in any state of a game that is not over. */
SPHINX_API bool luck_of_state(luck_search *search, const luck_model *model, const sphinx_state *state,
                              float *chances);

#endif
