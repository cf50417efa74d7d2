/* What a network reads: the position after a turn, as the seat ("own") against one opponent ("its").
 *
 * The order and the meaning of the features are part of a network's file, which carries a digest of these
 * names. So give a feature a new name when its meaning changes. Turns and chances to finish are in the units
 * of the solution's channels.
 */
#ifndef MASTER_NETWORK_INPUT_H
#define MASTER_NETWORK_INPUT_H

#include "network.h"
#include "solution.h"

/* The features that each colour has in `by_colour`. */
enum {
    OWN_CARD,
    ITS_CARD,
    IS_GUARD,
    OWN_CARD_IS_GUARD,
    ITS_CARD_IS_GUARD,
    ITS_SEEN_GUARD,
    OWN_SEEN_GUARD,
    PER_COLOUR
};

/* clang-format off */
/* These mean the same on any board, and the general network reads only them. */
#define BASIC_FEATURES(ONE, MANY) \
    MANY(own_prospects, MASTER_CHANNELS) MANY(its_prospects, MASTER_CHANNELS) \
    ONE(swap_costs_turns) ONE(swap_costs_in_one) ONE(swap_costs_in_two) \
    ONE(informed_turns) ONE(belief_adds_turns) ONE(informed_in_one) ONE(informed_in_two) \
    ONE(gamble_in_one) ONE(gamble_in_two) \
    ONE(likeliest_order) ONE(likeliest_set) ONE(concentration) ONE(surprise) \
    MANY(guards_seen, 3) MANY(edges_seen, 3) \
    ONE(it_passes_at_once) ONE(it_passes) ONE(own_passes_at_once) ONE(own_passes) \
    ONE(worst_theft) ONE(worst_theft_risk) ONE(all_thefts_risk) ONE(theft_risk_in_one) ONE(theft_risk_in_two) \
    ONE(own_steal_turns) ONE(own_steal_in_one) ONE(own_carried_turns) ONE(own_carried_in_one) \
    ONE(its_gain) ONE(its_steal_turns) ONE(its_steal_in_one) ONE(its_loss) ONE(its_theft_risk) \
    ONE(its_carried_turns) \
    ONE(opponents) ONE(own_cards) ONE(its_cards) ONE(shared_cards) ONE(own_square) ONE(its_square) ONE(distance)

/* Some of these name colours, which suits only a network that was trained on the board. */
#define FURTHER_FEATURES(ONE, MANY) \
    ONE(its_informed_turns) ONE(its_informed_in_one) ONE(its_informed_in_two) ONE(its_gamble_in_one) \
    ONE(its_informed_steal_in_one) ONE(its_informed_steal_in_two) \
    MANY(certainty, SPHINX_GUARDS) ONE(hunch) ONE(hunch_turns) ONE(hunch_in_one) ONE(hunch_in_two) \
    ONE(own_guard_cards) ONE(its_guard_cards) ONE(exposed_guard_cards) ONE(wanted_guard_cards) \
    ONE(its_known_cards) ONE(exposed_known_cards) ONE(wanted_known_cards) ONE(own_edge_cards) \
    ONE(its_concentration) \
    ONE(its_place_in_order) ONE(its_lead_on_others) ONE(others_pass_it) \
    MANY(belief_adds_chance, 2) ONE(log_it_misses) ONE(log_odds_of_race) \
    MANY(by_colour, SPHINX_COLOURS * PER_COLOUR) \
    ONE(own_handicap) ONE(its_handicap)
/* clang-format on */

#define FEATURE_FIELD(name) float name;
#define FEATURE_ARRAY(name, count) float name[count];

/* The two handicaps are 0 in play. In training they mark the games with a weaker player than master, so that
 * the network can learn from these and still give the chance to win between equals. */
typedef struct {
    BASIC_FEATURES(FEATURE_FIELD, FEATURE_ARRAY)
    FURTHER_FEATURES(FEATURE_FIELD, FEATURE_ARRAY)
} master_features;

enum { MASTER_BASIC_FEATURES = 55 };

_Static_assert(offsetof(master_features, its_informed_turns) == MASTER_BASIC_FEATURES * sizeof(float),
               "the general network reads exactly the basic features");
_Static_assert(sizeof(master_features) == MASTER_FEATURES * sizeof(float),
               "the features fill a network's input");

/* Returns the features of an input by name. */
static inline master_features *features_of(master_input *input) { return (master_features *)input->features; }

/* Returns the name of the field at an index and writes how many features it has, or returns NULL after the
 * last. */
SPHINX_API const char *master_feature_field(int index, int *count);

#endif
