#include "luck_guess.h"

/* How often a bot lays out the very guess that master would. Otherwise it picks one with odds that go with
 * the cube of its chance. */
static const float LIKELIEST_SHARE = 0.4f;
/* Chances that differ by less than this share are equal, and a bot tends to take the first of equals. */
static const float ROUNDING = 1e-4f;

luck_orders luck_orders_of_belief(const master_knowledge *tables, const master_belief *belief, int swap) {
    luck_orders orders = {{0}};
    for (int i = 0; i < belief->count; i++)
        orders.of[after_swap(tables, belief->arrangements[i], swap) / MASTER_EDGE_ORDERS] +=
            belief->chances[i];
    return orders;
}

luck_orders luck_orders_of_outlook(const master_outlooks *outlooks, int outlook) {
    const master_sighting *sighting = &outlooks->sightings[outlooks->items[outlook].sighting];
    luck_orders orders = {{0}};
    for (int i = sighting->first_member; i < sighting->first_member + sighting->member_count; i++) {
        int arrangement = after_swap(outlooks->tables, outlooks->members[i], outlooks->items[outlook].swap);
        orders.of[arrangement / MASTER_EDGE_ORDERS] += outlooks->member_chances[i];
    }
    return orders;
}

void luck_list_guesses(luck_guesses *guesses, const master_knowledge *tables, const luck_orders *believed,
                       const luck_orders *truly) {
    luck_card_set *by_set[MASTER_GUARD_SETS] = {0};
    guesses->count = 0;
    for (int order = 0; order < MASTER_GUARD_ORDERS; order++) {
        float chance = believed->of[order];
        if (chance == 0) continue;
        int number = tables->set_of_order[order];
        if (!by_set[number])
            *(by_set[number] = &guesses->sets[guesses->count++]) = (luck_card_set){.set = number};
        luck_card_set *set = by_set[number];
        float odds = larger(chance * chance * chance, 1e-12f);
        set->believed += chance;
        set->truly += truly->of[order];
        set->odds += odds;
        set->right_odds += odds * truly->of[order];
        if (chance <= set->likeliest_believed * (1 + ROUNDING)) continue;
        set->likeliest = order;
        set->likeliest_believed = chance;
        set->likeliest_truly = truly->of[order];
    }
}

static float chance_right(float of_likeliest, float right_odds, float odds) {
    return smaller(LIKELIEST_SHARE * of_likeliest + (1 - LIKELIEST_SHARE) * (right_odds / odds), 1);
}

float luck_chance_right(const luck_card_set *set) {
    return chance_right(set->likeliest_truly, set->right_odds, set->odds);
}

static bool is_preferred(const luck_card_set *one, const luck_card_set *other) {
    float needed = one->likeliest < other->likeliest ? 1 - ROUNDING : 1 + ROUNDING;
    return one->likeliest_believed > other->likeliest_believed * needed;
}

luck_guess luck_guess_with(const luck_guesses *guesses, const master_knowledge *tables, hand_set hands) {
    const luck_card_set *best = NULL;
    float odds = 0, right_odds = 0, has_cards = 0;
    for (const luck_card_set *set = guesses->sets; set < guesses->sets + guesses->count; set++) {
        if (!(hands >> tables->guard_set[set->set] & 1)) continue;
        odds += set->odds;
        right_odds += set->right_odds;
        has_cards += set->truly;
        if (!best || is_preferred(set, best)) best = set;
    }
    if (!best) return (luck_guess){0, 0, 0};
    return (luck_guess){best->likeliest_believed, chance_right(best->likeliest_truly, right_odds, odds),
                        has_cards};
}

hand_set luck_parts_of(unsigned hand) {
    hand_set parts = 1;
    for (; hand; hand &= hand - 1) parts |= parts << (1 << set_first(hand));
    return parts;
}
