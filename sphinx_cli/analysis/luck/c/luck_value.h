/* Values a position between two turns, from what each seat knows.
 *
 * Luck must come out the same on every machine, so this code calls no library mathematics and adds
 * its numbers in a fixed order. Any change to its results needs a new LUCK_VERSION in luck.py. */
#ifndef LUCK_VALUE_H
#define LUCK_VALUE_H

#include "luck_belief.h"
#include "network.h"
#include "solution.h"

enum { LUCK_MAX_PAIRS = 6 };

typedef struct {
    const master_solution *solution;
    const master_network *network; /* gives the log-odds that one seat finishes before another */
} luck_model;

/* How a lone player stands, by the board's solution. More is better, so turns are negative. */
typedef float luck_outlook __attribute__((vector_size(4 * sizeof(float))));
enum { LUCK_TURNS, LUCK_HINDERED, LUCK_IN_ONE, LUCK_IN_TWO, LUCK_LANES };

/* A seat's outlook, and what it would be after each thing that others can do to it. */
typedef struct {
    luck_outlook now;
    luck_outlook informed; /* if it knew all that any seat has seen */
    luck_outlook carried;  /* on the other side of its door */
    luck_outlook worst_swap;
    luck_outlook mean_swap;
    luck_outlook toggled[SPHINX_COLOURS]; /* with a card that it lacks, or without one that it holds */
    luck_hunch hunch;
    const float *styles;
} luck_prospects;

/* Returns the solution's number for knowing the colours under the slots in `looked`. */
int luck_knowledge(const luck_model *model, const uint8_t *colours, unsigned looked);

/* Returns the outlook of a pawn that is not on the gate. */
static inline luck_outlook luck_outlook_of(const luck_model *model, int square, unsigned hand,
                                           int knowledge) {
    master_prospects found = master_look_up(model->solution, square, hand, knowledge);
    const luck_outlook scale = {-1, -1, 1.0f / MASTER_CERTAIN, 1.0f / MASTER_CERTAIN};
    return scale * (luck_outlook){found.of[MASTER_TURNS], found.of[MASTER_HINDERED], found.of[MASTER_IN_ONE],
                                  found.of[MASTER_IN_TWO]};
}

/* Returns a seat's prospects, without a hunch or styles. `informed` is the knowledge of all seats together.
 */
luck_prospects luck_prospects_of(const luck_model *model, int square, unsigned hand, int knowledge,
                                 int informed);

/* Adds `weight` times `part` to `sum`, apart from the hunch and the styles. */
void luck_prospects_add(luck_prospects *sum, const luck_prospects *part, float weight);

/* In the next three, the seat after `state->seat` is due to roll. */

/* Returns the chance of `state->seat`, given each seat's prospects. The colours are not read. */
float luck_mover_chance(const luck_model *model, const sphinx_state *state, const luck_prospects *prospects);

/* Writes each seat's chance. Every colour that any seat has seen must be filled in. */
void luck_chances(const luck_model *model, const sphinx_state *state, const luck_opinion *opinions,
                  float *chances);

/* Writes the network's inputs for those chances, one for each pair of seats that are playing, and the two
 * seats of each. Returns the number of pairs. */
int luck_pair_inputs(const luck_model *model, const sphinx_state *state, const luck_opinion *opinions,
                     master_input *inputs, uint8_t pairs[][2]);

/* Returns a state in which a roll is due, with the seat before the roller as `seat`. */
static inline sphinx_state luck_before_roll(sphinx_state state) {
    state.seat = (uint8_t)((state.seat + state.players - 1) % state.players);
    return state;
}

/* Returns about e to the power of x. */
static inline float luck_exp(float x) {
    float power = 1 + (x < -12 ? -12 : x > 12 ? 12 : x) / 1024;
    for (int i = 0; i < 10; i++) power *= power;
    return power;
}

#endif
