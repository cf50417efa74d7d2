/* What each way to play the present turn would give away to an opponent who infers.
 *
 * The player reads its own turn as that opponent will (see inference.h), but before it plays, and for all the
 * leaves at once. A leaf's *exposure* is the chance that the opponent then gives to the true colours of the
 * slots that only the player has seen. A leaf that exposes more than the usual play loses value, and one that
 * hides a colour or suggests a wrong one gains. The likelihoods are kept, so that the opponents in a
 * lookahead can read each candidate without another search.
 */
#ifndef MASTER_SECRECY_H
#define MASTER_SECRECY_H

#include "corrections.h"
#include "inference.h"

/* A look and a swap, whatever the colour seen. */
enum { MOST_COLUMNS = MOST_LOOKS * MOST_SWAPS };
/* The most that are searched of the things that the player may know. */
enum { MOST_SECRETS = 64 };

/* All that concerns one end, column and colour. The first three add up over what the player may know. */
typedef struct {
    float odds;       /* that the player plays so and sees this colour */
    float right_odds; /* the same, times the weight of the older secrets that are then as they truly are */
    float true_odds;  /* the part of `odds` in which all of them are */
    float exposure;   /* less the usual */
} secrecy_cell;

typedef struct {
    bool is_current; /* it is about the present turn */
    float price;     /* what a unit of exposure costs in an even game */
    int column_count;
    outlook_name columns[MOST_COLUMNS];
    TURN_ARRAY(end_name) ends;      /* none if nothing can be given away */
    TURN_ARRAY(secrecy_cell) cells; /* shape (ends, columns, colours) */

    /* The things that the opponent thinks the player may know, as far as they were searched. */
    int hypothesis_count;
    int keys[MOST_SECRETS];
    TURN_ARRAY(float) likelihoods; /* shape (hypotheses, cells): the chance of each cell's play and colour */
} master_secrecy;

void secrecy_free(master_secrecy *secrecy);

/* Without the memory for a copy, `to` gives nothing away. */
void secrecy_copy(master_secrecy *to, const master_secrecy *from);

/* Works out the exposures of a turn of one of two seats. `given_away` is the evidence about that seat at the
 * turn's start. This uses the search. */
void secrecy_weigh(master_secrecy *secrecy, master_search *search, const master_model *model,
                   const master_settings *settings, const sphinx_state *start,
                   const master_evidence *given_away);

/* Returns the first cell, for colour 0, of a leaf's end and column in a search that follows `turn`; or
 * SPHINX_NONE if the leaf gives nothing away. */
int secrecy_place(const master_secrecy *secrecy, const master_search *search, const seen_turn *turn, int end,
                  int outlook);

/* Returns the likelihood of the play at a place, as the opponent would work it out for an arrangement at the
 * start of the turn. `colour` is what the turn's look shows in that arrangement, or 0 without a look. */
float secrecy_likelihood(const master_secrecy *secrecy, const master_knowledge *tables,
                         const sphinx_state *start, int place, int arrangement, int colour);

/* Returns what an exposure costs a leaf with this value. */
static inline float secrecy_cost(float price, float value, float exposure) {
    return price * openness(value) * exposure;
}

/* Takes that cost from each leaf in the search's table BY_NETWORK. */
void secrecy_apply(const master_secrecy *secrecy, master_search *search, const seen_turn *turn);

#endif
