/* The true value of a leaf of master's search: each seat's chance to win, by all that any seat has seen.
 *
 * Master's network values the leaf twice: with the mover's belief, and with the colours that are truly
 * possible. Neither is the true value, because each seat will go on playing by its own belief. A small
 * network weighs the two, and also reads where each belief leads: to a gamble that is right, or to one that
 * is wrong.
 *
 * Luck must come out the same on every machine, so this code calls no library mathematics and adds its
 * numbers in a fixed order. Any change to its results needs a new LUCK_VERSION in events.py. */
#ifndef LUCK_VALUE_H
#define LUCK_VALUE_H

#include "inference.h"
#include "luck_guess.h"

typedef struct {
    const master_solution *solution;
    const master_network *network; /* gives the true log-odds that the mover finishes before one opponent */
} luck_model;

/* Returns the names of the network's features, of which its file carries a digest. */
SPHINX_API const char *luck_layout(void);

/* Returns the slots that any seat has seen. */
static inline unsigned luck_revealed(const sphinx_state *state) {
    return state->looked[0] | state->looked[1] | state->looked[2] | state->looked[3];
}

/* All that a value may read. */
typedef struct {
    const luck_model *model;
    const master_model *master;
    sphinx_state state;     /* the colours that nobody has seen are SPHINX_UNKNOWN */
    master_belief possible; /* the arrangements that fit the others, all equally likely */
    master_belief beliefs[SPHINX_MAX_SEATS];
    float styles[SPHINX_MAX_SEATS][STYLE_KINDS]; /* the chance that a seat plays in each kind of style */
} luck_position;

/* The leaves of one search, with what has been worked out about them so far. */
typedef struct luck_leaves luck_leaves;
luck_leaves *luck_leaves_new(void);
void luck_leaves_free(luck_leaves *leaves);

/* Starts on a search of a position, after search_believe. Both must stay as they are while `leaves` is used.
 * Returns false if memory ran out. */
bool luck_leaves_start(luck_leaves *leaves, const luck_position *position, master_search *search);

/* Returns the true chance of one of the search's sightings, given its look. */
float luck_sighting_chance(const luck_leaves *leaves, int sighting);

/* The next two need a leaf that has a value in BY_NETWORK, and whose sighting can truly occur. */

/* Writes each seat's true chance. */
void luck_leaf_chances(luck_leaves *leaves, int end, int outlook, float *chances);

/* Writes the network's input against each of the search's opponents. */
void luck_leaf_inputs(luck_leaves *leaves, int end, int outlook, master_input *inputs);

#endif
