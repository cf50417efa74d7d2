/* A position as numbers for a learner. encoding.py names the fields, and docs/environments.md explains them.
 */
#ifndef SPHINX_OBSERVATION_H
#define SPHINX_OBSERVATION_H

#include "sphinx.h"

/* What the numbers depend on besides the position. */
typedef struct {
    int32_t gate;
    int32_t die_count; /* the distinct numbers that the dice can show */
    int32_t largest_die;
    uint8_t die_index[SPHINX_MAX_DIE + 1]; /* by number: its place among them */
} sphinx_encoding;

/* Writes the observation of a seat. It reads no colour that the seat has not seen. `guessed` has,
 * by slot, the set of colours that wrong guesses have named for the sphinx that is there now. */
SPHINX_API void sphinx_observe(const sphinx_encoding *encoding, const sphinx_state *state, int seat,
                               const uint8_t *guessed, float *observation);

#endif
