/* The features of a pair of seats, and the network that reads them. */
#include "luck_value.h"

#include "steps.h"

static luck_outlook lower(luck_outlook a, luck_outlook b) {
    for (int lane = 0; lane < LUCK_LANES; lane++) a[lane] = a[lane] < b[lane] ? a[lane] : b[lane];
    return a;
}

static luck_outlook higher(luck_outlook a, luck_outlook b) { return -lower(-a, -b); }

int luck_knowledge(const luck_model *model, const uint8_t *colours, unsigned looked) {
    unsigned sets[2] = {0, 0};
    for (int slot = 0; slot < SPHINX_SLOTS; slot++)
        sets[slot / SPHINX_GUARDS] |= (looked >> slot & 1) << colours[slot];
    return model->solution->knowledge.number[sets[0]][sets[1]];
}

luck_prospects luck_prospects_of(const luck_model *model, int square, unsigned hand, int knowledge,
                                 int informed) {
    luck_prospects result;
    result.hunch = (luck_hunch){0};
    result.styles = NULL;
    result.now = luck_outlook_of(model, square, hand, knowledge);
    result.informed = luck_outlook_of(model, square, hand, informed);
    result.carried = luck_outlook_of(model, landing_square(&model->solution->board, square), hand, knowledge);
    for (int colour = 0; colour < SPHINX_COLOURS; colour++)
        result.toggled[colour] = luck_outlook_of(model, square, hand ^ 1u << colour, knowledge);
    luck_outlook sum = {0};
    for (int swap = 0; swap < SPHINX_SWAPS; swap++) {
        int swapped = model->solution->knowledge.after_swap[knowledge][swap];
        luck_outlook outlook = luck_outlook_of(model, square, hand, swapped);
        result.worst_swap = swap ? lower(result.worst_swap, outlook) : outlook;
        sum += outlook;
    }
    result.mean_swap = sum / SPHINX_SWAPS;
    return result;
}

void luck_prospects_add(luck_prospects *sum, const luck_prospects *part, float weight) {
    sum->now += weight * part->now;
    sum->informed += weight * part->informed;
    sum->carried += weight * part->carried;
    sum->worst_swap += weight * part->worst_swap;
    sum->mean_swap += weight * part->mean_swap;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++)
        sum->toggled[colour] += weight * part->toggled[colour];
}

/* Writes the features of `seat` against `other`, and returns where the next ones go. */
static float *add_seat(const luck_model *model, const sphinx_state *state, int seat, int other,
                       const luck_prospects *own, float *features) {
    int square = state->at[seat], other_square = state->at[other];
    unsigned hand = state->hands[seat], other_hand = state->hands[other], looked = state->looked[seat];
    luck_outlook worst_loss = {0}, all_losses = {0}, best_gain = {0};
    for (unsigned cards = hand & ~other_hand; cards; cards &= cards - 1) {
        luck_outlook loss = own->toggled[set_first(cards)] - own->now;
        worst_loss = lower(worst_loss, loss);
        all_losses += loss;
    }
    for (unsigned cards = other_hand & ~hand; cards; cards &= cards - 1)
        best_gain = higher(best_gain, own->toggled[set_first(cards)] - own->now);

    master_reach_chances threat = master_reach(model->solution, other_square, square);
    master_reach_chances chance = master_reach(model->solution, square, other_square);
    int other_side = landing_square(&model->solution->board, square);
    float carried = other_side == square ? 0 : master_reach(model->solution, other_square, other_side).lands;
    const luck_outlook groups[] = {
        own->now,
        own->informed - own->now,
        own->worst_swap - own->now,
        own->mean_swap - own->now,
        (own->carried - own->now) * carried,
        worst_loss,
        worst_loss * threat.passes,
        all_losses,
        best_gain,
        best_gain * chance.passes,
        {threat.first_die, threat.passes, carried, (float)square / (float)model->solution->board.gate},
        {(float)set_size(hand), (float)set_size(looked & GUARD_SLOTS),
         (float)set_size(looked >> SPHINX_GUARDS),
         (float)set_size(hand & ~(unsigned)model->solution->board.cards_ahead[square])},
    };
    memcpy(features, groups, sizeof groups);
    return features + LUCK_LANES * (sizeof groups / sizeof *groups);
}

/* Writes the features of a seat's hunch and styles, and returns where the next ones go. */
static float *add_inferred(const luck_prospects *own, float *features) {
    const luck_outlook groups[] = {
        own->hunch,
        (own->informed - own->now) * own->hunch[LUCK_ALL_RIGHT],
        {own->styles[LUCK_BLIND], own->styles[LUCK_RACER], own->styles[LUCK_CARELESS_RACER],
         own->styles[LUCK_CARELESS_MASTER]},
    };
    memcpy(features, groups, sizeof groups);
    return features + LUCK_LANES * (sizeof groups / sizeof *groups);
}

/* Lists the seats that are playing in the order in which they roll, and returns their number. */
static int turn_order(const sphinx_state *state, int *order) {
    int count = 0;
    for (int step = 1; step <= state->players; step++) {
        int seat = (state->seat + step) % state->players;
        if (state->at[seat] != SPHINX_NONE) order[count++] = seat;
    }
    return count;
}

/* Writes the input for the seats at two places in the turn order, the earlier one first. */
static void pair_input(const luck_model *model, const sphinx_state *state, const luck_prospects *prospects,
                       const int *order, int playing, int earlier, int later, master_input *input) {
    int first = order[earlier], second = order[later];
    float *features = add_seat(model, state, first, second, &prospects[first], input->features);
    features = add_seat(model, state, second, first, &prospects[second], features);
    unsigned both_seen = state->looked[first] & state->looked[second];
    int distance = state->at[first] - state->at[second];
    const float shared[] = {
        (float)set_size(both_seen & GUARD_SLOTS),
        (float)set_size(both_seen >> SPHINX_GUARDS),
        (float)set_size(state->hands[first] & state->hands[second]),
        (float)(distance < 0 ? -distance : distance) / (float)model->solution->board.gate,
        (float)(distance > 0),
        (float)earlier,
        (float)(later - earlier - 1),
        (float)(playing - later - 1),
    };
    memcpy(features, shared, sizeof shared);
    features = add_inferred(&prospects[first], features + sizeof shared / sizeof *shared);
    add_inferred(&prospects[second], features);
    int gate = model->solution->board.gate, most = MASTER_MAX_DISTANCE;
    input->places[0] = state->at[first];
    input->places[1] = gate + state->at[second];
    input->places[2] = 2 * gate + most + (distance < -most ? -most : distance > most ? most : distance);
}

float luck_mover_chance(const luck_model *model, const sphinx_state *state, const luck_prospects *prospects) {
    int order[SPHINX_MAX_SEATS], opponents = turn_order(state, order) - 1;
    if (opponents < 1) return 1;
    master_input inputs[SPHINX_MAX_SEATS - 1];
    for (int place = 0; place < opponents; place++)
        pair_input(model, state, prospects, order, opponents + 1, place, opponents, &inputs[place]);
    float log_odds[SPHINX_MAX_SEATS - 1], total = 1;
    master_network_run(model->network, inputs, opponents, log_odds);
    for (int place = 0; place < opponents; place++) total += luck_exp(log_odds[place]);
    return 1 / total;
}

int luck_pair_inputs(const luck_model *model, const sphinx_state *state, const luck_opinion *opinions,
                     master_input *inputs, uint8_t pairs[][2]) {
    int order[SPHINX_MAX_SEATS], playing = turn_order(state, order), count = 0;
    int informed = luck_knowledge(model, state->sphinxes, luck_revealed(state));
    luck_prospects prospects[SPHINX_MAX_SEATS];
    for (int later = 0; later < playing; later++) {
        int seat = order[later], knowledge = luck_knowledge(model, state->sphinxes, state->looked[seat]);
        prospects[seat] = luck_prospects_of(model, state->at[seat], state->hands[seat], knowledge, informed);
        prospects[seat].hunch = luck_hunch_of(state, seat, &opinions[seat]);
        prospects[seat].styles = opinions[seat].styles;
        for (int earlier = 0; earlier < later; earlier++, count++) {
            pair_input(model, state, prospects, order, playing, earlier, later, &inputs[count]);
            pairs[count][0] = (uint8_t)order[earlier];
            pairs[count][1] = (uint8_t)seat;
        }
    }
    return count;
}

void luck_chances(const luck_model *model, const sphinx_state *state, const luck_opinion *opinions,
                  float *chances) {
    master_input inputs[LUCK_MAX_PAIRS];
    uint8_t pairs[LUCK_MAX_PAIRS][2];
    int count = luck_pair_inputs(model, state, opinions, inputs, pairs);
    float log_odds[LUCK_MAX_PAIRS];
    master_network_run(model->network, inputs, count, log_odds);
    /* A seat's odds of losing to each of the others add up. */
    float totals[SPHINX_MAX_SEATS] = {1, 1, 1, 1}, sum = 0;
    for (int i = 0; i < count; i++) {
        float odds = luck_exp(log_odds[i]);
        totals[pairs[i][0]] += 1 / odds;
        totals[pairs[i][1]] += odds;
    }
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) {
        chances[seat] = state->at[seat] == SPHINX_NONE ? 0 : 1 / totals[seat];
        sum += chances[seat];
    }
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) chances[seat] /= sum;
}
