#include "outlooks.h"

#include <math.h>

#include "exponential.h"

static unsigned lowest(unsigned set) { return set & (0u - set); }

/* Returns the slots that are worth trying, given those that anybody can tell apart. */
static unsigned slots_to_try(unsigned distinct) {
    return distinct | lowest(~distinct & GUARD_SLOTS) | lowest(~distinct & (MASTER_ALL_SIX ^ GUARD_SLOTS));
}

static void list_swaps(master_look *look, unsigned distinct, turn_options options) {
    unsigned slots = slots_to_try(distinct);
    look->swap_count = 0;
    if (options.may_guess || !options.must_swap) look->swaps[look->swap_count++] = SPHINX_NONE;
    for (int swap = 0; options.must_swap && swap < SPHINX_SWAPS; swap++)
        if (slots >> swap_guard(swap) & slots >> swap_edge(swap) & 1) look->swaps[look->swap_count++] = swap;
}

static void add_outlook(master_outlooks *outlooks, int sighting, int swap, const uint8_t *looked, int seat) {
    master_outlook *outlook = &outlooks->items[outlooks->count++];
    *outlook = (master_outlook){.sighting = sighting, .swap = swap};
    for (int other = 0; other < SPHINX_MAX_SEATS; other++)
        outlook->looked[other] =
            (uint8_t)(swap == SPHINX_NONE ? looked[other] : swapped_slots(looked[other], swap));
    int example = outlooks->members[outlooks->sightings[sighting].first_member];
    outlook->knowledge =
        outlooks->tables->of_looks[outlook->looked[seat]][after_swap(outlooks->tables, example, swap)];
}

/* Adds a look's sightings, each with its arrangements and outlooks. `looked` includes the look. */
static void add_sightings(master_outlooks *outlooks, master_look *look, const master_belief *belief,
                          const uint8_t *looked, int seat) {
    const master_knowledge *tables = outlooks->tables;
    int slot = look->slot, counts[SPHINX_COLOURS] = {0}, places[SPHINX_COLOURS];
    double chances[SPHINX_COLOURS] = {0}, total = 0;
    for (int i = 0; i < belief->count; i++) {
        int colour = slot == SPHINX_NONE ? 0 : tables->colours[belief->arrangements[i]][slot];
        counts[colour]++;
        chances[colour] += belief->chances[i];
    }
    float scales[SPHINX_COLOURS];
    for (int colour = 0, place = outlooks->look_count * belief->count; colour < SPHINX_COLOURS; colour++) {
        places[colour] = place;
        place += counts[colour];
        total += chances[colour];
        scales[colour] = counts[colour] ? (float)(1 / chances[colour]) : 0;
    }
    for (int i = 0; i < belief->count; i++) {
        int colour = slot == SPHINX_NONE ? 0 : tables->colours[belief->arrangements[i]][slot];
        outlooks->members[places[colour]] = belief->arrangements[i];
        outlooks->member_chances[places[colour]++] = belief->chances[i] * scales[colour];
    }
    look->first_sighting = outlooks->sighting_count;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
        if (!counts[colour]) continue;
        int sighting = outlooks->sighting_count++;
        outlooks->sightings[sighting] = (master_sighting){slot,
                                                          slot == SPHINX_NONE ? SPHINX_NONE : colour,
                                                          (float)(chances[colour] / total),
                                                          outlooks->count,
                                                          look->swap_count,
                                                          places[colour] - counts[colour],
                                                          counts[colour]};
        for (int i = 0; i < look->swap_count; i++)
            add_outlook(outlooks, sighting, look->swaps[i], looked, seat);
    }
    look->sighting_count = outlooks->sighting_count - look->first_sighting;
}

static void add_wrong_guess(master_outlooks *outlooks, const master_belief *belief, uint8_t *looked,
                            int seat) {
    int likeliest = 0, member = outlooks->look_count * belief->count;
    for (int i = 1; i < belief->count; i++)
        if (belief->chances[i] > belief->chances[likeliest]) likeliest = i;
    outlooks->members[member] = belief->arrangements[likeliest];
    outlooks->member_chances[member] = 1;
    outlooks->sightings[outlooks->sighting_count] =
        (master_sighting){SPHINX_NONE, SPHINX_NONE, 1, outlooks->count, 1, member, 1};
    looked[seat] = (uint8_t)with_deduction(looked[seat] | GUARD_SLOTS);
    add_outlook(outlooks, outlooks->sighting_count, SPHINX_NONE, looked, seat);
}

void outlooks_list(master_outlooks *outlooks, const master_knowledge *tables, const sphinx_state *state,
                   const master_belief *belief, turn_options options) {
    outlooks->tables = tables;
    outlooks->look_count = outlooks->sighting_count = outlooks->count = 0;
    uint8_t looked[SPHINX_MAX_SEATS];
    unsigned distinct = options.distinct_slots;
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) {
        looked[seat] = (uint8_t)(state->at[seat] == SPHINX_NONE ? 0 : with_deduction(state->looked[seat]));
        distinct |= looked[seat];
    }
    int seat = state->seat;
    unsigned own = looked[seat], new_slots = slots_to_try(distinct) & options.look_slots & ~own;
    for (int slot = SPHINX_NONE; slot < SPHINX_SLOTS; slot++) {
        if (slot != SPHINX_NONE && !(new_slots >> slot & 1)) continue;
        master_look *look = &outlooks->looks[outlooks->look_count];
        look->slot = slot;
        if (slot != SPHINX_NONE) looked[seat] = (uint8_t)with_deduction(own | 1u << slot);
        list_swaps(look, distinct | looked[seat], options);
        add_sightings(outlooks, look, belief, looked, seat);
        outlooks->look_count++;
    }
    looked[seat] = (uint8_t)own;
    add_wrong_guess(outlooks, belief, looked, seat);
}

/* Fills in what follows from the chance of each colour under each guard. */
static void describe_slots(guard_belief *guards, const master_knowledge *tables, int knowledge,
                           float by_slot[SPHINX_GUARDS][SPHINX_COLOURS]) {
    unsigned known = tables->guards[knowledge];
    guards->hunch_knowledge = knowledge;
    for (int slot = 0; slot < SPHINX_GUARDS; slot++) {
        int best = 0;
        for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
            guards->of_colour[colour] += by_slot[slot][colour];
            if (by_slot[slot][colour] > by_slot[slot][best]) best = colour;
        }
        float chance = by_slot[slot][best];
        if (!(known >> best & 1) && chance > guards->hunch) {
            guards->hunch = chance;
            guards->hunch_knowledge = tables->number[known | 1u << best][tables->edges[knowledge]];
        }
        int place = slot;
        for (; place > 0 && guards->certainty[place - 1] > chance; place--)
            guards->certainty[place] = guards->certainty[place - 1];
        guards->certainty[place] = chance;
    }
}

static void describe_sets(guard_belief *guards, const master_knowledge *tables, int knowledge) {
    for (int set = 0; set < MASTER_GUARD_SETS; set++)
        if (guards_fit(tables, knowledge, tables->guard_set[set]))
            guards->sets[guards->set_count++] = (uint8_t)set;
    guards->set_by_looks = 1 / (float)guards->set_count;
    for (int i = 0; i < guards->set_count; i++) {
        int set = guards->sets[i];
        guards->surprise += fabsf(guards->of_set[set] - guards->set_by_looks);
        if (guards->of_set[set] > guards->likeliest_set) guards->likeliest_set = guards->of_set[set];
        if (guards->best_order[set] > guards->likeliest_order)
            guards->likeliest_order = guards->best_order[set];
    }
}

const guard_belief *outlook_guards(master_outlooks *outlooks, int number) {
    master_outlook *outlook = &outlooks->items[number];
    guard_belief *guards = &outlooks->guards[number];
    if (outlook->has_guards) return guards;
    outlook->has_guards = true;
    const master_knowledge *tables = outlooks->tables;
    const master_sighting *sighting = &outlooks->sightings[outlook->sighting];
    float of_order[MASTER_GUARD_ORDERS] = {0}, by_slot[SPHINX_GUARDS][SPHINX_COLOURS] = {{0}}, squares = 0;
    uint8_t orders[MASTER_GUARD_ORDERS + 1];
    int order_count = 0;
    for (int i = sighting->first_member; i < sighting->first_member + sighting->member_count; i++) {
        int order = after_swap(tables, outlooks->members[i], outlook->swap) / MASTER_EDGE_ORDERS;
        orders[order_count] = (uint8_t)order;
        order_count += of_order[order] == 0;
        of_order[order] += outlooks->member_chances[i];
    }
    *guards = (guard_belief){0};
    for (int i = 0; i < order_count; i++) {
        int set = tables->set_of_order[orders[i]];
        float chance = of_order[orders[i]];
        guards->of_set[set] += chance;
        if (chance > guards->best_order[set]) guards->best_order[set] = chance;
        squares += chance * chance;
        for (int slot = 0; slot < SPHINX_GUARDS; slot++)
            by_slot[slot][tables->colours[orders[i] * MASTER_EDGE_ORDERS][slot]] += chance;
    }
    guards->concentration = portable_log(squares);
    describe_sets(guards, tables, outlook->knowledge);
    describe_slots(guards, tables, outlook->knowledge, by_slot);
    return guards;
}

const opponent_belief *outlook_opponent(master_outlooks *outlooks, int number, int opponent) {
    if (number == outlooks->count - 1)
        number = 0; /* a wrong guess changes nothing that an opponent has seen */
    master_outlook *outlook = &outlooks->items[number];
    opponent_belief *belief = &outlooks->opponents[opponent][number];
    if (outlook->has_opponents >> opponent & 1) return belief;
    outlook->has_opponents |= (uint8_t)(1 << opponent);
    const master_knowledge *tables = outlooks->tables;
    const master_sighting *sighting = &outlooks->sightings[outlook->sighting];
    const uint16_t *knowledge_of = tables->of_looks[outlook->looked[opponent]];
    uint8_t places[MASTER_KNOWLEDGES] = {0}; /* in the list, plus 1 */
    int count = 0;
    for (int i = sighting->first_member; i < sighting->first_member + sighting->member_count; i++) {
        uint16_t knowledge = knowledge_of[after_swap(tables, outlooks->members[i], outlook->swap)];
        if (!places[knowledge]) {
            belief->knowledges[count] = knowledge;
            belief->chances[count++] = 0;
            places[knowledge] = (uint8_t)count;
        }
        belief->chances[places[knowledge] - 1] += outlooks->member_chances[i];
    }
    belief->count = count;
    belief->concentration = 0;
    memset(belief->seen_as_guard, 0, sizeof belief->seen_as_guard);
    for (int i = 0; i < count; i++) {
        belief->concentration += belief->chances[i] * belief->chances[i];
        for (unsigned guards = tables->guards[belief->knowledges[i]]; guards; guards &= guards - 1)
            belief->seen_as_guard[set_first(guards)] += belief->chances[i];
    }
    return belief;
}
