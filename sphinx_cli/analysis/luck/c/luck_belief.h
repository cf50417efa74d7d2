/* What the seats may believe about the colours that they have not seen. */
#ifndef LUCK_BELIEF_H
#define LUCK_BELIEF_H

#include "inference.h"

enum { LUCK_WORLDS = 12 };

/* The ways to play worse than master does. */
enum { LUCK_BLIND, LUCK_RACER, LUCK_CARELESS_RACER, LUCK_CARELESS_MASTER, LUCK_STYLES };

/* What the game so far says about one seat. */
typedef struct {
    float chance[SPHINX_SLOTS][SPHINX_COLOURS]; /* that it gives to each colour under each slot */
    float styles[LUCK_STYLES];                  /* that it plays in each style */
} luck_opinion;

/* The belief of the seat whose turn it is. A few whole arrangements stand for all that are possible. */
typedef struct {
    luck_opinion opinion;
    int world_count;
    uint8_t worlds[LUCK_WORLDS][SPHINX_SLOTS];
    float weights[LUCK_WORLDS]; /* they add up to 1 */
} luck_belief;

/* How well a seat has inferred the secrets, which are the colours that only others have seen. */
typedef float luck_hunch __attribute__((vector_size(4 * sizeof(float))));
enum {
    LUCK_ALL_RIGHT,  /* the chance that it gives to the true colours of all secret guards */
    LUCK_MOST_WRONG, /* the largest that it gives to a false colour of one */
    LUCK_GUARD_GAIN, /* how much more than by chance it gives to the true colours of secret guards */
    LUCK_EDGE_GAIN   /* and of secret edges */
};

/* Returns the slots that any seat has seen. */
static inline unsigned luck_revealed(const sphinx_state *state) {
    return state->looked[0] | state->looked[1] | state->looked[2] | state->looked[3];
}

/* Returns the opinion that follows from a belief in whole arrangements, without styles. */
luck_opinion luck_opinion_of(const master_knowledge *tables, const master_belief *inferred);

/* Writes the chance of each style, from the evidence about a seat and the arrangements that fit all sights.
 */
void luck_styles_of(const master_evidence *evidence, const master_belief *possible, float *styles);

/* Returns an opinion as it is after a swap, given as the action's offset. */
luck_opinion luck_opinion_after_swap(luck_opinion opinion, int swap);

/* Condenses the belief of `state->seat`. */
void luck_believe(const master_knowledge *tables, const sphinx_state *state, const master_belief *inferred,
                  luck_belief *belief);

/* Returns a seat's hunch. Its opinion may date from before its latest look. */
luck_hunch luck_hunch_of(const sphinx_state *state, int seat, const luck_opinion *opinion);

#endif
