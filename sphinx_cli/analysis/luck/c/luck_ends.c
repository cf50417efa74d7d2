#include "luck_ends.h"

#include "steps.h"

/* The lead in turns at which the rough odds are 3 to 1, and what being next to roll is worth. */
static const float ROUGH_SCALE = 2;
static const float TEMPO = 0.6f;
/* Of guesses that it believes to be equally good, a bot tends to take the first. */
static const float FIRST_GUESS_BONUS = 1.5f;

enum { WRONG_GUESS = LUCK_SIGHTS, ALL_SLOTS = (1 << SPHINX_SLOTS) - 1 };

static int slot_of(int sight) { return (sight - 1) / SPHINX_COLOURS; }
static int colour_of(int sight) { return (sight - 1) % SPHINX_COLOURS; }

unsigned luck_distinct_slots(unsigned slots, unsigned revealed) {
    unsigned guards = slots & ~revealed & GUARD_SLOTS, edges = slots & ~revealed & ~(unsigned)GUARD_SLOTS;
    return (slots & revealed) | (guards & (0u - guards)) | (edges & (0u - edges));
}

unsigned luck_possible_colours(const sphinx_state *state, int slot) {
    if (state->sphinxes[slot] != SPHINX_UNKNOWN) return 1u << state->sphinxes[slot];
    unsigned unused = SPHINX_HANDS - 1;
    for (int other = 0; other < SPHINX_SLOTS; other++) unused &= ~(1u << state->sphinxes[other]);
    return unused;
}

/* Gives the mover a sight, and then makes a swap. If the colour lay elsewhere, the two change places. */
static void look_and_swap(sphinx_state *state, int sight, int swap) {
    if (sight == WRONG_GUESS) {
        state->looked[state->seat] |= GUARD_SLOTS;
    } else if (sight != LUCK_NO_SIGHT) {
        int slot = slot_of(sight), colour = colour_of(sight);
        for (int other = 0; other < SPHINX_SLOTS; other++)
            if (state->sphinxes[other] == colour) state->sphinxes[other] = state->sphinxes[slot];
        state->sphinxes[slot] = (uint8_t)colour;
        step_peek(state, slot);
    }
    if (swap != LUCK_NO_SWAP) step_swap(state, swap);
}

static const luck_knowledges *knowledges_of(luck_turn *turn, int sight, int swap) {
    luck_knowledges *found = &turn->knowledges[sight][swap];
    if (found->ready) return found;
    found->ready = true;
    memset(found->hunches, 0, sizeof found->hunches);
    for (int world = 0; world < turn->belief.world_count; world++) {
        sphinx_state state = turn->root;
        memcpy(state.sphinxes, turn->belief.worlds[world], SPHINX_SLOTS);
        look_and_swap(&state, sight, swap);
        memcpy(found->looked, state.looked, sizeof found->looked);
        for (int seat = 0; seat < state.players; seat++) {
            found->seats[seat][world] =
                (int16_t)luck_knowledge(turn->model, state.sphinxes, state.looked[seat]);
            found->hunches[seat] +=
                turn->belief.weights[world] * luck_hunch_of(&state, seat, &turn->opinions[swap][seat]);
        }
        found->informed[world] = (int16_t)luck_knowledge(turn->model, state.sphinxes, luck_revealed(&state));
    }
    return found;
}

/* Returns the mover's knowledge after a sight and a swap. */
static int own_knowledge(luck_turn *turn, int sight, int swap) {
    if (turn->own_knowledge[sight][swap] == SPHINX_NONE) {
        sphinx_state state = turn->root;
        sphinx_state_hide(&state, state.seat);
        look_and_swap(&state, sight, swap);
        turn->own_knowledge[sight][swap] =
            (int16_t)luck_knowledge(turn->model, state.sphinxes, state.looked[state.seat]);
    }
    return turn->own_knowledge[sight][swap];
}

/* Returns an opponent's prospects in the mean over the mover's worlds. They last until the next call. */
static const luck_prospects *opponent_prospects(luck_turn *turn, const sphinx_state *end, int seat,
                                                int swap) {
    int square = end->at[seat];
    uint32_t key =
        1 + (uint32_t)(((square * SPHINX_HANDS + end->hands[seat]) * 16 + swap) * SPHINX_MAX_SEATS + seat);
    uint32_t place = key * 0x9e3779b1u >> 24;
    luck_prospects *mean = &turn->opponents[place];
    if (turn->opponent_keys[place] == key) return mean;
    turn->opponent_keys[place] = key;
    memset(mean, 0, sizeof *mean);
    const luck_knowledges *known = knowledges_of(turn, LUCK_NO_SIGHT, swap);
    for (int world = 0; world < turn->belief.world_count; world++) {
        luck_prospects one = luck_prospects_of(turn->model, square, end->hands[seat],
                                               known->seats[seat][world], known->informed[world]);
        luck_prospects_add(mean, &one, turn->belief.weights[world]);
    }
    return mean;
}

void luck_turn_init(luck_turn *turn, const luck_position *position) {
    const sphinx_state *root = &position->state;
    turn->model = position->model;
    turn->root = *root;
    turn->belief = position->belief;
    for (int seat = 0; seat < root->players; seat++) {
        turn->opinions[LUCK_NO_SWAP][seat] = position->opinions[seat];
        for (int swap = 0; swap < SPHINX_SWAPS; swap++)
            turn->opinions[swap][seat] = luck_opinion_after_swap(position->opinions[seat], swap);
    }
    memset(turn->opponent_keys, 0, sizeof turn->opponent_keys);
    memset(turn->own_knowledge, SPHINX_NONE, sizeof turn->own_knowledge);
    for (int sight = 0; sight <= LUCK_SIGHTS; sight++)
        for (int swap = 0; swap <= SPHINX_SWAPS; swap++) turn->knowledges[sight][swap].ready = false;
    for (int rough = 0; rough < LUCK_ROUGH_SIGHTS; rough++) turn->rough_knowledge[rough] = SPHINX_NONE;
    for (int sight = 0; sight < LUCK_SIGHTS; sight++) {
        if (sight != LUCK_NO_SIGHT && (root->looked[root->seat] >> slot_of(sight) & 1 ||
                                       turn->belief.opinion.chance[slot_of(sight)][colour_of(sight)] == 0))
            continue;
        turn->rough_knowledge[luck_rough_sight(sight)] = own_knowledge(turn, sight, LUCK_NO_SWAP);
    }
}

/* ---- At the gate ---- */

/* The chance that the mover's guess is right: as it believes, and truly. */
typedef struct {
    float believed;
    float truly;
} guess_chances;

static guess_chances guess_chances_of(const luck_turn *turn, const sphinx_state *end, int sight, int swap) {
    sphinx_state state = *end;
    look_and_swap(&state, sight, swap);
    unsigned looked = state.looked[state.seat], hand = state.hands[state.seat], seen = 0;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) seen |= (looked >> slot & 1) << state.sphinxes[slot];

    /* By guard: the colours that the mover could lay, and the weight that it gives to each. */
    unsigned may_lay[SPHINX_GUARDS], possible[SPHINX_GUARDS];
    float weights[SPHINX_GUARDS][SPHINX_COLOURS], true_chance = 1;
    int covered = 0;
    for (int slot = 0; slot < SPHINX_GUARDS; slot++) {
        unsigned believed = looked >> slot & 1 ? 1u << state.sphinxes[slot] : ~seen;
        bool is_swapped = swap != LUCK_NO_SWAP && slot == swap_guard(swap);
        const float *before = turn->belief.opinion.chance[is_swapped ? swap_edge(swap) : slot];
        may_lay[slot] = hand & believed;
        if (!may_lay[slot]) return (guess_chances){0, 0};
        for (int colour = 0; colour < SPHINX_COLOURS; colour++)
            weights[slot][colour] = believed >> colour & 1 ? before[colour] + 1e-6f : 0;
        possible[slot] = luck_possible_colours(&state, slot);
        if (state.sphinxes[slot] == SPHINX_UNKNOWN)
            true_chance /= (float)(set_size(possible[slot]) - covered++);
    }

    float total = 0, best = 0, bonus = FIRST_GUESS_BONUS;
    double preference = 0, right = 0;
    for (int first = 0; first < SPHINX_COLOURS; first++) {
        for (int second = 0; second < SPHINX_COLOURS && weights[0][first] > 0; second++) {
            for (int third = 0; third < SPHINX_COLOURS && weights[1][second] > 0 && second != first;
                 third++) {
                if (third == first || third == second) continue;
                float weight = weights[0][first] * weights[1][second] * weights[2][third];
                total += weight;
                if (!(may_lay[0] >> first & may_lay[1] >> second & may_lay[2] >> third & 1)) continue;
                best = weight > best ? weight : best;
                double sharp = (double)weight * weight * weight * bonus; /* it mostly takes the likeliest */
                bonus = 1;
                preference += sharp;
                if (possible[0] >> first & possible[1] >> second & possible[2] >> third & 1) right += sharp;
            }
        }
    }
    if (preference == 0) return (guess_chances){0, 0};
    return (guess_chances){best / total, true_chance * (float)(right / preference)};
}

/* Returns the end with the mover back on the start, as after a wrong guess. */
static sphinx_state sent_back(sphinx_state end) {
    end.at[end.seat] = 0;
    end.hands[end.seat] = 0;
    end.phase = SPHINX_PHASE_ROLL;
    return end;
}

/* ---- Rough values ---- */

/* Returns the chance to beat the opponents that follows from the turns that each seat needs. */
static float rough_race(float own_turns, const luck_outlook *opponents, int count) {
    float chance = 1;
    for (int i = 0; i < count; i++) {
        float lead = -opponents[i][LUCK_HINDERED] - own_turns - TEMPO;
        chance *= (0.5f + 0.5f * lead / (ROUGH_SCALE + (lead < 0 ? -lead : lead))) *
                  (1 - opponents[i][LUCK_IN_ONE] / 2);
    }
    return chance;
}

static int opponent_outlooks(luck_turn *turn, const sphinx_state *end, int swap, luck_outlook *outlooks) {
    int count = 0;
    for (int seat = 0; seat < end->players; seat++)
        if (seat != end->seat && end->at[seat] != SPHINX_NONE)
            outlooks[count++] = opponent_prospects(turn, end, seat, swap)->now;
    return count;
}

static float own_turns(const luck_turn *turn, const sphinx_state *end, int knowledge) {
    return -luck_outlook_of(turn->model, end->at[end->seat], end->hands[end->seat], knowledge)[LUCK_HINDERED];
}

/* A guess is too different from a walk to be valued roughly. */
static void gate_chances(luck_turn *turn, const sphinx_state *end, bool must_swap, int count,
                         float *chances) {
    float best = 0;
    int swaps[SPHINX_SWAPS + 1],
        swap_count = luck_candidate_swaps(turn, end, must_swap, LUCK_NO_SIGHT, 0, swaps);
    for (int i = 0; i < swap_count; i++) {
        float right = guess_chances_of(turn, end, LUCK_NO_SIGHT, swaps[i]).believed;
        best = right > best ? right : best;
    }
    for (int rough = 0; rough < count; rough++) chances[rough] = best;
    for (int sight = 1; sight < LUCK_SIGHTS && count > 1; sight++) {
        int rough = luck_rough_sight(sight);
        if (turn->rough_knowledge[rough] == SPHINX_NONE || turn->root.looked[end->seat] >> slot_of(sight) & 1)
            continue;
        float right = guess_chances_of(turn, end, sight, LUCK_NO_SWAP).believed;
        chances[rough] = right > chances[rough] ? right : chances[rough];
    }
}

void luck_rough_chances(luck_turn *turn, const sphinx_state *end, bool must_swap, int count, float *chances) {
    if (end->phase == SPHINX_PHASE_GUESS) {
        gate_chances(turn, end, must_swap, count, chances);
        return;
    }
    luck_outlook opponents[SPHINX_MAX_SEATS];
    int opponent_count = opponent_outlooks(turn, end, LUCK_NO_SWAP, opponents);
    for (int rough = 0; rough < count; rough++) {
        int knowledge = turn->rough_knowledge[rough];
        chances[rough] = 0;
        if (knowledge == SPHINX_NONE) continue;
        float fewest = must_swap ? 1e9f : own_turns(turn, end, knowledge);
        for (int swap = 0; swap < SPHINX_SWAPS && must_swap; swap++) {
            float turns = own_turns(turn, end, turn->model->solution->knowledge.after_swap[knowledge][swap]);
            fewest = turns < fewest ? turns : fewest;
        }
        chances[rough] = rough_race(fewest, opponents, opponent_count);
    }
}

int luck_candidate_swaps(luck_turn *turn, const sphinx_state *end, bool must_swap, int sight, float slack,
                         int *swaps) {
    bool at_gate = end->phase == SPHINX_PHASE_GUESS;
    int count = 0;
    if (!must_swap || at_gate) swaps[count++] = LUCK_NO_SWAP; /* the swap can wait until after a guess */
    if (!must_swap) return count;
    unsigned revealed = luck_revealed(end) | (sight == LUCK_NO_SIGHT ? 0 : 1u << slot_of(sight));
    unsigned slots = luck_distinct_slots(ALL_SLOTS, revealed);
    for (int swap = 0; swap < SPHINX_SWAPS; swap++)
        if (slots >> swap_guard(swap) & slots >> swap_edge(swap) & 1) swaps[count++] = swap;
    if (at_gate) return count;

    float rough[SPHINX_SWAPS], best = 0;
    for (int i = 0; i < count; i++) {
        luck_outlook opponents[SPHINX_MAX_SEATS];
        int opponent_count = opponent_outlooks(turn, end, swaps[i], opponents);
        rough[i] =
            rough_race(own_turns(turn, end, own_knowledge(turn, sight, swaps[i])), opponents, opponent_count);
        best = rough[i] > best ? rough[i] : best;
    }
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (best - rough[i] <= slack) swaps[kept++] = swaps[i];
    return kept;
}

/* ---- The network's values ---- */

float luck_believed_chance(luck_turn *turn, const sphinx_state *end, int sight, int swap) {
    if (end->phase == SPHINX_PHASE_GUESS) {
        float right = guess_chances_of(turn, end, sight, swap).believed;
        sphinx_state back = sent_back(*end);
        return right + (1 - right) * luck_believed_chance(turn, &back, WRONG_GUESS, swap);
    }
    const luck_knowledges *known = knowledges_of(turn, sight, swap);
    int mover = end->seat, square = end->at[mover], knowledge = known->seats[mover][0];
    luck_prospects prospects[SPHINX_MAX_SEATS], *own = &prospects[mover];
    for (int seat = 0; seat < end->players; seat++)
        if (seat != mover && end->at[seat] != SPHINX_NONE)
            prospects[seat] = *opponent_prospects(turn, end, seat, swap);
    *own = luck_prospects_of(turn->model, square, end->hands[mover], knowledge, knowledge);
    own->informed = (luck_outlook){0};
    for (int world = 0; world < turn->belief.world_count; world++)
        own->informed += turn->belief.weights[world] *
                         luck_outlook_of(turn->model, square, end->hands[mover], known->informed[world]);
    for (int seat = 0; seat < end->players; seat++) {
        prospects[seat].hunch = known->hunches[seat];
        prospects[seat].styles = turn->opinions[swap][seat].styles;
    }
    sphinx_state state = *end;
    memcpy(state.looked, known->looked, sizeof state.looked);
    return luck_mover_chance(turn->model, &state, prospects);
}

void luck_true_chances(luck_turn *turn, const sphinx_state *end, int sight, int swap, float *chances) {
    sphinx_state state = *end;
    look_and_swap(&state, sight, swap);
    if (end->phase != SPHINX_PHASE_GUESS) {
        luck_chances(turn->model, &state, turn->opinions[swap], chances);
        return;
    }
    /* What a wrong guess shows matters little to a pawn on the start, so any colours will do. */
    state = sent_back(state);
    for (int slot = 0; slot < SPHINX_GUARDS; slot++)
        state.sphinxes[slot] = (uint8_t)set_first(luck_possible_colours(&state, slot));
    state.looked[state.seat] |= GUARD_SLOTS;
    luck_chances(turn->model, &state, turn->opinions[swap], chances);
    float right = guess_chances_of(turn, end, sight, swap).truly;
    for (int seat = 0; seat < state.players; seat++) chances[seat] *= 1 - right;
    chances[state.seat] += right;
}
