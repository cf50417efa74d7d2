/* What a seat may come to believe by the end of its turn.
 *
 * It chooses a *look* (a slot, or none), gets a *sighting* (a colour, by chance), and chooses a swap.
 * Each such combination is an *outlook*. None of this depends on where the pawn goes.
 */
#ifndef MASTER_OUTLOOKS_H
#define MASTER_OUTLOOKS_H

#include "belief.h"

enum {
    MOST_LOOKS = 1 + SPHINX_SLOTS,
    MOST_SIGHTINGS = 1 + SPHINX_SLOTS * SPHINX_COLOURS,
    MOST_SWAPS = 1 + SPHINX_SWAPS,
    MOST_OUTLOOKS = MOST_SIGHTINGS * MOST_SWAPS + 1,
    MOST_KNOWLEDGES_OF_LOOKS = 90 /* two guards and two edges */
};

typedef struct {
    int slot; /* SPHINX_NONE in look 0 */
    int swap_count;
    int swaps[MOST_SWAPS]; /* offsets; the first is SPHINX_NONE if the turn can end without a swap */
    int first_sighting, sighting_count;
} master_look;

typedef struct {
    int slot, colour; /* SPHINX_NONE in sighting 0 */
    float chance;
    int first_outlook, outlook_count; /* one for each swap of its look */
    int first_member, member_count;   /* the arrangements that show this colour */
} master_sighting;

/* What the seat believes about the guards. */
typedef struct {
    float of_set[MASTER_GUARD_SETS];      /* the chance of each set of colours */
    float best_order[MASTER_GUARD_SETS];  /* the chance of each set's likeliest order */
    float of_colour[SPHINX_COLOURS];      /* the chance that a colour is under some guard */
    float certainty[SPHINX_GUARDS];       /* the chance of each guard's likeliest colour, ascending */
    float concentration;                  /* the logarithm of the sum of the orders' squared chances */
    float likeliest_set, likeliest_order; /* their chances */
    float surprise;                       /* how far of_set is from what the seat's looks alone give */
    float set_by_looks;                   /* the chance of each fitting set by those looks alone */
    float hunch;                          /* the chance of the likeliest colour of any unseen guard */
    int hunch_knowledge;                  /* the knowledge if that colour were seen */
    int set_count;
    uint8_t sets[MASTER_GUARD_SETS]; /* the sets that fit the seat's looks */
} guard_belief;

/* What the seat believes that an opponent knows. */
typedef struct {
    int count;
    uint16_t knowledges[MOST_KNOWLEDGES_OF_LOOKS];
    float chances[MOST_KNOWLEDGES_OF_LOOKS];
    float seen_as_guard[SPHINX_COLOURS]; /* the chance that it knows a colour to be under a guard */
    float concentration;                 /* the sum of the squared chances */
} opponent_belief;

typedef struct {
    int sighting, swap;
    int knowledge;
    uint8_t looked[SPHINX_MAX_SEATS]; /* by seat, with what five colours give away */
    bool has_guards;                  /* whether its guard_belief is worked out yet */
    uint8_t has_opponents;            /* the seats whose opponent_belief is */
} master_outlook;

typedef struct {
    const master_knowledge *tables;
    int look_count, sighting_count;
    int count; /* the last outlook is what a wrong guess would teach, if the likeliest arrangement is true */
    master_look looks[MOST_LOOKS];
    master_sighting sightings[MOST_SIGHTINGS + 1];
    master_outlook items[MOST_OUTLOOKS];
    uint16_t members[MOST_LOOKS * SPHINX_ARRANGEMENTS + 1];     /* arrangements, before the swap */
    float member_chances[MOST_LOOKS * SPHINX_ARRANGEMENTS + 1]; /* given their sighting */
    guard_belief guards[MOST_OUTLOOKS];
    opponent_belief opponents[SPHINX_MAX_SEATS][MOST_OUTLOOKS];
} master_outlooks;

typedef struct {
    bool must_swap, may_guess;
    unsigned look_slots; /* where it may look */
    /* Of the guards that nobody has seen, one stands for all, and likewise of the edges. These slots
     * stand for themselves even so. */
    unsigned distinct_slots;
} turn_options;

/* Lists the outlooks of the seat to act. */
void outlooks_list(master_outlooks *outlooks, const master_knowledge *tables, const sphinx_state *state,
                   const master_belief *belief, turn_options options);

/* These two work out their answer when it is first asked for. */
const guard_belief *outlook_guards(master_outlooks *outlooks, int outlook);
const opponent_belief *outlook_opponent(master_outlooks *outlooks, int outlook, int opponent);

#endif
