/* What a lookahead has learnt about the leaves of the present turn.
 *
 * A leaf is named by what it is: the pawns and hands at its end, its look, the colour seen, and its swap. So
 * it has the same value in every search of the turn, by whichever path it is reached. An action's value is
 * worked back from the leaves, and therefore agrees with the values one step later.
 */
#ifndef MASTER_CORRECTIONS_H
#define MASTER_CORRECTIONS_H

#include "search.h"

enum { MOST_CANDIDATES = 8, MOST_CORRECTIONS = MOST_CANDIDATES * SPHINX_COLOURS };

typedef struct {
    int16_t at[SPHINX_MAX_SEATS];
    uint8_t hands[SPHINX_MAX_SEATS];
} end_name;

typedef struct {
    int8_t slot, colour; /* of the look, or SPHINX_NONE */
    int8_t guard, edge;  /* of the swap, or SPHINX_NONE */
} outlook_name;

typedef struct {
    end_name end;
    outlook_name outlook;
} leaf_name;

end_name name_of_end(const master_search *search, int end);

/* `turn` holds what the seat did before the search's root. */
outlook_name name_of_outlook(const master_search *search, const seen_turn *turn, int outlook);

typedef struct {
    int count;
    leaf_name leaves[MOST_CORRECTIONS];
    float values[MOST_CORRECTIONS];
    float odds_factor; /* for every other leaf; at the gate, for the game after a wrong guess */
    float scale;       /* for all leaves, after a wasted look that the network prefers to a real one */
} master_corrections;

/* Returns a leaf's place in the corrections, or SPHINX_NONE. */
int corrections_find(const master_corrections *corrections, const leaf_name *leaf);

/* Corrects the search's table BY_NETWORK. */
void corrections_apply(const master_corrections *corrections, master_search *search, const seen_turn *turn);

#endif
