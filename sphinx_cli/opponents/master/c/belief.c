#include "belief.h"

void belief_from_looks(master_belief *belief, const master_knowledge *tables, const uint8_t *colours,
                       unsigned slots, const sphinx_arrangements *possible) {
    /* Compares the six colours of an arrangement at once. */
    uint8_t selected[SPHINX_SLOTS];
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) selected[slot] = slots >> slot & 1 ? UINT8_MAX : 0;
    uint32_t mask_first, wanted_first, first;
    uint16_t mask_last, wanted_last, last;
    memcpy(&mask_first, selected, 4), memcpy(&mask_last, selected + 4, 2);
    memcpy(&wanted_first, colours, 4), memcpy(&wanted_last, colours + 4, 2);
    uint32_t mask_guards;
    selected[SPHINX_GUARDS] = 0;
    memcpy(&mask_guards, selected, 4);
    int count = 0;
    for (int order = 0; order < SPHINX_ARRANGEMENTS; order += MASTER_EDGE_ORDERS) {
        memcpy(&first, tables->colours[order], 4);
        if ((first ^ wanted_first) & mask_guards) continue;
        for (int arrangement = order; arrangement < order + MASTER_EDGE_ORDERS; arrangement++) {
            memcpy(&first, tables->colours[arrangement], 4),
                memcpy(&last, tables->colours[arrangement] + 4, 2);
            if (((first ^ wanted_first) & mask_first) | (uint32_t)((last ^ wanted_last) & mask_last))
                continue;
            if (possible && !sphinx_arrangements_has(possible, arrangement)) continue;
            belief->arrangements[count++] = (uint16_t)arrangement;
        }
    }
    belief->count = count;
    for (int i = 0; i < count; i++) belief->chances[i] = 1 / (float)count;
}

float belief_normalise(master_belief *belief) {
    double total = 0;
    for (int i = 0; i < belief->count; i++) total += belief->chances[i];
    for (int i = 0; i < belief->count; i++) belief->chances[i] = (float)(belief->chances[i] / total);
    return (float)total;
}

int belief_draw(const master_belief *belief, double random) {
    int i = 0;
    while (i < belief->count - 1 && (random -= belief->chances[i]) > 0) i++;
    return belief->arrangements[i];
}

float belief_see(master_belief *belief, const master_knowledge *tables, int slot, int colour) {
    int kept = 0;
    for (int i = 0; i < belief->count; i++) {
        if (tables->colours[belief->arrangements[i]][slot] != colour) continue;
        belief->arrangements[kept] = belief->arrangements[i];
        belief->chances[kept++] = belief->chances[i];
    }
    belief->count = kept;
    return belief_normalise(belief);
}

void belief_swap(master_belief *belief, const master_knowledge *tables, int swap) {
    for (int i = 0; i < belief->count; i++)
        belief->arrangements[i] = tables->swapped[swap][belief->arrangements[i]];
}

float belief_in_guess(const master_belief *belief, const master_knowledge *tables, sphinx_action guess) {
    uint8_t colours[SPHINX_GUARDS];
    guess_colours(guess - SPHINX_GUESS, colours);
    double right = 0, total = 0;
    for (int i = 0; i < belief->count; i++) {
        total += belief->chances[i];
        if (memcmp(tables->colours[belief->arrangements[i]], colours, sizeof colours) == 0)
            right += belief->chances[i];
    }
    return (float)(right / total);
}

sphinx_action belief_best_guess(const master_belief *belief, const master_knowledge *tables, unsigned hand) {
    double chances[MASTER_GUARD_ORDERS] = {0};
    for (int i = 0; i < belief->count; i++)
        chances[belief->arrangements[i] / MASTER_EDGE_ORDERS] += belief->chances[i];
    int best = SPHINX_NONE;
    for (int order = 0; order < MASTER_GUARD_ORDERS; order++) {
        if (tables->guard_set[tables->set_of_order[order]] & ~hand) continue;
        if (best == SPHINX_NONE || chances[order] > chances[best]) best = order;
    }
    const uint8_t *colours = tables->colours[best * MASTER_EDGE_ORDERS];
    return (sphinx_action)(SPHINX_GUESS + 36 * colours[0] + 6 * colours[1] + colours[2]);
}
