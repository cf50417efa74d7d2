/* Works out the features of network_input.h. */
#include "exponential.h"
#include "search.h"

const char *master_feature_field(int index, int *count) {
#define ONE(name) {#name, 1},
#define MANY(name, count) {#name, count},
    static const struct {
        const char *name;
        int count;
    } fields[] = {BASIC_FEATURES(ONE, MANY) FURTHER_FEATURES(ONE, MANY)};
    if (index < 0 || index >= (int)(sizeof fields / sizeof *fields)) return NULL;
    *count = fields[index].count;
    return fields[index].name;
}

master_prospects search_expect(master_search *search, int outlook, int opponent, int square, unsigned hand) {
    const master_solution *solution = search->model->solution;
    const opponent_belief *belief = outlook_opponent(&search->outlooks, outlook, opponent);
    if (belief->count == 1) return master_look_up(solution, square, hand, belief->knowledges[0]);
    uint32_t key =
        (uint32_t)((outlook * SPHINX_MAX_SEATS + opponent) * SPHINX_MAX_GATE + square) * SPHINX_HANDS + hand;
    uint32_t place = (key * 0x9e3779b1u >> 16) % REMEMBERED_PROSPECTS; /* Fibonacci hashing */
    if (search->remembered[place].key != key || search->remembered[place].epoch != search->epoch) {
        four_floats four = {0};
        float in_three = 0;
        for (int i = 0; i < belief->count; i++) {
            four += master_look_up_four(solution, square, hand, belief->knowledges[i]) * belief->chances[i];
            in_three += master_look_up_one(solution, square, hand, belief->knowledges[i], MASTER_IN_THREE) *
                        belief->chances[i];
        }
        master_prospects mean = {{four[0], four[1], four[2], four[3], in_three}};
        search->remembered[place].key = key;
        search->remembered[place].epoch = search->epoch;
        return search->remembered[place].prospects = mean;
    }
    return search->remembered[place].prospects;
}

/* The prospects of a pawn that knew the guards: in the mean by the seat's belief, in the mean by its looks
 * alone, and the largest product with the chance of one guess. */
typedef struct {
    four_floats by_belief, by_looks, gamble;
} guard_fit;

/* A leaf, seen as the seat ("own") against one opponent ("its"). */
typedef struct {
    master_search *search;
    const master_solution *solution;
    const sphinx_state *state;
    const guard_belief *guards;
    int outlook, knowledge, opponent;
    int square, its_square;
    unsigned hand, its_hand;
    master_prospects own, its;
    guard_fit fit;                       /* the seat's own */
    master_reach_chances threat, chance; /* of the opponent reaching the seat's pawn, and the reverse */
} duel;

static inline master_prospects own_with(const duel *leaf, int square, unsigned hand) {
    return master_look_up(leaf->solution, square, hand, leaf->knowledge);
}

static master_prospects its_with(const duel *leaf, int square, unsigned hand) {
    if (square == leaf->its_square && hand == leaf->its_hand) return leaf->its;
    return search_expect(leaf->search, leaf->outlook, leaf->opponent, square, hand);
}

SIMD_INLINE guard_fit fit_to_guards(const duel *leaf, int square, unsigned hand) {
    const guard_belief *guards = leaf->guards;
    guard_fit fit = {{0}, {0}, {0}};
    for (int i = 0; i < guards->set_count; i++) {
        int set = guards->sets[i];
        four_floats if_known =
            master_look_up_four(leaf->solution, square, hand, leaf->solution->knowledge.knows_all[set]);
        fit.by_belief += if_known * guards->of_set[set];
        fit.by_looks += if_known;
        fit.gamble = simd_larger(fit.gamble, if_known * guards->best_order[set]);
    }
    fit.by_looks *= guards->set_by_looks;
    return fit;
}

/* What the opponent's next swap may cost. */
static void swap_risks(const duel *leaf, master_features *out) {
    const uint16_t *after_swap = leaf->solution->knowledge.after_swap[leaf->knowledge];
    four_floats most = {0}, least = most + MASTER_CERTAIN;
    for (int swap = 0; swap < SPHINX_SWAPS; swap++) {
        four_floats swapped = master_look_up_four(leaf->solution, leaf->square, leaf->hand, after_swap[swap]);
        most = simd_larger(most, swapped);
        least = simd_smaller(least, swapped);
    }
    out->swap_costs_turns = most[MASTER_HINDERED] - leaf->own.of[MASTER_HINDERED];
    out->swap_costs_in_one = leaf->own.of[MASTER_IN_ONE] - least[MASTER_IN_ONE];
    out->swap_costs_in_two = leaf->own.of[MASTER_IN_TWO] - least[MASTER_IN_TWO];
}

/* How the position suits the guards that are likely, and what a gamble on them would bring. */
static void fit_to_belief(const duel *leaf, master_features *out) {
    const guard_belief *guards = leaf->guards;
    out->informed_turns = leaf->fit.by_belief[MASTER_TURNS];
    out->belief_adds_turns = leaf->fit.by_belief[MASTER_TURNS] - leaf->fit.by_looks[MASTER_TURNS];
    out->informed_in_one = leaf->fit.by_belief[MASTER_IN_ONE];
    out->informed_in_two = leaf->fit.by_belief[MASTER_IN_TWO];
    out->gamble_in_one = leaf->fit.gamble[MASTER_IN_ONE];
    out->gamble_in_two = leaf->fit.gamble[MASTER_IN_TWO];
    out->likeliest_order = guards->likeliest_order;
    out->likeliest_set = guards->likeliest_set;
    out->concentration = guards->concentration;
    out->surprise = guards->surprise;
}

/* How many guards, and then edges, the seat has seen, the opponent has, and both have. */
static void look_counts(const duel *leaf, master_features *out) {
    const uint8_t *looked = leaf->search->outlooks.items[leaf->outlook].looked;
    unsigned own = looked[leaf->state->seat], its = looked[leaf->opponent];
    const unsigned seen[3] = {own, its, own & its};
    for (int i = 0; i < 3; i++) {
        out->guards_seen[i] = (float)set_size(seen[i] & GUARD_SLOTS);
        out->edges_seen[i] = (float)set_size(seen[i] >> SPHINX_GUARDS);
    }
}

/* What a steal or a door, by either pawn, would do to the seat. */
static void own_encounters(const duel *leaf, master_features *out) {
    const master_prospects own = leaf->own;
    unsigned exposed = leaf->hand & ~leaf->its_hand;
    float worst_loss = exposed == MASTER_ALL_SIX ? SEARCH_NEVER : 0, losses = 0;
    float in_one = own.of[MASTER_IN_ONE], in_two = own.of[MASTER_IN_TWO];
    for (; exposed; exposed &= exposed - 1) {
        master_prospects robbed = own_with(leaf, leaf->square, leaf->hand ^ 1u << set_first(exposed));
        worst_loss = larger(worst_loss, robbed.of[MASTER_HINDERED] - own.of[MASTER_HINDERED]);
        losses += robbed.of[MASTER_HINDERED] - own.of[MASTER_HINDERED];
        in_one = smaller(in_one, robbed.of[MASTER_IN_ONE]);
        in_two = smaller(in_two, robbed.of[MASTER_IN_TWO]);
    }
    int other_side = landing_square(&leaf->solution->board, leaf->square);
    float carried = master_reach(leaf->solution, leaf->its_square, other_side).lands;
    master_prospects robbing = own_with(leaf, leaf->square, leaf->hand | leaf->its_hand);
    master_prospects turned = own_with(leaf, other_side, leaf->hand);
    out->it_passes_at_once = leaf->threat.first_die;
    out->it_passes = leaf->threat.passes;
    out->own_passes_at_once = leaf->chance.first_die;
    out->own_passes = leaf->chance.passes;
    out->worst_theft = worst_loss;
    out->worst_theft_risk = worst_loss * leaf->threat.passes;
    out->all_thefts_risk = losses * leaf->threat.passes;
    out->theft_risk_in_one = (own.of[MASTER_IN_ONE] - in_one) * leaf->threat.passes;
    out->theft_risk_in_two = (own.of[MASTER_IN_TWO] - in_two) * leaf->threat.passes;
    out->own_steal_turns = (own.of[MASTER_HINDERED] - robbing.of[MASTER_HINDERED]) * leaf->chance.passes;
    out->own_steal_in_one = (robbing.of[MASTER_IN_ONE] - own.of[MASTER_IN_ONE]) * leaf->chance.passes;
    out->own_carried_turns = (turned.of[MASTER_HINDERED] - own.of[MASTER_HINDERED]) * carried;
    out->own_carried_in_one = (turned.of[MASTER_IN_ONE] - own.of[MASTER_IN_ONE]) * carried;
}

/* What they would do to the opponent. */
static void its_encounters(const duel *leaf, master_features *out) {
    const master_prospects its = leaf->its;
    int other_side = landing_square(&leaf->solution->board, leaf->its_square);
    float carried = master_reach(leaf->solution, leaf->square, other_side).lands;
    master_prospects robbing = its_with(leaf, leaf->its_square, leaf->its_hand | leaf->hand);
    float gain = its.of[MASTER_HINDERED] - robbing.of[MASTER_HINDERED];
    float loss = its_with(leaf, leaf->its_square, leaf->its_hand & leaf->hand).of[MASTER_HINDERED] -
                 its.of[MASTER_HINDERED];
    out->its_gain = gain;
    out->its_steal_turns = gain * leaf->threat.passes;
    out->its_steal_in_one = (robbing.of[MASTER_IN_ONE] - its.of[MASTER_IN_ONE]) * leaf->threat.passes;
    out->its_loss = loss;
    out->its_theft_risk = loss * leaf->chance.passes;
    out->its_carried_turns =
        (its_with(leaf, carried > 0 ? other_side : leaf->its_square, leaf->its_hand).of[MASTER_HINDERED] -
         its.of[MASTER_HINDERED]) *
        carried;
}

static void cards_and_squares(const duel *leaf, master_features *out) {
    float per_square = 1 / (float)leaf->solution->board.gate;
    int distance = leaf->square - leaf->its_square;
    out->opponents = (float)leaf->search->opponent_count;
    out->own_cards = (float)set_size(leaf->hand);
    out->its_cards = (float)set_size(leaf->its_hand);
    out->shared_cards = (float)set_size(leaf->hand & leaf->its_hand);
    out->own_square = (float)leaf->square * per_square;
    out->its_square = (float)leaf->its_square * per_square;
    out->distance = (float)(distance < 0 ? -distance : distance) * per_square;
}

/* The opponent's prospects against the guards that the seat believes in, which it may not know of yet. */
static void its_fit_to_belief(const duel *leaf, master_features *out) {
    guard_fit plain = fit_to_guards(leaf, leaf->its_square, leaf->its_hand);
    four_floats gain = {0};
    if (leaf->threat.passes > 0 && leaf->hand & ~leaf->its_hand)
        gain = fit_to_guards(leaf, leaf->its_square, leaf->its_hand | leaf->hand).by_belief - plain.by_belief;
    out->its_informed_turns = plain.by_belief[MASTER_TURNS];
    out->its_informed_in_one = plain.by_belief[MASTER_IN_ONE];
    out->its_informed_in_two = plain.by_belief[MASTER_IN_TWO];
    out->its_gamble_in_one = plain.gamble[MASTER_IN_ONE];
    out->its_informed_steal_in_one = gain[MASTER_IN_ONE] * leaf->threat.passes;
    out->its_informed_steal_in_two = gain[MASTER_IN_TWO] * leaf->threat.passes;
}

/* How sure the seat is of each guard, and what it gains by trusting its best hunch. */
static void hunches(const duel *leaf, master_features *out) {
    const guard_belief *guards = leaf->guards;
    master_prospects trusting =
        master_look_up(leaf->solution, leaf->square, leaf->hand, guards->hunch_knowledge);
    for (int i = 0; i < SPHINX_GUARDS; i++) out->certainty[i] = guards->certainty[i];
    out->hunch = guards->hunch;
    out->hunch_turns = (trusting.of[MASTER_TURNS] - leaf->own.of[MASTER_TURNS]) * guards->hunch;
    out->hunch_in_one = (trusting.of[MASTER_IN_ONE] - leaf->own.of[MASTER_IN_ONE]) * guards->hunch;
    out->hunch_in_two = (trusting.of[MASTER_IN_TWO] - leaf->own.of[MASTER_IN_TWO]) * guards->hunch;
}

/* The seat's chances to finish soon if its belief is true, and the race that these give without encounters.
 */
static void race(const duel *leaf, master_features *out) {
    const float small = 0.02f; /* keeps the ratios and logarithms within bounds */
    float own[2];
    for (int turn = 0; turn < 2; turn++) {
        int channel = MASTER_IN_ONE + turn;
        float plain = leaf->own.of[channel];
        float ratio = (leaf->fit.by_belief[channel] + small) / (leaf->fit.by_looks[channel] + small);
        own[turn] = smaller(plain * ratio, MASTER_CERTAIN) / MASTER_CERTAIN;
        out->belief_adds_chance[turn] = own[turn] * MASTER_CERTAIN - plain;
    }
    float first = 1 - leaf->its.of[MASTER_IN_ONE] / MASTER_CERTAIN,
          second = 1 - leaf->its.of[MASTER_IN_TWO] / MASTER_CERTAIN;
    float by_second = larger(own[0], own[1]);
    float wins = first * own[0] + second * (by_second - own[0]) + second * (1 - by_second) / 2;
    out->log_it_misses = portable_log(first + small);
    out->log_odds_of_race = portable_log((wins + small) / (1 - wins + small));
}

static float sum_over(const float *by_colour, unsigned colours) {
    float sum = 0;
    for (; colours; colours &= colours - 1) sum += by_colour[set_first(colours)];
    return sum;
}

/* How many of the cards in each hand are needed, and how many the opponent knows to be. */
static void needed_cards(const duel *leaf, const opponent_belief *belief, master_features *out) {
    unsigned exposed = leaf->hand & ~leaf->its_hand, wanted = leaf->its_hand & ~leaf->hand;
    out->own_guard_cards = sum_over(leaf->guards->of_colour, leaf->hand);
    out->its_guard_cards = sum_over(leaf->guards->of_colour, leaf->its_hand);
    out->exposed_guard_cards = sum_over(leaf->guards->of_colour, exposed);
    out->wanted_guard_cards = sum_over(leaf->guards->of_colour, wanted);
    out->its_known_cards = sum_over(belief->seen_as_guard, leaf->its_hand);
    out->exposed_known_cards = sum_over(belief->seen_as_guard, exposed);
    out->wanted_known_cards = sum_over(belief->seen_as_guard, wanted);
    out->own_edge_cards = (float)set_size(leaf->solution->knowledge.edges[leaf->knowledge] & leaf->hand);
    out->its_concentration = belief->concentration;
}

/* When the opponent plays, and how it stands beside the other opponents. */
static void other_opponents(const duel *leaf, int index, master_features *out) {
    master_search *search = leaf->search;
    float fewest_turns = search->opponent_count > 1 ? -SEARCH_NEVER : leaf->its.of[MASTER_HINDERED],
          threats = 0;
    for (int i = 0; i < search->opponent_count; i++) {
        if (i == index) continue;
        int seat = search->opponents[i], square = leaf->state->at[seat];
        master_prospects other = search_expect(search, leaf->outlook, seat, square, leaf->state->hands[seat]);
        fewest_turns = smaller(fewest_turns, other.of[MASTER_HINDERED]);
        threats += master_reach(leaf->solution, square, leaf->its_square).passes;
    }
    out->its_place_in_order = (float)index;
    out->its_lead_on_others = fewest_turns - leaf->its.of[MASTER_HINDERED];
    out->others_pass_it = threats;
}

static void colours(const duel *leaf, const opponent_belief *belief, master_features *out) {
    const master_knowledge *tables = &leaf->solution->knowledge;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
        float *own = out->by_colour + colour * PER_COLOUR;
        float holds = (float)(leaf->hand >> colour & 1), it_holds = (float)(leaf->its_hand >> colour & 1);
        own[OWN_CARD] = holds;
        own[ITS_CARD] = it_holds;
        own[IS_GUARD] = leaf->guards->of_colour[colour];
        own[OWN_CARD_IS_GUARD] = leaf->guards->of_colour[colour] * holds;
        own[ITS_CARD_IS_GUARD] = leaf->guards->of_colour[colour] * it_holds;
        own[ITS_SEEN_GUARD] = belief->seen_as_guard[colour];
        own[OWN_SEEN_GUARD] = (float)(tables->guards[leaf->knowledge] >> colour & 1);
    }
}

static void places(const duel *leaf, int32_t *out) {
    int gate = leaf->solution->board.gate, distance = leaf->square - leaf->its_square;
    if (distance < -MASTER_MAX_DISTANCE) distance = -MASTER_MAX_DISTANCE;
    if (distance > MASTER_MAX_DISTANCE) distance = MASTER_MAX_DISTANCE;
    out[0] = leaf->square;
    out[1] = gate + leaf->its_square;
    out[2] = 2 * gate + MASTER_MAX_DISTANCE + distance;
}

void search_describe(master_search *search, int end, int outlook, int index, int count, master_input *input) {
    const sphinx_state *state = search_end(search, end);
    bool restarts = search_at_gate(search, end);
    int opponent = search->opponents[index];
    duel leaf = {.search = search,
                 .solution = search->model->solution,
                 .state = state,
                 .guards = outlook_guards(&search->outlooks, outlook),
                 .outlook = outlook,
                 .knowledge = search->outlooks.items[outlook].knowledge,
                 .opponent = opponent,
                 .square = restarts ? 0 : state->at[state->seat],
                 .its_square = state->at[opponent],
                 .hand = restarts ? 0 : state->hands[state->seat],
                 .its_hand = state->hands[opponent]};
    leaf.own = own_with(&leaf, leaf.square, leaf.hand);
    leaf.fit = fit_to_guards(&leaf, leaf.square, leaf.hand);
    leaf.its = search_expect(search, outlook, opponent, leaf.its_square, leaf.its_hand);
    leaf.threat = master_reach(leaf.solution, leaf.its_square, leaf.square);
    leaf.chance = master_reach(leaf.solution, leaf.square, leaf.its_square);
    places(&leaf, input->places);

    master_features *out = features_of(input);
    memcpy(out->own_prospects, leaf.own.of, sizeof out->own_prospects);
    memcpy(out->its_prospects, leaf.its.of, sizeof out->its_prospects);
    swap_risks(&leaf, out);
    fit_to_belief(&leaf, out);
    look_counts(&leaf, out);
    own_encounters(&leaf, out);
    its_encounters(&leaf, out);
    cards_and_squares(&leaf, out);
    if (count <= MASTER_BASIC_FEATURES) return;

    const opponent_belief *belief = outlook_opponent(&search->outlooks, outlook, opponent);
    its_fit_to_belief(&leaf, out);
    hunches(&leaf, out);
    needed_cards(&leaf, belief, out);
    other_opponents(&leaf, index, out);
    race(&leaf, out);
    colours(&leaf, belief, out);
    out->own_handicap = out->its_handicap = 0;
}
