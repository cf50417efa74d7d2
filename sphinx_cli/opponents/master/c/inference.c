#include "inference.h"

#include <math.h>

/* The likelihood that an opponent lays out another colour than the one that it saw under that guard. */
static const float MISREMEMBERS = 0.05f;
/* This keeps every arrangement possible, however long an opponent has played as if it were not. */
static const float LEAST_ODDS = 1e-7f;
/* A belief that differs from the last by less than this, in the sum of its chances, is not searched again. */
static const float LEAST_DISTANCE = 0.05f;
/* The leaves that all the searches of one turn may have together, for each position of the limit. */
enum { INFERENCE_LEAVES_PER_POSITION = 6, MOST_HYPOTHESES = 128 };

void evidence_init(master_evidence *evidence, int inference) {
    for (int style = 0; style < STYLES; style++) {
        float odds = style_is_used(style, inference) ? STYLE[style].prior : 0;
        for (int arrangement = 0; arrangement < SPHINX_ARRANGEMENTS; arrangement++)
            evidence->odds[arrangement][style] = odds;
    }
}

void evidence_swap(master_evidence *evidence, const master_knowledge *tables, int swap) {
    for (int arrangement = 0; arrangement < SPHINX_ARRANGEMENTS; arrangement++) {
        int other = tables->swapped[swap][arrangement];
        if (other < arrangement) continue;
        float kept[STYLES];
        memcpy(kept, evidence->odds[arrangement], sizeof kept);
        memcpy(evidence->odds[arrangement], evidence->odds[other], sizeof kept);
        memcpy(evidence->odds[other], kept, sizeof kept);
    }
}

void evidence_weigh_guess(master_evidence *evidence, const master_knowledge *tables, sphinx_action guess,
                          unsigned looked) {
    uint8_t laid[SPHINX_GUARDS];
    guess_colours(guess - SPHINX_GUESS, laid);
    for (int arrangement = 0; arrangement < SPHINX_ARRANGEMENTS; arrangement++) {
        float odds = 1;
        for (int slot = 0; slot < SPHINX_GUARDS; slot++)
            if (looked >> slot & 1 && tables->colours[arrangement][slot] != laid[slot]) odds *= MISREMEMBERS;
        float *blind = &evidence->odds[arrangement][0];
        for (int style = 0; style < STYLES; style++) evidence->odds[arrangement][style] *= odds;
        *blind = larger(*blind, LEAST_ODDS);
    }
}

float evidence_total(const master_evidence *evidence, int arrangement) {
    float total = 0;
    for (int style = 0; style < STYLES; style++) total += evidence->odds[arrangement][style];
    return total;
}

float evidence_odds(const master_evidence *evidence, style_set styles, int arrangement) {
    float total = 0;
    for (int style = 0; styles; style++, styles >>= 1)
        if (styles & 1) total += evidence->odds[arrangement][style];
    return total;
}

master_style evidence_draw_style(const master_evidence *evidence, int arrangement, double random) {
    double left = random * evidence_total(evidence, arrangement);
    int style = STYLES - 1;
    while (style > 0 && (left -= evidence->odds[arrangement][style]) >= 0) style--;
    return STYLE[style];
}

static const float CARELESS_EPSILON = 0.03f;

static int kind_of_style(int style) {
    if (STYLE[style].table == BLIND) return STYLE_BLIND;
    bool is_careless = STYLE[style].epsilon >= CARELESS_EPSILON;
    if (STYLE[style].table == BY_TURNS) return is_careless ? STYLE_CARELESS_RACER : STYLE_RACER;
    return is_careless ? STYLE_CARELESS_MASTER : STYLE_MASTER;
}

void evidence_style_shares(const master_evidence *evidence, const master_belief *possible, float *shares) {
    float odds[STYLES] = {0}, total = 0;
    for (int i = 0; i < possible->count; i++)
        for (int style = 0; style < STYLES; style++)
            odds[style] += evidence->odds[possible->arrangements[i]][style];
    for (int style = 0; style < STYLES; style++) total += odds[style];
    memset(shares, 0, STYLE_KINDS * sizeof *shares);
    for (int style = 0; style < STYLES; style++) shares[kind_of_style(style)] += odds[style] / total;
}

float evidence_of_inferring(const master_evidence *evidence, const master_belief *possible) {
    float inferring = 0, total = 0;
    for (int i = 0; i < possible->count; i++) {
        for (int style = 0; style < STYLES; style++) {
            float odds = evidence->odds[possible->arrangements[i]][style];
            total += odds;
            if (STYLE[style].inference != MASTER_INFER_NOTHING) inferring += odds;
        }
    }
    return total > 0 ? inferring / total : 0;
}

void evidence_apply(const master_evidence *evidence, master_belief *belief) {
    for (int i = 0; i < belief->count; i++)
        belief->chances[i] *= evidence_total(evidence, belief->arrangements[i]);
    belief_normalise(belief);
}

/* ---- The chance of the turn that was seen, under one hypothesis about what the opponent knew ---- */

/* The turn that was seen, in the terms of a search. */
typedef struct {
    int end;
    int look;
    int swap; /* its index in the look's swaps */
} seen_choice;

static bool branch_has(const sphinx_branch *branch, int end) {
    int i = 0;
    while (i < branch->count && branch->ends[i] < end) i++;
    return i < branch->count && branch->ends[i] == end;
}

/* Writes the likelihood of the choice under a policy, by the colour that its look shows (or in place 0). */
static void likelihood_of_choice(const style_policy *policy, seen_choice choice, float *chances) {
    const master_search *search = policy->search;
    const master_outlooks *outlooks = &search->outlooks;
    const float *row = search_row(search, policy->table, choice.end);
    float best = policy->best, total = policy_odds_of_leaves(policy, 0, 0, best);
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) chances[colour] = 0;
    if (!choice.look) chances[0] = policy_odds(policy, row[choice.swap], best);
    for (int branch = 1; branch < search->branch_count; branch++) {
        for (int look = 1; look < outlooks->look_count; look++) {
            float odds = policy_odds(policy, search_look_value(search, look, branch), best);
            total += odds;
            if (look != choice.look || odds == 0 || !branch_has(&search->branches[branch], choice.end))
                continue;
            int first = outlooks->looks[look].first_sighting;
            for (int sighting = first; sighting < first + outlooks->looks[look].sighting_count; sighting++) {
                const master_sighting *seen = &outlooks->sightings[sighting];
                float best_after = search->branch_best[branch * outlooks->sighting_count + sighting];
                float chosen = policy_odds(policy, row[seen->first_outlook + choice.swap], best_after);
                if (chosen > 0)
                    chances[seen->colour] +=
                        odds * chosen / policy_odds_of_leaves(policy, branch, sighting, best_after);
            }
        }
    }
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) chances[colour] /= total;
}

typedef struct {
    int key;
    float chances[STYLES][SPHINX_COLOURS];
} hypothesis;

/* What is the same for every hypothesis about one turn. */
typedef struct {
    master_search *search;
    const master_settings *settings;
    const seen_turn *turn;
    const master_evidence *given_away;
    int end;
    int64_t leaves_left;
} turn_inquiry;

/* Writes the belief at the start of the turn of an opponent who had seen these colours, and infers so. */
static void believe_as_opponent(const turn_inquiry *inquiry, const uint8_t *colours, int inference,
                                master_belief *belief) {
    const master_knowledge *tables = inquiry->search->outlooks.tables;
    const seen_turn *turn = inquiry->turn;
    belief_from_looks(belief, tables, colours, turn->start.looked[turn->start.seat], NULL);
    if (inference == MASTER_INFER_NOTHING || !inquiry->given_away) return;
    style_set styles = styles_used(inference);
    for (int i = 0; i < belief->count; i++) {
        int arrangement = after_swap(tables, belief->arrangements[i], turn->swap);
        belief->chances[i] = evidence_odds(inquiry->given_away, styles, arrangement);
    }
    belief_normalise(belief);
}

static bool are_alike(const master_belief *one, const master_belief *other) {
    float distance = 0;
    for (int i = 0; i < one->count; i++) distance += fabsf(one->chances[i] - other->chances[i]);
    return distance < LEAST_DISTANCE;
}

/* Fills the search's tables for a belief, and finds the choice in them. Returns false if it is too large. */
static bool search_as_opponent(turn_inquiry *inquiry, const master_belief *belief, seen_choice *choice) {
    master_search *search = inquiry->search;
    const seen_turn *turn = inquiry->turn;
    /* The choice of a slot says little, so the other slots are not searched. */
    unsigned distinct = turn->slot == SPHINX_NONE ? 0 : 1u << turn->slot,
             look_slots = distinct ? distinct : MASTER_ALL_SIX;
    if (turn->swap != SPHINX_NONE) distinct |= 1u << swap_guard(turn->swap) | 1u << swap_edge(turn->swap);
    if (inquiry->leaves_left < 0 || !search_believe(search, belief, look_slots, distinct)) return false;
    inquiry->leaves_left -= search->end_count * search->outlooks.count;
    *choice = (seen_choice){.end = inquiry->end};
    while (search->outlooks.looks[choice->look].slot != turn->slot) choice->look++;
    while (search->outlooks.looks[choice->look].swaps[choice->swap] != turn->swap) choice->swap++;
    styles_search(search, inquiry->settings);
    return true;
}

/* Works out each style's chance of the turn, if it had seen these colours. Returns false if it is too large.
 */
static bool test_hypothesis(turn_inquiry *inquiry, const uint8_t *colours, hypothesis *result) {
    master_search *search = inquiry->search;
    master_belief belief, searched;
    seen_choice choice = {0};
    int inference = SPHINX_NONE, table = BLIND;
    float best = 0, lookahead_temperature = 0;
    memset(result->chances, 0, sizeof result->chances);
    for (int style = 0; style < STYLES; style++) {
        if (!style_is_used(style, inquiry->settings->inference)) continue;
        if (STYLE[style].inference != inference) {
            believe_as_opponent(inquiry, colours, inference = STYLE[style].inference, &belief);
            if (style == 0 || !are_alike(&belief, &searched)) {
                if (!search_as_opponent(inquiry, &belief, &choice)) return false;
                if (style == 0)
                    lookahead_temperature = styles_lookahead_temperature(search, inquiry->settings);
                searched = belief;
                table = BLIND;
            }
        }
        float *chances = result->chances[style], epsilon = STYLE[style].epsilon;
        if (STYLE[style].table != table) best = search_best(search, table = STYLE[style].table).value;
        style_policy policy = style_policy_of(search, style, best, lookahead_temperature);
        if (table != BLIND) likelihood_of_choice(&policy, choice, chances);
        float blindly = blind_chance(search, choice.look);
        for (int colour = 0; colour < SPHINX_COLOURS; colour++)
            chances[colour] = chances[colour] * (1 - epsilon) + blindly * epsilon;
    }
    return true;
}

/* Returns the end that was reached, or SPHINX_NONE if the search would never play so. */
static int find_end(const master_search *search, const seen_turn *turn) {
    for (int end = 0; end < search->end_count; end++) {
        const sphinx_state *state = search_end(search, end);
        if (memcmp(state->at, turn->end.at, sizeof state->at) ||
            memcmp(state->hands, turn->end.hands, sizeof state->hands))
            continue;
        if (turn->slot == SPHINX_NONE) return branch_has(&search->branches[0], end) ? end : SPHINX_NONE;
        return search->branch_count > 1 ? end : SPHINX_NONE;
    }
    return SPHINX_NONE;
}

/* Arrangements with the same key make the turn equally likely, apart from the colour that its look shows. */
static int key_of(const master_knowledge *tables, const seen_turn *turn, int arrangement) {
    unsigned looked = with_deduction(turn->start.looked[turn->start.seat]);
    int key = tables->of_looks[looked][arrangement];
    if (turn->swap == SPHINX_NONE) return key;
    int swapped = tables->swapped[turn->swap][arrangement];
    return key * MASTER_KNOWLEDGES + tables->of_looks[swapped_slots(looked, turn->swap)][swapped];
}

/* Returns whether the observer knows less than the opponent's looks have shown it. */
static bool has_secrets(const master_knowledge *tables, const seen_turn *turn,
                        const master_belief *possible) {
    unsigned looked =
        turn->start.looked[turn->start.seat] | (turn->slot == SPHINX_NONE ? 0 : 1u << turn->slot);
    const uint8_t *first = tables->colours[possible->arrangements[0]];
    for (int i = 1; i < possible->count; i++)
        for (unsigned slots = looked; slots; slots &= slots - 1)
            if (tables->colours[possible->arrangements[i]][set_first(slots)] != first[set_first(slots)])
                return true;
    return false;
}

/* Returns the summed odds of the styles that infer from networks, but for the secretive one. */
static float odds_of_frank_readers(float *const *rows, int count) {
    float total = 0;
    for (int style = 0; style < STYLES; style++)
        if (STYLE[style].inference == MASTER_INFER_FROM_NETWORKS && style != SECRETIVE_STYLE)
            for (int i = 0; i < count; i++) total += rows[i][style];
    return total;
}

void evidence_weigh_turn(master_evidence *evidence, master_search *search, const master_model *model,
                         const master_settings *settings, const seen_turn *turn,
                         const master_belief *possible, const master_evidence *given_away) {
    const master_knowledge *tables = search->outlooks.tables = &model->solution->knowledge;
    if (!has_secrets(tables, turn, possible) || !search_moves(search, model, &turn->start, settings->limit))
        return;
    int end = find_end(search, turn), opponents = search->opponent_count;
    if (end == SPHINX_NONE || !opponents) return;
    search->kept_end = end;
    /* With more seats, a leaf takes longer, and there are more turns to weigh before the next answer. */
    int64_t leaves = (int64_t)settings->limit * INFERENCE_LEAVES_PER_POSITION / (opponents * opponents);
    turn_inquiry inquiry = {search, settings, turn, given_away, end, leaves};

    hypothesis hypotheses[MOST_HYPOTHESES];
    uint8_t hypothesis_of[SPHINX_ARRANGEMENTS];
    int count = 0;
    for (int i = 0; i < possible->count; i++) {
        int key = key_of(tables, turn, possible->arrangements[i]), number = 0;
        while (number < count && hypotheses[number].key != key) number++;
        hypothesis_of[i] = (uint8_t)number;
        if (number < count) continue;
        if (count == MOST_HYPOTHESES) return;
        hypotheses[count++].key = key;
        if (!test_hypothesis(&inquiry, tables->colours[possible->arrangements[i]], &hypotheses[number]))
            return;
    }

    float *rows[SPHINX_ARRANGEMENTS], largest = 0;
    for (int i = 0; i < possible->count; i++)
        rows[i] = evidence->odds[after_swap(tables, possible->arrangements[i], turn->swap)];
    bool keeps_secrets = turn->start.players == 2 && style_is_used(SECRETIVE_STYLE, settings->inference);
    float frank_before = odds_of_frank_readers(rows, possible->count);
    for (int i = 0; i < possible->count; i++) {
        int colour = turn->slot == SPHINX_NONE ? 0 : tables->colours[possible->arrangements[i]][turn->slot];
        for (int style = 0; style < STYLES; style++)
            if (!keeps_secrets || style != SECRETIVE_STYLE)
                rows[i][style] *= hypotheses[hypothesis_of[i]].chances[style][colour];
    }
    /* The secretive style plays this turn as often as the frank ones do in the mean, whatever it has seen. */
    float pooled = keeps_secrets ? odds_of_frank_readers(rows, possible->count) / frank_before : 1;
    for (int i = 0; i < possible->count; i++) {
        rows[i][SECRETIVE_STYLE] *= pooled;
        for (int style = 0; style < STYLES; style++) largest = larger(largest, rows[i][style]);
    }
    for (int i = 0; i < possible->count; i++) {
        for (int style = 0; style < STYLES; style++) {
            float odds = rows[i][style] / largest;
            rows[i][style] = odds > LEAST_ODDS ? odds : LEAST_ODDS;
        }
    }
}
