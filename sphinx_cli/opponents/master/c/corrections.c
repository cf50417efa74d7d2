#include "corrections.h"

/* Slots that nobody had seen at the start of the turn are alike, so they go by these names. */
enum { UNSEEN_GUARD = SPHINX_SLOTS, UNSEEN_EDGE, LOOKED_AT_IN_THIS_TURN };

static int8_t name_of_slot(int slot, unsigned seen, int look) {
    if (slot == SPHINX_NONE || seen >> slot & 1) return (int8_t)slot;
    if (slot == look) return LOOKED_AT_IN_THIS_TURN;
    return slot < SPHINX_GUARDS ? UNSEEN_GUARD : UNSEEN_EDGE;
}

end_name name_of_end(const master_search *search, int end) {
    end_name name;
    memcpy(name.at, search_end(search, end)->at, sizeof name.at);
    memcpy(name.hands, search_end(search, end)->hands, sizeof name.hands);
    return name;
}

outlook_name name_of_outlook(const master_search *search, const seen_turn *turn, int outlook) {
    const master_outlooks *outlooks = &search->outlooks;
    const master_sighting *sighting = &outlooks->sightings[outlooks->items[outlook].sighting];
    int swap = turn->swap == SPHINX_NONE ? outlooks->items[outlook].swap : turn->swap;
    int look = sighting->slot == SPHINX_NONE ? turn->slot : slot_across_swap(sighting->slot, turn->swap);
    unsigned seen = 0;
    for (int seat = 0; seat < turn->start.players; seat++)
        if (turn->start.at[seat] != SPHINX_NONE) seen |= with_deduction(turn->start.looked[seat]);

    outlook_name name = {
        .slot = name_of_slot(look, seen, SPHINX_NONE),
        .colour = SPHINX_NONE,
        .guard = name_of_slot(swap == SPHINX_NONE ? SPHINX_NONE : swap_guard(swap), seen, look),
        .edge = name_of_slot(swap == SPHINX_NONE ? SPHINX_NONE : swap_edge(swap), seen, look)};
    const uint8_t *colours = outlooks->tables->colours[outlooks->members[sighting->first_member]];
    if (look != SPHINX_NONE) name.colour = (int8_t)colours[slot_across_swap(look, turn->swap)];
    return name;
}

int corrections_find(const master_corrections *corrections, const leaf_name *leaf) {
    for (int i = 0; i < corrections->count; i++)
        if (memcmp(&corrections->leaves[i], leaf, sizeof *leaf) == 0) return i;
    return SPHINX_NONE;
}

static bool names_end(const master_corrections *corrections, end_name end) {
    for (int i = 0; i < corrections->count; i++)
        if (memcmp(&corrections->leaves[i].end, &end, sizeof end) == 0) return true;
    return false;
}

/* Returns a value whose odds are multiplied, apart from those of the part that is certain. */
static float with_odds_factor(float value, float certain, float factor) {
    if (value <= certain || value >= 1) return value;
    float wins = (value - certain) * factor;
    return certain + (1 - certain) * wins / (wins + 1 - value);
}

void corrections_apply(const master_corrections *corrections, master_search *search, const seen_turn *turn) {
    for (int end = 0; corrections->count && end < search->end_count; end++) {
        float *row = search_row(search, BY_NETWORK, end);
        bool is_named = names_end(corrections, name_of_end(search, end));
        for (int outlook = 0; outlook < search->outlooks.count - 1; outlook++) {
            if (row[outlook] == SEARCH_NEVER) continue;
            float certain = search_chance_of_guess(search, end, outlook);
            row[outlook] = with_odds_factor(row[outlook], certain, corrections->odds_factor);
            if (!is_named) continue;
            leaf_name name = {name_of_end(search, end), name_of_outlook(search, turn, outlook)};
            int place = corrections_find(corrections, &name);
            if (place != SPHINX_NONE) row[outlook] = corrections->values[place];
        }
    }
    for (int end = 0; corrections->scale < 1 && end < search->end_count; end++) {
        float *row = search_row(search, BY_NETWORK, end);
        for (int outlook = 0; outlook < search->outlooks.count - 1; outlook++)
            if (row[outlook] != SEARCH_NEVER && row[outlook] < 1) row[outlook] *= corrections->scale;
    }
}
