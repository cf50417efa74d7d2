/* What the seat whose turn it is may believe about the colours that it has not seen. */
#ifndef LUCK_BELIEF_H
#define LUCK_BELIEF_H

#include "luck_value.h"

enum { LUCK_WORLDS = 12 };

typedef struct {
    float chance[SPHINX_SLOTS][SPHINX_COLOURS]; /* of each colour under each slot */
    /* A few whole arrangements, with weights that add up to 1, stand for all that are possible. */
    int world_count;
    uint8_t worlds[LUCK_WORLDS][SPHINX_SLOTS];
    float weights[LUCK_WORLDS];
} luck_belief;

/* Works out the belief of `state->seat`. An opponent has probably seen colours that suit its square
 * and its cards, so those are given more weight. */
void luck_believe(const luck_model *model, const sphinx_state *state, luck_belief *belief);

#endif
