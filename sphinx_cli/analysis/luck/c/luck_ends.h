/* Values the ends of one turn: as the mover believes them to be, which predicts its choices, and
 * as they truly are, by all that any seat has seen.
 *
 * An end is a state from sphinx_turn_search_moves, in which the look and the swap are still to be
 * filled in. A `sight` says what the look showed. */
#ifndef LUCK_ENDS_H
#define LUCK_ENDS_H

#include "luck_value.h"

enum {
    LUCK_NO_SWAP = SPHINX_SWAPS, /* in place of a swap's offset */
    LUCK_NO_SIGHT = 0,
    LUCK_SIGHTS = 1 + SPHINX_SLOTS * SPHINX_COLOURS,
    /* Rough values do not tell one guard from another, or one edge. Rounded up for vector code. */
    LUCK_ROUGH_SIGHTS = 16,
    LUCK_CACHED_OPPONENTS = 256
};

static inline int luck_sight(int slot, int colour) { return 1 + slot * SPHINX_COLOURS + colour; }

/* Returns the index of a sight among rough values. */
static inline int luck_rough_sight(int sight) {
    if (sight == LUCK_NO_SIGHT) return 0;
    return 1 + (sight - 1) % SPHINX_COLOURS + (sight >= luck_sight(SPHINX_GUARDS, 0) ? SPHINX_COLOURS : 0);
}

/* All that a search may read. */
typedef struct {
    const luck_model *model;
    sphinx_state state;           /* the colours that nobody has seen are SPHINX_UNKNOWN */
    luck_belief belief;           /* the mover's */
    const luck_opinion *opinions; /* by seat */
} luck_position;

/* What all seats know after a sight and a swap, in each of the mover's worlds. */
typedef struct {
    bool ready;
    uint8_t looked[SPHINX_MAX_SEATS];
    int16_t seats[SPHINX_MAX_SEATS][LUCK_WORLDS];
    int16_t informed[LUCK_WORLDS];
    luck_hunch hunches[SPHINX_MAX_SEATS]; /* the mean over the worlds */
} luck_knowledges;

/* One turn, with what has been worked out about it so far. */
typedef struct {
    const luck_model *model;
    sphinx_state root;
    luck_belief belief;
    luck_opinion opinions[SPHINX_SWAPS + 1][SPHINX_MAX_SEATS]; /* by swap and seat */
    int16_t own_knowledge[LUCK_SIGHTS][SPHINX_SWAPS + 1]; /* the mover's, or SPHINX_NONE until it is needed */
    int rough_knowledge[LUCK_ROUGH_SIGHTS]; /* the mover's, or SPHINX_NONE if it cannot get that sight */
    luck_knowledges knowledges[LUCK_SIGHTS + 1][SPHINX_SWAPS + 1]; /* the extra sight is a wrong guess */
    uint32_t opponent_keys[LUCK_CACHED_OPPONENTS];
    luck_prospects opponents[LUCK_CACHED_OPPONENTS];
} luck_turn;

/* Starts on the turn of a position's seat. */
void luck_turn_init(luck_turn *turn, const luck_position *position);

/* Writes quick guesses at the mover's chance, for the first `count` rough sights. They only serve to
 * rule out bad moves. */
void luck_rough_chances(luck_turn *turn, const sphinx_state *end, bool must_swap, int count, float *chances);

/* Returns how much is at stake at this chance: 1 at one half, and 0 when the game is decided. */
static inline float luck_openness(float chance) { return chance < 1 ? 4 * chance * (1 - chance) : 0; }

/* Writes the swaps whose rough chance is within `slack` of the best, and returns their number.
 * If no swap is owed, that is just LUCK_NO_SWAP. */
int luck_candidate_swaps(luck_turn *turn, const sphinx_state *end, bool must_swap, int sight, float slack,
                         int *swaps);

/* Returns the chance that the mover believes it has. */
float luck_believed_chance(luck_turn *turn, const sphinx_state *end, int sight, int swap);

/* Writes each seat's true chance. The sight must be one that can truly occur. */
void luck_true_chances(luck_turn *turn, const sphinx_state *end, int sight, int swap, float *chances);

/* Returns one slot of each kind in `slots`: the unseen guards are alike, and so are the unseen edges. */
unsigned luck_distinct_slots(unsigned slots, unsigned revealed);

/* Returns the colours that may truly lie under a slot. */
unsigned luck_possible_colours(const sphinx_state *state, int slot);

#endif
