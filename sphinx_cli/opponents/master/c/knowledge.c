#include "knowledge.h"

static void number_knowledges(master_knowledge *tables) {
    uint16_t count = 0;
    for (int known = 0; known <= SPHINX_COLOURS; known++) {
        if (known == SPHINX_COLOURS - 1) continue;
        for (unsigned guards = 0; guards < SPHINX_HANDS; guards++) {
            for (unsigned edges = 0; edges < SPHINX_HANDS; edges++) {
                if (guards & edges || set_size(guards | edges) != known) continue;
                if (set_size(guards) > SPHINX_GUARDS || set_size(edges) > SPHINX_GUARDS) continue;
                tables->guards[count] = (uint8_t)guards;
                tables->edges[count] = (uint8_t)edges;
                tables->number[guards][edges] = count;
                for (unsigned sixth = 1; known == SPHINX_COLOURS && sixth < SPHINX_HANDS; sixth <<= 1)
                    tables->number[guards & ~sixth][edges & ~sixth] = count;
                count++;
            }
        }
    }
}

/* Returns the member of a set at an index, as a set. It is empty if there are too few members. */
static unsigned member_at(unsigned set, int index) {
    while (index--) set &= set - 1;
    return set & (0u - set);
}

static void list_swaps(master_knowledge *tables) {
    for (int knowledge = 0; knowledge < MASTER_KNOWLEDGES; knowledge++) {
        unsigned guards = tables->guards[knowledge], edges = tables->edges[knowledge];
        for (int swap = 0; swap < SPHINX_SWAPS; swap++) {
            unsigned moved = member_at(guards, swap / SPHINX_GUARDS) | member_at(edges, swap % SPHINX_GUARDS);
            tables->after_swap[knowledge][swap] = tables->number[guards ^ moved][edges ^ moved];
        }
    }
}

static void list_guard_sets(master_knowledge *tables) {
    int count = 0;
    for (unsigned colours = 0; colours < SPHINX_HANDS; colours++) {
        if (set_size(colours) != SPHINX_GUARDS) continue;
        tables->guard_set[count] = (uint8_t)colours;
        tables->knows_all[count] = tables->number[colours][MASTER_ALL_SIX ^ colours];
        for (int order = 0; order < MASTER_GUARD_ORDERS; order++)
            if (tables->of_looks[GUARD_SLOTS][order * MASTER_EDGE_ORDERS] == tables->number[colours][0])
                tables->set_of_order[order] = (uint8_t)count;
        count++;
    }
}

static void list_guesses(master_knowledge *tables) {
    for (int knowledge = 0; knowledge < MASTER_KNOWLEDGES; knowledge++) {
        for (int set = 0; set < MASTER_GUARD_SETS; set++)
            if (guards_fit(tables, knowledge, tables->guard_set[set]))
                tables->fitting_sets[knowledge] |= (uint64_t)1 << tables->guard_set[set];
        int orders = 1,
            unseen = SPHINX_COLOURS - set_size(tables->guards[knowledge] | tables->edges[knowledge]);
        for (int known = set_size(tables->guards[knowledge]); known < SPHINX_GUARDS; known++)
            orders *= unseen--;
        tables->guess_chance[knowledge] = 1 / (float)orders;
    }
}

static void list_arrangement(master_knowledge *tables, int arrangement) {
    uint8_t *colours = tables->colours[arrangement];
    sphinx_arrangement_colours(arrangement, colours);
    for (int swap = 0; swap < SPHINX_SWAPS; swap++) {
        swap_colours(colours, swap);
        tables->swapped[swap][arrangement] = (uint16_t)sphinx_arrangement_number(colours);
        swap_colours(colours, swap);
    }
    for (unsigned looks = 0; looks < SPHINX_HANDS; looks++) {
        unsigned seen[2] = {0, 0};
        for (int slot = 0; slot < SPHINX_SLOTS; slot++)
            seen[slot / SPHINX_GUARDS] |= (looks >> slot & 1) << colours[slot];
        tables->of_looks[looks][arrangement] = tables->number[seen[0]][seen[1]];
    }
}

void master_knowledge_init(master_knowledge *tables) {
    memset(tables, 0, sizeof *tables);
    number_knowledges(tables);
    list_swaps(tables);
    for (int arrangement = 0; arrangement < SPHINX_ARRANGEMENTS; arrangement++)
        list_arrangement(tables, arrangement);
    list_guard_sets(tables);
    list_guesses(tables);
}
