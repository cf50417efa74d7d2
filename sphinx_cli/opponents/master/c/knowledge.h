/* What a player can know of the sphinxes, numbered so that it can index a table.
 *
 * The order within the guards or the edges does not change what a lone player should do. So a
 * knowledge is only two sets: the colours known under guards, and those known under edges. Five
 * colours give away the sixth. Knowledges are numbered from knowing nothing to knowing everything.
 */
#ifndef MASTER_KNOWLEDGE_H
#define MASTER_KNOWLEDGE_H

#include "steps.h"

enum {
    MASTER_KNOWLEDGES = 463,
    MASTER_GUARD_SETS = 20,    /* the sets of three colours */
    MASTER_GUARD_ORDERS = 120, /* an arrangement's number, divided by MASTER_EDGE_ORDERS */
    MASTER_EDGE_ORDERS = 6,
    MASTER_ALL_SIX = 63 /* every colour, or every slot */
};

typedef struct {
    uint8_t guards[MASTER_KNOWLEDGES];                    /* the colours known under guards */
    uint8_t edges[MASTER_KNOWLEDGES];                     /* the colours known under edges */
    uint16_t number[SPHINX_HANDS][SPHINX_HANDS];          /* by those two sets */
    uint16_t after_swap[MASTER_KNOWLEDGES][SPHINX_SWAPS]; /* what each swap can make of a knowledge */
    uint64_t fitting_sets[MASTER_KNOWLEDGES]; /* a bit for each set of colours that the guards can be */
    float guess_chance[MASTER_KNOWLEDGES];    /* of a guess that fits */

    uint8_t guard_set[MASTER_GUARD_SETS];      /* its colours */
    uint16_t knows_all[MASTER_GUARD_SETS];     /* the full knowledge with these guards */
    uint8_t set_of_order[MASTER_GUARD_ORDERS]; /* the number of the order's guard set */

    uint8_t colours[SPHINX_ARRANGEMENTS][SPHINX_SLOTS];
    uint16_t swapped[SPHINX_SWAPS][SPHINX_ARRANGEMENTS];  /* the arrangement after a swap */
    uint16_t of_looks[SPHINX_HANDS][SPHINX_ARRANGEMENTS]; /* the knowledge from seeing a set of slots */
} master_knowledge;

/* Fills in the tables. */
void master_knowledge_init(master_knowledge *tables);

/* Returns the slots whose colours follow from seeing a set of slots. */
static inline unsigned with_deduction(unsigned slots) {
    return set_size(slots) == SPHINX_SLOTS - 1 ? MASTER_ALL_SIX : slots;
}

/* Returns the arrangement after a swap, which is an offset or SPHINX_NONE. */
static inline int after_swap(const master_knowledge *tables, int arrangement, int swap) {
    return swap == SPHINX_NONE ? arrangement : tables->swapped[swap][arrangement];
}

/* Returns where a swap, which may be SPHINX_NONE, takes a slot's sphinx, or where it took it from. */
static inline int slot_across_swap(int slot, int swap) {
    return swap == SPHINX_NONE ? slot : set_first(swapped_slots(1u << slot, swap));
}

/* Returns whether the guards can be a set of colours, given a knowledge. */
static inline bool guards_fit(const master_knowledge *tables, int knowledge, unsigned guard_set) {
    return !(tables->guards[knowledge] & ~guard_set) && !(tables->edges[knowledge] & guard_set);
}

#endif
