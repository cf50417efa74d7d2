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

enum { SAMPLES_PER_CHECK = 8, LEAST_SAMPLES = 24 };
/* The default number of samples may take this many times the limit of one search. Only unusual boards and
 * short clocks reach that. */
enum { WORK_PER_LIMIT = 6 };
static const float CLOSE_ERRORS = 2; /* a candidate is at most this many such errors behind the best */

static void add_candidate(master_lookahead *lookahead, search_choice choice) {
    master_search *search = lookahead->player->search;
    const master_look *look = &search->outlooks.looks[choice.look];
    candidate *added = &lookahead->candidates[lookahead->count++];
    added->value = choice.value;
    added->slot = look->slot;
    added->length = search_path(search, choice, added->path);
    for (int sighting = look->first_sighting; sighting < look->first_sighting + look->sighting_count;
         sighting++) {
        search_choice leaf =
            choice.look ? search_best_leaf(search, BY_NETWORK, choice.branch, sighting) : choice;
        int colour = choice.look ? search->outlooks.sightings[sighting].colour : 0;
        added->ends[colour] = *search_end(search, leaf.end);
        added->swaps[colour] = leaf.swap;
    }
}

master_lookahead *master_lookahead_start(master_player *player, const sphinx_state *state) {
    if (!player->settings.samples || !player_plan(player, state, true) || !player->plan_is_open) return NULL;
    if (!player->search->opponent_count) return NULL;
    float error = search_network_error(player->search);
    int most_samples =
        (int)((float)player->settings.samples * error / SEARCH_LATE_ERROR) / player->search->opponent_count;
    if (most_samples < LEAST_SAMPLES) return NULL;
    /* Choices of equal value differ in nothing that matters, so more are ranked than will be kept. */
    search_choice choices[4 * MOST_CANDIDATES];
    int count = search_ranked(player->search, BY_NETWORK, true, NULL, choices, 4 * MOST_CANDIDATES);
    master_lookahead *lookahead = choices[0].value < 1 ? calloc(1, sizeof *lookahead) : NULL;
    if (!lookahead) return NULL;
    lookahead->player = player;
    lookahead->network_error = error;
    lookahead->most_samples = most_samples;
    lookahead->work_left =
        (int64_t)player->settings.limit * WORK_PER_LIMIT * player->settings.samples / MASTER_DEFAULT_SAMPLES;
    /* With more samples, each is searched more widely, and a candidate gets more time to catch up. */
    float doublings = fmaxf(portable_log((float)player->settings.samples / MASTER_DEFAULT_SAMPLES) / LN_2, 0);
    lookahead->margin = 0.08f + 0.06f * doublings;
    lookahead->drop_errors = 1.3f + 0.2f * doublings;
    float least = choices[0].value - CLOSE_ERRORS * error;
    for (int i = 0; i < count && lookahead->count < MOST_CANDIDATES && choices[i].value > least; i++)
        if (i == 0 || choices[i - 1].value - choices[i].value > 1e-6f) add_candidate(lookahead, choices[i]);
    if (lookahead->count < 2) {
        free(lookahead);
        return NULL;
    }
    lookahead->root = player->search->root;
    player_believe(player, state, &lookahead->belief);
    lookahead->earlier_model = (master_model){player->model->solution, player->model->earlier, NULL};
    return lookahead;
}

/* Returns a candidate's lead over the first, from the network and the samples, and writes its error. */
static float estimate_lead(const master_lookahead *lookahead, const candidate *tried, float *error) {
    double count = lookahead->sample_count, by_network = tried->value - lookahead->candidates[0].value;
    double by_samples = tried->total / count;
    /* A rare large difference may not have come up yet, so one is assumed. */
    const double rare = 0.15;
    double noise = (tried->total_squares - count * by_samples * by_samples + rare * rare) / (count * count);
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
    for (int i = 0; i < lookahead->count; i++) {
        if (lookahead->candidates[i].dropped) continue;
        values[i] = lookahead_play_sample(lookahead, &lookahead->candidates[i]);
        if (isnan(values[i])) return false;
    }
    for (int i = 1; i < lookahead->count; i++) {
        lookahead->candidates[i].total += values[i] - values[0];
        lookahead->candidates[i].total_squares += (values[i] - values[0]) * (values[i] - values[0]);
    }
    if (++lookahead->sample_count >= lookahead->most_samples || lookahead->work_left < 0) return false;
    return lookahead->sample_count % SAMPLES_PER_CHECK || drop_candidates(lookahead);
}

/* The best choice keeps the value of the network's best, as that is the chance that comes true. */
static void write_corrections(const master_lookahead *lookahead, float best_lead,
                              search_corrections *corrections) {
    *corrections = (search_corrections){.count = lookahead->sample_count ? lookahead->count : 0,
                                        .other_change = -best_lead};
    for (int i = 0; i < corrections->count; i++) {
        const candidate *tried = &lookahead->candidates[i];
        float error, behind = fmaxf(best_lead - estimate_lead(lookahead, tried, &error), 0);
        corrections->values[i] = tried->value;
        corrections->changes[i] = lookahead->candidates[0].value - behind - tried->value;
    }
}

void master_lookahead_finish(master_lookahead *lookahead) {
    float lead;
    const candidate *best = &lookahead->candidates[best_candidate(lookahead, &lead)];
    write_corrections(lookahead, lead, &lookahead->player->corrections);
    memcpy(lookahead->player->plan, best->path, (size_t)best->length * sizeof *best->path);
    lookahead->player->plan_length = best->length;
    free(lookahead);
}

void player_look_ahead(master_player *player, const sphinx_state *state) {
    master_lookahead *lookahead = master_lookahead_start(player, state);
    if (!lookahead) return;
    while (master_lookahead_sample(lookahead)) continue;
    master_lookahead_finish(lookahead);
}
