/* How likely a seat holds each arrangement of the sphinxes to be. */
#ifndef MASTER_BELIEF_H
#define MASTER_BELIEF_H

#include "knowledge.h"

/* Only the possible arrangements are listed. Their chances add up to 1. */
typedef struct {
    int count;
    uint16_t arrangements[SPHINX_ARRANGEMENTS];
    float chances[SPHINX_ARRANGEMENTS];
} master_belief;

/* Makes equally likely all the arrangements that have these colours in a set of slots, and that are in
 * `possible` unless it is NULL. */
void belief_from_looks(master_belief *belief, const master_knowledge *tables, const uint8_t *colours,
                       unsigned slots, const sphinx_arrangements *possible);

static inline void belief_copy(master_belief *to, const master_belief *from) {
    to->count = from->count;
    memcpy(to->arrangements, from->arrangements, (size_t)from->count * sizeof *to->arrangements);
    memcpy(to->chances, from->chances, (size_t)from->count * sizeof *to->chances);
}

static inline bool belief_equals(const master_belief *one, const master_belief *other) {
    return one->count == other->count &&
           memcmp(one->chances, other->chances, (size_t)one->count * sizeof *one->chances) == 0 &&
           memcmp(one->arrangements, other->arrangements, (size_t)one->count * sizeof *one->arrangements) ==
               0;
}

/* Scales the chances so that they add up to 1, and returns their sum before. */
float belief_normalise(master_belief *belief);

/* Returns an arrangement, with its chance if `random` is uniform from 0 to 1. */
int belief_draw(const master_belief *belief, double random);

/* Keeps the arrangements with a colour in a slot, and returns the chance that they had. */
float belief_see(master_belief *belief, const master_knowledge *tables, int slot, int colour);

/* Follows a swap, given as the action's offset. */
void belief_swap(master_belief *belief, const master_knowledge *tables, int swap);

/* Returns the chance that a guess is right. */
float belief_in_guess(const master_belief *belief, const master_knowledge *tables, sphinx_action guess);

/* Returns the likeliest guess that a hand of three or more cards allows; of equals, the first. */
sphinx_action belief_best_guess(const master_belief *belief, const master_knowledge *tables, unsigned hand);

#endif
