/* The tables of sphinx_routes, and what `greedy` and `planner` share. */
#ifndef SPHINX_ROUTES_H
#define SPHINX_ROUTES_H

#include "opponents.h"
#include "steps.h"

enum { GUARD_SETS = 20 }; /* the sets of three colours */

/* The fewest steps from one square, by the wanted cards that are held. */
typedef uint16_t steps_by_hand[SPHINX_HANDS];

struct sphinx_routes {
    sphinx_board board;
    bool has_mummies;
    double restart_steps; /* the mean way from the start to the gate, when the guards are known */
    double steps_at_start;
    /* By the three colours that are wanted at the gate, then by square. */
    steps_by_hand *to_gate[SPHINX_HANDS];
    steps_by_hand *to_gate_by_mummy[SPHINX_HANDS];
    steps_by_hand *to_mummy; /* no card is wanted, so only hand 0 is filled */
    steps_by_hand tables[];
};

/* The colours that a seat knows under the guards and under the edge sphinxes, as sets. */
typedef struct {
    unsigned guards, edges;
} known_sets;

static inline known_sets sets_of(const uint8_t *known) {
    known_sets sets = {0, 0};
    for (int slot = 0; slot < SPHINX_GUARDS; slot++) {
        sets.guards |= (1u << known[slot]) % SPHINX_HANDS;
        sets.edges |= (1u << known[SPHINX_GUARDS + slot]) % SPHINX_HANDS;
    }
    return sets;
}

/* Fills in the sixth colour if five are known. */
static inline void deduce_sixth(uint8_t *known) {
    known_sets sets = sets_of(known);
    unsigned missing = (SPHINX_HANDS - 1) & ~(sets.guards | sets.edges);
    for (int slot = 0; slot < SPHINX_SLOTS && set_size(missing) == 1; slot++)
        if (known[slot] == SPHINX_UNKNOWN) known[slot] = (uint8_t)set_first(missing);
}

/* Returns the state with only the colours that a seat knows. */
static inline sphinx_state as_known_to(const sphinx_state *state, int seat) {
    sphinx_state known = *state;
    sphinx_state_hide(&known, seat);
    deduce_sixth(known.sphinxes);
    return known;
}

/* Returns the first slot whose colour is unknown, or SPHINX_SLOTS. */
static inline int first_unknown(const uint8_t *known) {
    int slot = 0;
    while (slot < SPHINX_SLOTS && known[slot] != SPHINX_UNKNOWN) slot++;
    return slot;
}

#endif
