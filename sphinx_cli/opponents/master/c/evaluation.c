/* Fills a search's tables of values. */
#include <math.h>

#include "endgame.h"
#include "exponential.h"
#include "search.h"

/* The network values about this many leaves in the time of one position of the engine's search. */
static const float VALUED_LEAVES_PER_POSITION = 0.25f;
/* The estimate from the solution is better at swaps than at moves, so a swap gets less of the margin. */
static const float SWAP_STRICTNESS = 2;
static const float UNSURE_GUESS = -1000; /* a gamble's lead, which must not raise the bar for other leaves */
static const float WIDEST_MARGIN = 4, NARROWEST_MARGIN = 0.01f; /* in turns, when the limit sets the margin */
static const float CERTAIN_BUT_FOR_ROUNDING = 0.999999f;
enum { FEW_LEAVES = 12 }; /* valuing so few takes no longer than choosing among them */
enum { LEAVES_PER_BATCH = 16 };

float search_chance_of_guess(master_search *search, int end, int outlook) {
    if (!search_at_gate(search, end)) return 0;
    const guard_belief *guards = outlook_guards(&search->outlooks, outlook);
    unsigned hand = search_end(search, end)->hands[search->root.seat];
    float best = 0;
    for (int i = 0; i < guards->set_count; i++) {
        int set = guards->sets[i];
        if (!(search->outlooks.tables->guard_set[set] & ~hand) && guards->best_order[set] > best)
            best = guards->best_order[set];
    }
    return best > CERTAIN_BUT_FOR_ROUNDING ? 1 : best;
}

float search_next_turn_chance(master_search *search, int end, int outlook, int seat) {
    const master_solution *solution = search->model->solution;
    sphinx_state state = *search_end(search, end);
    if (search_at_gate(search, end)) state.at[state.seat] = state.hands[state.seat] = 0;
    endgame_finishes finishes;
    endgame_find(&finishes, solution, &state, seat);
    if (seat == state.seat)
        return endgame_chance(&finishes, solution, search->outlooks.items[outlook].knowledge);
    const opponent_belief *belief = outlook_opponent(&search->outlooks, outlook, seat);
    float chance = 0;
    for (int i = 0; i < belief->count; i++)
        chance += belief->chances[i] * endgame_chance(&finishes, solution, belief->knowledges[i]);
    return chance;
}

/* Fills the row of an end at the gate, whose last value is that of a wrong guess. */
static void fill_guesses(master_search *search, int table, int end, float win) {
    float *row = search_row(search, table, end), wrong = row[search->outlooks.count - 1];
    for (int outlook = 0; outlook < search->outlooks.count - 1; outlook++) {
        float right = search_chance_of_guess(search, end, outlook);
        row[outlook] = right * win + (1 - right) * wrong;
    }
}

/* Only a guess can come before a swap that is owed. */
static void forbid_unswapped(const master_search *search, float *row) {
    if (!search->must_swap || !search->may_guess) return;
    for (int sighting = 0; sighting < search->outlooks.sighting_count; sighting++)
        row[search->outlooks.sightings[sighting].first_outlook] = SEARCH_NEVER;
}

static float own_channel(const master_search *search, int end, int outlook, int channel) {
    const sphinx_state *state = search_end(search, end);
    int knowledge = search->outlooks.items[outlook].knowledge, seat = state->seat;
    if (search_at_gate(search, end))
        return master_look_up(search->model->solution, 0, 0, knowledge).of[channel];
    return master_look_up(search->model->solution, state->at[seat], state->hands[seat], knowledge)
        .of[channel];
}

/* Writes `factor` times a channel for each outlook of an end that is not at the gate. */
static void look_up_row(const master_search *search, int end, int channel, float factor, float *row) {
    const master_solution *solution = search->model->solution;
    const sphinx_state *state = search_end(search, end);
    int square = state->at[state->seat], count = search->outlooks.count - 1;
    unsigned hand = state->hands[state->seat];
    for (int outlook = 0; outlook < count; outlook++)
        row[outlook] = factor * master_look_up_one(solution, square, hand,
                                                   search->outlooks.items[outlook].knowledge, channel);
}

void search_by_channel(master_search *search, int channel, float factor, float win) {
    int last = search->outlooks.count - 1;
    for (int end = 0; end < search->end_count; end++) {
        float *row = search_row(search, BY_TURNS, end);
        if (search_at_gate(search, end)) {
            row[last] = factor * own_channel(search, end, last, channel);
            fill_guesses(search, BY_TURNS, end, win);
        } else {
            look_up_row(search, end, channel, factor, row);
            forbid_unswapped(search, row);
        }
    }
}

/* ---- Choosing the leaves that are worth the network's time ---- */

static bool same_opponents(const master_search *search, const sphinx_state *one, const sphinx_state *other) {
    for (int i = 0; i < search->opponent_count; i++) {
        int seat = search->opponents[i];
        if (one->at[seat] != other->at[seat] || one->hands[seat] != other->hands[seat]) return false;
    }
    return true;
}

void search_estimate_leads(master_search *search) {
    int count = search->outlooks.count - 1;
    /* Most ends leave the opponents as they were, so their turns are kept apart from the others'. */
    float unchanged[MOST_OUTLOOKS], changed[MOST_OUTLOOKS];
    const sphinx_state *unchanged_for = NULL, *changed_for = NULL;
    for (int end = 0; end < search->end_count; end++) {
        const sphinx_state *state = search_end(search, end);
        bool is_changed = !same_opponents(search, state, &search->root);
        const sphinx_state **known_for = is_changed ? &changed_for : &unchanged_for;
        float *turns = is_changed ? changed : unchanged, *row = search_row(search, BY_NETWORK, end);
        if (!*known_for || (is_changed && !same_opponents(search, state, changed_for))) {
            *known_for = state;
            for (int outlook = 0; outlook < count; outlook++) {
                float total = 0;
                for (int i = 0; i < search->opponent_count; i++) {
                    int seat = search->opponents[i];
                    total += search_expect(search, outlook, seat, state->at[seat], state->hands[seat])
                                 .of[MASTER_HINDERED];
                }
                turns[outlook] = search->opponent_count ? total / (float)search->opponent_count : 0;
            }
        }
        if (search_at_gate(search, end)) {
            for (int outlook = 0; outlook < count; outlook++)
                row[outlook] =
                    search_chance_of_guess(search, end, outlook) == 1 ? turns[outlook] + 1 : UNSURE_GUESS;
        } else {
            look_up_row(search, end, MASTER_HINDERED, -1, row);
            for (int outlook = 0; outlook < count; outlook++) row[outlook] += turns[outlook];
            forbid_unswapped(search, row);
        }
    }
}

/* A guess may be worth more than its lead says, so a branch that can end at the gate is never skipped. */
static bool is_always_kept(const master_search *search, int branch) {
    for (int i = 0; i < search->branches[branch].count; i++) {
        int end = search->branches[branch].ends[i];
        if (end == search->kept_end || (search->may_guess && search_at_gate(search, end))) return true;
    }
    return false;
}

static void lower_bars(master_search *search, int look, int branch, float margin) {
    int width = search->outlooks.sighting_count, first = search->outlooks.looks[look].first_sighting;
    for (int sighting = first; sighting < first + search->outlooks.looks[look].sighting_count; sighting++) {
        float bar = search->branch_best[branch * width + sighting] - margin;
        for (int i = 0; i < search->branches[branch].count; i++) {
            float *lowest = &search->bars[search->branches[branch].ends[i] * width + sighting];
            *lowest = bar < *lowest ? bar : *lowest;
        }
    }
}

/* Keeps the looks whose lead is within the margin of the best, and in each of them the leaves that are. */
static void set_bars(master_search *search, float best, float margin) {
    int width = search->outlooks.sighting_count;
    for (int end = 0; end < search->end_count; end++)
        for (int i = 0; i < width; i++)
            search->bars[end * width + i] = end == search->kept_end ? -SEARCH_NO_BAR : SEARCH_NO_BAR;
    for (int branch = 0; branch < search->branch_count; branch++) {
        bool always = is_always_kept(search, branch);
        for (int look = branch ? 1 : 0; look < (branch ? search->outlooks.look_count : 1); look++) {
            float behind = best - search_look_value(search, look, branch);
            if (always || behind <= margin)
                lower_bars(search, look, branch, always ? margin : margin - behind / 2);
        }
    }
}

/* Returns whether a leaf is kept, while its place in BY_NETWORK still holds its lead. */
static inline bool is_kept(const master_search *search, int end, int sighting, float lead) {
    int place = end * search->outlooks.sighting_count + sighting;
    float best = search->end_best[place];
    return lead != SEARCH_NEVER && best - SWAP_STRICTNESS * (best - lead) >= search->bars[place];
}

static int count_kept(const master_search *search) {
    int kept = 0;
    for (int end = 0; end < search->end_count; end++)
        for (int outlook = 0; outlook < search->outlooks.count - 1; outlook++)
            kept += is_kept(search, end, search->outlooks.items[outlook].sighting,
                            search_row(search, BY_NETWORK, end)[outlook]);
    return kept;
}

/* Returns the fewest turns that any seat needs at the root, by MASTER_HINDERED. */
static float leader_turns(master_search *search) {
    const sphinx_state *root = &search->root;
    int square = root->at[root->seat] < search->model->solution->board.gate ? root->at[root->seat] : 0;
    float turns = master_look_up_one(search->model->solution, square, root->hands[root->seat],
                                     search->outlooks.items[0].knowledge, MASTER_HINDERED);
    for (int i = 0; i < search->opponent_count; i++) {
        int seat = search->opponents[i];
        turns = smaller(
            turns, search_expect(search, 0, seat, root->at[seat], root->hands[seat]).of[MASTER_HINDERED]);
    }
    return turns;
}

float search_network_error(master_search *search) {
    const float late_turns = 3.25f; /* the error halves with each turn that the leader needs beyond these */
    return SEARCH_LATE_ERROR * portable_exp(smaller(late_turns - leader_turns(search), 0) * LN_2);
}

float search_lateness(master_search *search) {
    float turns = leader_turns(search);
    const float early_turns = 4;
    return turns >= early_turns ? 1 : portable_exp((early_turns - turns) * LN_2);
}

/* Keeps every leaf that the turn can reach: some ends come only after a look, and some never do. */
static void keep_reachable(master_search *search) {
    int width = search->outlooks.sighting_count;
    for (int i = 0; i < search->end_count * width; i++) search->bars[i] = SEARCH_NO_BAR;
    for (int branch = 0; branch < search->branch_count; branch++) {
        for (int i = 0; i < search->branches[branch].count; i++) {
            float *bars = search->bars + search->branches[branch].ends[i] * width;
            if (branch == 0)
                bars[0] = -SEARCH_NO_BAR;
            else if (bars[width - 1] == SEARCH_NO_BAR)
                for (int sighting = 1; sighting < width; sighting++) bars[sighting] = -SEARCH_NO_BAR;
        }
    }
}

/* Sets the bars, with a smaller margin if the search's limit demands it. Returns false if it needs no leads.
 */
static bool choose_leaves(master_search *search, float margin) {
    int leaves = search->end_count * search->outlooks.count;
    int most = (int)((float)search->limit * VALUED_LEAVES_PER_POSITION) /
               (search->opponent_count ? search->opponent_count : 1);
    if (leaves <= most && (margin == 0 || leaves <= FEW_LEAVES)) {
        keep_reachable(search);
        return false;
    }
    margin = margin == 0 ? WIDEST_MARGIN : margin * search_lateness(search);
    search_estimate_leads(search);
    float best = search_best(search, BY_NETWORK).value;
    set_bars(search, best, margin);
    while (leaves > most && margin > NARROWEST_MARGIN && count_kept(search) > most)
        set_bars(search, best, margin /= 2);
    return true;
}

/* ---- Valuing them ---- */

typedef struct {
    master_search *search;
    float haste;
    bool nears_limit;
    int last_table, feature_count;
    int count;
    int ends[LEAVES_PER_BATCH], outlooks[LEAVES_PER_BATCH];
    master_input inputs[LEAVES_PER_BATCH * (SPHINX_MAX_SEATS - 1)];
} leaf_batch;

/* The log-odds of beating an opponent, from the lead in turns alone. It suits any length of race. */
static float log_odds_by_lead(const master_features *features) {
    /* The opponent plays next, which is worth a little over half a turn. The variance of a race grows with
     * its length, and the scale makes the chances come true on the classic board. */
    const float next_to_play = 0.6f, scale = 2.2f;
    float own = features->own_prospects[MASTER_HINDERED], its = features->its_prospects[MASTER_HINDERED];
    return scale * (its - own - next_to_play) / sqrtf(its + own);
}

void search_log_odds(const master_network *network, master_input *inputs, int count, float *log_odds) {
    if (network)
        master_network_run_fast(network, inputs, count, log_odds);
    else
        for (int i = 0; i < count; i++) log_odds[i] = log_odds_by_lead(features_of(&inputs[i]));
}

static float points_before_limit(master_search *search, int end, int outlook, master_input *inputs,
                                 float chance) {
    master_prospects prospects[SPHINX_MAX_SEATS];
    for (int i = 0; i < search->opponent_count; i++)
        memcpy(&prospects[i], features_of(&inputs[i])->its_prospects, sizeof *prospects);
    memcpy(&prospects[search->opponent_count], features_of(inputs)->own_prospects, sizeof *prospects);
    /* In the last round nothing else counts, so the steals are worked out too. */
    for (int i = 0; search->root.round == search->root.rounds && i < search->opponent_count; i++)
        prospects[i].of[MASTER_IN_ONE] =
            MASTER_CERTAIN * search_next_turn_chance(search, end, outlook, search->opponents[i]);
    return search_points_before_limit(search, prospects, chance);
}

static void value_batch(leaf_batch *batch) {
    master_search *search = batch->search;
    int opponents = search->opponent_count, input_count = batch->count * opponents;
    for (int table = BY_NETWORK; table <= batch->last_table; table++) {
        const master_network *network = table == BY_NETWORK ? search->model->network : NULL;
        float log_odds[LEAVES_PER_BATCH * (SPHINX_MAX_SEATS - 1)];
        search_log_odds(network, batch->inputs, input_count, log_odds);
        for (int leaf = 0; leaf < batch->count; leaf++) {
            /* The odds of losing to each opponent add up. */
            float odds_against = 0;
            for (int i = leaf * opponents; i < (leaf + 1) * opponents; i++)
                odds_against += portable_exp(-log_odds[i]);
            int end = batch->ends[leaf], outlook = batch->outlooks[leaf];
            float value = 1 / (1 + odds_against), turns = own_channel(search, end, outlook, MASTER_TURNS);
            if (batch->nears_limit)
                value = points_before_limit(search, end, outlook, &batch->inputs[leaf * opponents], value);
            search_row(search, table, end)[outlook] = value - batch->haste * turns;
        }
    }
    batch->count = 0;
}

static void add_leaf(leaf_batch *batch, int end, int outlook) {
    int opponents = batch->search->opponent_count;
    for (int i = 0; i < opponents; i++)
        search_describe(batch->search, end, outlook, i, batch->feature_count,
                        &batch->inputs[batch->count * opponents + i]);
    batch->ends[batch->count] = end;
    batch->outlooks[batch->count++] = outlook;
    if (batch->count == LEAVES_PER_BATCH) value_batch(batch);
}

static void value_leaves(master_search *search, float haste, bool by_lead, bool skips) {
    const master_outlooks *outlooks = &search->outlooks;
    leaf_batch batch;
    batch.search = search;
    /* After the seat's last turn there is nothing to hurry for. */
    batch.haste = search->root.round < search->root.rounds ? haste : 0;
    batch.nears_limit = search_nears_round_limit(search);
    batch.count = 0;
    batch.last_table = by_lead ? BY_LEAD : BY_NETWORK;
    batch.feature_count = search->model->network ? master_network_features(search->model->network) : 0;
    for (int end = 0; end < search->end_count; end++) {
        if (search_at_gate(search, end)) {
            add_leaf(&batch, end, outlooks->count - 1);
            continue;
        }
        float *row = search_row(search, BY_NETWORK, end),
              *lead_row = search_row(search, batch.last_table, end);
        for (int outlook = 0; outlook < outlooks->count - 1; outlook++) {
            const master_outlook *leaf = &outlooks->items[outlook];
            bool is_allowed = (leaf->swap != SPHINX_NONE || !search->must_swap) &&
                              search->bars[end * outlooks->sighting_count + leaf->sighting] != SEARCH_NO_BAR;
            if (skips ? is_kept(search, end, leaf->sighting, row[outlook]) : is_allowed)
                add_leaf(&batch, end, outlook);
            else
                row[outlook] = lead_row[outlook] = SEARCH_NEVER;
        }
    }
    value_batch(&batch);
    for (int end = 0; search->may_guess && end < search->end_count; end++)
        for (int table = BY_NETWORK; search_at_gate(search, end) && table <= batch.last_table; table++)
            fill_guesses(search, table, end, 1);
}

void search_by_network(master_search *search, float margin, float haste, bool by_lead) {
    value_leaves(search, haste, by_lead, choose_leaves(search, margin));
}

void search_value_kept_leaves(master_search *search, float haste) {
    value_leaves(search, haste, false, true);
}
