/* Checks a close choice, by playing each candidate one round further.
 *
 * All candidates meet the same samples, so that luck cancels out. The samples correct the network's values
 * only as far as their number justifies. The network errs most near the end of a game, so most of them go
 * there.
 */
#include "lookahead.h"

#include <math.h>
#include <stdlib.h>

#include "exponential.h"

/* These were tuned on 900 positions with 128 samples each, for the gain in value for each sample played. */
enum { SAMPLES_PER_CHECK = 8 };
enum { LEAST_SAMPLES = 32 };            /* earlier in a game, where it would get fewer, it gains too little */
static const float CLOSE_ERRORS = 1.6f; /* a candidate is at most this many network errors behind the best */
static const float DROP_ERRORS = 1.3f;  /* it is dropped when it is this many standard errors behind */
/* A rare large difference may not have come up in the samples yet, so one of this size is assumed. */
static const double RARE = 0.25;

/* The close choices often differ only in a card, a look or a swap, and rollouts show that the network can be
 * 20 points wrong about another plan. So the last places go to the best choices that end on other squares, up
 * to this many errors behind. */
static const float FAR_ERRORS = 3;
enum { MOST_CLOSE = 5 };

static const float SAMPLE_MARGIN = 0.08f; /* the `margin` of the searches within a sample */
/* With each doubling of the samples, they are searched more widely, and a candidate has longer to catch up.
 */
static const float MARGIN_PER_DOUBLING = 0.06f, DROP_ERRORS_PER_DOUBLING = 0.2f;
/* The default number of samples may take this many times the limit of one search. Only unusual boards and
 * short clocks reach that. */
enum { WORK_PER_LIMIT = 8 };
static const float SAME_VALUE = 1e-6f; /* choices this close differ in nothing that matters */

static void add_candidate(master_lookahead *lookahead, search_choice choice) {
    const master_player *player = lookahead->player;
    master_search *search = player->search;
    const master_look *look = &search->outlooks.looks[choice.look];
    candidate *added = &lookahead->candidates[lookahead->count++];
    added->value = choice.value;
    added->slot = look->slot;
    for (int sighting = look->first_sighting; sighting < look->first_sighting + look->sighting_count;
         sighting++) {
        search_choice leaf =
            choice.look ? search_best_leaf(search, BY_NETWORK, choice.branch, sighting) : choice;
        int colour = choice.look ? search->outlooks.sightings[sighting].colour : 0;
        added->ends[colour] = *search_end(search, leaf.end);
        added->swaps[colour] = leaf.swap;
        added->leaves[colour] = (candidate_leaf){
            {name_of_end(search, leaf.end), name_of_outlook(search, &player->turn, leaf.outlook)},
            search->outlooks.sightings[sighting].chance,
            leaf.value,
            search_chance_of_guess(search, leaf.end, leaf.outlook),
            secrecy_place(&player->secrecy, search, &player->turn, leaf.end, leaf.outlook)};
    }
}

/* Returns where a choice leaves the seat's pawn; with a look, after the first of its colours. */
static int last_square(const master_search *search, search_choice choice) {
    if (choice.look)
        choice = search_best_leaf(search, BY_NETWORK, choice.branch,
                                  search->outlooks.looks[choice.look].first_sighting);
    return search_end(search, choice.end)->at[search->root.seat];
}

/* Writes the choices to try, with the best first, and returns how many there are. */
static int list_choices(master_search *search, float error, search_choice *choices) {
    /* Only one of several choices with the same value is tried, so more are ranked than will be kept. */
    search_choice ranked[4 * MOST_CANDIDATES];
    int count = 0, ranked_count = search_ranked(search, BY_NETWORK, true, ranked, 4 * MOST_CANDIDATES);
    float best = ranked[0].value;
    for (int i = 0; i < ranked_count && count < MOST_CLOSE && ranked[i].value > best - CLOSE_ERRORS * error;
         i++)
        if (i == 0 || ranked[i - 1].value - ranked[i].value > SAME_VALUE) choices[count++] = ranked[i];
    ranked_count = search_ranked(search, BY_NETWORK, false, ranked, 4 * MOST_CANDIDATES);
    for (int i = 0;
         i < ranked_count && count < MOST_CANDIDATES && ranked[i].value > best - FAR_ERRORS * error; i++) {
        bool is_listed = false;
        for (int j = 0; j < count; j++)
            is_listed |= last_square(search, choices[j]) == last_square(search, ranked[i]);
        if (!is_listed) choices[count++] = ranked[i];
    }
    return count;
}

/* Returns whether a lookahead is due, and if so leaves the whole turn in the search. */
static bool is_due(master_player *player, const sphinx_state *state) {
    player_enter_turn(player, state);
    sphinx_action legal[SPHINX_MAX_LEGAL];
    if (!player->settings.samples || player->is_reviewed ||
        sphinx_legal(&player->model->solution->board, state, legal) < 2)
        return false;
    player->is_reviewed = true;
    /* A plan from a forced action of this turn may hold, but its search is gone. */
    player->plan_length = player->plan_played = 0;
    if (!player_plan(player, state, true) || !player->plan_is_open) return false;
    /* In the last round the values are worked out exactly. */
    return player->search->opponent_count && state->round < state->rounds;
}

master_lookahead *master_lookahead_start(master_player *player, const sphinx_state *state) {
    if (!state) state = &player->followed;
    if (!is_due(player, state)) return NULL;
    float error = search_network_error(player->search);
    int most_samples =
        (int)((float)player->settings.samples * error / SEARCH_LATE_ERROR) / player->search->opponent_count;
    if (most_samples < LEAST_SAMPLES) return NULL;
    /* The samples are weighed against the network's own values, and not those of an earlier lookahead. */
    if (player->corrections.count || player->corrections.scale < 1)
        player_value_leaves(player, &player->turn);
    search_choice choices[MOST_CANDIDATES];
    int count = list_choices(player->search, error, choices);
    master_lookahead *lookahead = count > 1 && choices[0].value < 1 ? calloc(1, sizeof *lookahead) : NULL;
    if (!lookahead) return NULL;
    lookahead->player = player;
    lookahead->opponent_count = player->search->opponent_count;
    lookahead->promised = player->plan_chance;
    lookahead->network_error = error;
    lookahead->most_samples = most_samples;
    lookahead->work_left =
        (int64_t)player->settings.limit * WORK_PER_LIMIT * player->settings.samples / MASTER_DEFAULT_SAMPLES;
    float doublings =
        larger(portable_log((float)player->settings.samples / MASTER_DEFAULT_SAMPLES) / LN_2, 0);
    lookahead->margin = SAMPLE_MARGIN + MARGIN_PER_DOUBLING * doublings;
    lookahead->drop_errors = DROP_ERRORS + DROP_ERRORS_PER_DOUBLING * doublings;
    for (int i = 0; i < count; i++) add_candidate(lookahead, choices[i]);
    lookahead->root = player->search->root;
    player_believe(player, state, &lookahead->belief);
    return lookahead;
}

/* Returns a candidate's lead over the first, from the network and the samples, and writes its standard
 * error. The network's lead is a normal prior, which the samples update. */
static float estimate_lead(const master_lookahead *lookahead, const candidate *tried, float *error) {
    double count = tried->sample_count, by_network = tried->value - lookahead->candidates[0].value;
    double by_samples = tried->total / count;
    double noise = (tried->total_squares - count * by_samples * by_samples + RARE * RARE) / (count * count);
    double doubt = lookahead->network_error * lookahead->network_error, trust = doubt / (doubt + noise);
    *error = (float)sqrt(trust * noise);
    return (float)(by_network + trust * (by_samples - by_network));
}

static int best_candidate(const master_lookahead *lookahead, float *lead) {
    int best = 0;
    *lead = 0;
    for (int i = 1; lookahead->sample_count && i < lookahead->count; i++) {
        float error, its = estimate_lead(lookahead, &lookahead->candidates[i], &error);
        if (!lookahead->candidates[i].dropped && its > *lead) {
            best = i;
            *lead = its;
        }
    }
    return best;
}

/* Drops the candidates that are clearly behind. Returns whether the choice is still open. */
static bool drop_candidates(master_lookahead *lookahead) {
    float lead;
    int best = best_candidate(lookahead, &lead);
    bool open = false;
    for (int i = 1; i < lookahead->count; i++) {
        candidate *tried = &lookahead->candidates[i];
        float error, its = estimate_lead(lookahead, tried, &error);
        /* The first is the measure for the others, so it stays, but it too can be clearly behind. */
        bool is_clear = (i == best ? lead : lead - its) > lookahead->drop_errors * error;
        tried->dropped |= is_clear && i != best;
        open |= !tried->dropped && !is_clear;
    }
    return open;
}

bool master_lookahead_sample(master_lookahead *lookahead) {
    float values[MOST_CANDIDATES] = {0};
    if (!lookahead_play_sample(lookahead, values)) return false;
    lookahead->total += values[0];
    lookahead->total_squares += values[0] * values[0];
    for (int i = 0; i < lookahead->count; i++) {
        candidate *tried = &lookahead->candidates[i];
        if (tried->dropped) continue;
        tried->sample_count++;
        tried->total += values[i] - values[0];
        tried->total_squares += (values[i] - values[0]) * (values[i] - values[0]);
    }
    if (++lookahead->sample_count >= lookahead->most_samples || lookahead->work_left < 0) return false;
    return lookahead->sample_count % SAMPLES_PER_CHECK || drop_candidates(lookahead);
}

/* Returns the value of the best candidate, which has this lead over the first. */
static float estimate_value(const master_lookahead *lookahead, const candidate *best, float lead) {
    /* A look was valued as the mean of its outcomes, so after it the samples only rank the ways on. */
    if (lookahead->player->has_learnt) return lookahead->promised;
    double count = lookahead->sample_count, mean = lookahead->total / count;
    double noise = (lookahead->total_squares - count * mean * mean + RARE * RARE) / (count * count);
    double doubt = lookahead->network_error * lookahead->network_error;
    return (float)(best->value + doubt / (doubt + noise) * (mean + lead - best->value));
}

/* Corrects the leaves of a candidate that no better one shares, so that its value becomes `wanted`. */
static void correct_candidate(const candidate *tried, float wanted, master_corrections *corrections) {
    const float most_share = 0.95f; /* so that no sample makes an open game certain */
    float now = 0, room_up = 0, room_down = 0;
    bool is_free[SPHINX_COLOURS];
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
        const candidate_leaf *leaf = &tried->leaves[colour];
        int place = corrections_find(corrections, &leaf->name);
        now += leaf->chance * (place == SPHINX_NONE ? leaf->value : corrections->values[place]);
        if (!(is_free[colour] = leaf->chance > 0 && place == SPHINX_NONE)) continue;
        room_up += leaf->chance * (1 - leaf->value);
        room_down += leaf->chance * (leaf->value - leaf->certain);
    }
    float room = wanted > now ? room_up : room_down;
    float share = room > 0 ? smaller(fabsf(wanted - now) / room, most_share) : 0;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
        const candidate_leaf *leaf = &tried->leaves[colour];
        if (!is_free[colour]) continue;
        corrections->leaves[corrections->count] = leaf->name;
        corrections->values[corrections->count++] =
            leaf->value + share * ((wanted > now ? 1 : leaf->certain) - leaf->value);
    }
}

static float odds_of(float value) {
    const float least = 0.001f;
    return larger(value, least) / larger(1 - value, least);
}

static void write_corrections(const master_lookahead *lookahead, master_corrections *corrections) {
    float best_lead, error, behind[MOST_CANDIDATES], total_shift = 0;
    int best = best_candidate(lookahead, &best_lead);
    float value = estimate_value(lookahead, &lookahead->candidates[best], best_lead);
    for (int i = 0; i < lookahead->count; i++) {
        float lead = estimate_lead(lookahead, &lookahead->candidates[i], &error);
        behind[i] = i == best ? 0 : larger(best_lead - lead, SEARCH_TIE_BREAK);
        total_shift += value - behind[i] - lookahead->candidates[i].value;
    }
    corrections->count = 0;
    for (int done = 0; done < lookahead->count; done++) {
        int next = 0;
        for (int i = 1; i < lookahead->count; i++)
            if (behind[i] < behind[next]) next = i;
        correct_candidate(&lookahead->candidates[next], value - behind[next], corrections);
        behind[next] = INFINITY;
    }
    /* A leaf that was not tried moves as those that were did in the mean, but must not overtake them. */
    float first = lookahead->candidates[0].value;
    float shift = smaller(total_shift / (float)lookahead->count, value - first - SEARCH_TIE_BREAK);
    corrections->odds_factor = odds_of(first + shift) / odds_of(first);
}

void master_lookahead_finish(master_lookahead *lookahead) {
    master_player *player = lookahead->player;
    if (lookahead->sample_count) {
        write_corrections(lookahead, &player->corrections);
        player->plan_length = 0;
    }
    free(lookahead);
}

void player_look_ahead(master_player *player, const sphinx_state *state) {
    master_lookahead *lookahead = master_lookahead_start(player, state);
    if (!lookahead) return;
    while (master_lookahead_sample(lookahead)) continue;
    master_lookahead_finish(lookahead);
}
