/* Thinks longer about a close choice, by playing each candidate one round further.
 *
 * A sample is an arrangement of the sphinxes and a roll for each seat. All candidates meet the same
 * samples, so that luck cancels out. The samples correct the network's values only as far as their
 * number justifies.
 */
#include <math.h>
#include <stdlib.h>

#include "hash.h"
#include "player.h"

enum { MOST_CANDIDATES = 5, SAMPLES_PER_CHECK = 12 };
static const float CLOSE = 0.025f;        /* a candidate is at most this far behind the best */
static const float NETWORK_ERROR = 0.012f; /* the usual error of the network's difference between two */
static const float DROP_ERRORS = 1.8f;    /* a candidate is dropped when this many errors behind */
static const float SAMPLE_MARGIN = 0.6f;  /* for the searches within a sample */

typedef struct {
    sphinx_action path[SPHINX_MAX_PATH];
    int length;
    int slot;                          /* of its look, or SPHINX_NONE */
    sphinx_state ends[SPHINX_COLOURS]; /* by the colour seen; without a look, only the first */
    int swaps[SPHINX_COLOURS];
    float value;                 /* the network's */
    double total, total_squares; /* of its samples, each less that of the first candidate */
    bool dropped;
} candidate;

struct master_lookahead {
    master_player *player;
    sphinx_state root;
    master_belief belief;
    float offsets[1 + SPHINX_MAX_SEATS]; /* of the evenly spread numbers that choose a sample */
    int sample_count, count;
    candidate candidates[MOST_CANDIDATES];
};

static void add_candidate(master_lookahead *lookahead, search_choice choice) {
    master_search *search = lookahead->player->search;
    const master_look *look = &search->outlooks.looks[choice.look];
    candidate *added = &lookahead->candidates[lookahead->count++];
    added->value = choice.value;
    added->slot = look->slot;
    added->length = search_path(search, choice, added->path);
    for (int sighting = look->first_sighting; sighting < look->first_sighting + look->sighting_count; sighting++) {
        search_choice leaf = choice.look ? search_best_leaf(search, BY_NETWORK, choice.branch, sighting) : choice;
        int colour = choice.look ? search->outlooks.sightings[sighting].colour : 0;
        added->ends[colour] = *search_end(search, leaf.end);
        added->swaps[colour] = leaf.swap;
    }
}

master_lookahead *master_lookahead_start(master_player *player, const sphinx_state *state) {
    if (!player_plan(player, state, true) || !player->plan_is_open) return NULL;
    /* Choices of equal value differ in nothing that matters, so more are ranked than will be kept. */
    search_choice choices[4 * MOST_CANDIDATES];
    int count = search_ranked(player->search, BY_NETWORK, true, choices, 4 * MOST_CANDIDATES);
    master_lookahead *lookahead = choices[0].value < 1 ? calloc(1, sizeof *lookahead) : NULL;
    if (!lookahead) return NULL;
    lookahead->player = player;
    for (int i = 0; i < count && lookahead->count < MOST_CANDIDATES && choices[0].value - choices[i].value < CLOSE; i++)
        if (i == 0 || choices[i - 1].value - choices[i].value > 1e-6f) add_candidate(lookahead, choices[i]);
    if (lookahead->count < 2) {
        free(lookahead);
        return NULL;
    }
    lookahead->root = player->search->root;
    player_believe(player, state, &lookahead->belief);
    for (int i = 0; i <= SPHINX_MAX_SEATS; i++)
        lookahead->offsets[i] = player_random(player, state, TOPIC_SAMPLES + ((uint64_t)i << 32));
    return lookahead;
}

/* Returns the present sample's number from 0 to 1 for one purpose. Multiples of an irrational step cover
 * that range more evenly than random numbers do. */
static double spread(const master_lookahead *lookahead, int purpose) {
    static const double steps[] = {0.6180339887, 0.4142135624, 0.7320508076, 0.6457513111, 0.3166247904};
    return fmod(lookahead->offsets[purpose] + lookahead->sample_count * steps[purpose], 1);
}

static int sampled_arrangement(const master_lookahead *lookahead) {
    double left = spread(lookahead, 0);
    int i = 0;
    while (i < lookahead->belief.count - 1 && (left -= lookahead->belief.chances[i]) > 0) i++;
    return lookahead->belief.arrangements[i];
}

static void roll(const master_lookahead *lookahead, sphinx_state *state) {
    const sphinx_board *board = &lookahead->player->model->solution->board;
    int later = (state->seat - lookahead->root.seat + state->players) % state->players;
    int number = (int)(spread(lookahead, 1 + later) * 36 * board->face_count);
    sphinx_roll(state, number % 6 + 1, number / 6 % 6 + 1, board->faces[number / 36]);
}

/* Searches for the seat to act. Returns false if its turn is too large. */
static bool search_sample(const master_player *player, const sphinx_state *state, const master_belief *belief,
                          search_choice *best) {
    if (!search_start(player->search, player->model, state, belief, player->settings.limit)) return false;
    search_by_network(player->search, SAMPLE_MARGIN, player->settings.haste, false);
    *best = search_best(player->search, BY_NETWORK);
    return true;
}

/* Plays the rest of the turn of a seat that infers nothing, while `belief` follows its swap. */
static bool play_turn(const master_player *player, sphinx_state *state, master_belief *belief) {
    const master_solution *solution = player->model->solution;
    while (state->phase != SPHINX_PHASE_ROLL && state->phase != SPHINX_PHASE_OVER) {
        master_belief its;
        belief_from_looks(&its, &solution->knowledge, state->sphinxes, state->looked[state->seat], NULL);
        sphinx_action path[SPHINX_MAX_PATH];
        int length = 1;
        search_choice best;
        if (state->phase == SPHINX_PHASE_GUESS) path[0] = belief_best_guess(&its, &solution->knowledge, state->hands[state->seat]);
        else if (search_sample(player, state, &its, &best)) length = search_path(player->search, best, path);
        else return false;
        for (int i = 0; i < length; i++) {
            if (sphinx_action_kind(path[i]) == SPHINX_SWAP) belief_swap(belief, &solution->knowledge, path[i] - SPHINX_SWAP);
            sphinx_apply(&solution->board, state, path[i]);
        }
    }
    return true;
}

/* Plays a candidate's own turn with the sample's arrangement, and updates the seat's belief. */
static bool play_candidate(const master_lookahead *lookahead, const candidate *tried, sphinx_state *state,
                           master_belief *belief) {
    const master_solution *solution = lookahead->player->model->solution;
    const uint8_t *colours = solution->knowledge.colours[sampled_arrangement(lookahead)];
    int colour = tried->slot == SPHINX_NONE ? 0 : colours[tried->slot], swap = tried->swaps[colour];
    *state = tried->ends[colour];
    memcpy(state->sphinxes, colours, sizeof state->sphinxes);
    if (tried->slot != SPHINX_NONE) {
        state->looked[state->seat] |= (uint8_t)(1 << tried->slot);
        belief_see(belief, &solution->knowledge, tried->slot, colour);
    }
    bool guesses = state->phase == SPHINX_PHASE_GUESS;
    if (swap != SPHINX_NONE) {
        step_swap(state, swap);
        belief_swap(belief, &solution->knowledge, swap);
    }
    if (!guesses) {
        step_next_seat(state);
        return true;
    }
    state->phase = SPHINX_PHASE_GUESS;
    state->must_swap = lookahead->root.must_swap && swap == SPHINX_NONE;
    sphinx_action guess = belief_best_guess(belief, &solution->knowledge, state->hands[state->seat]);
    for (int slot = 0; slot < SPHINX_GUARDS; slot++) belief_see(belief, &solution->knowledge, slot, state->sphinxes[slot]);
    sphinx_apply(&solution->board, state, guess);
    return play_turn(lookahead->player, state, belief);
}

/* Returns the seat's chance to win after its next roll, or NAN if a turn was too large. */
static float sample(const master_lookahead *lookahead, const candidate *tried) {
    const master_player *player = lookahead->player;
    master_belief belief = lookahead->belief;
    sphinx_state state;
    if (!play_candidate(lookahead, tried, &state, &belief)) return NAN;
    while (state.phase != SPHINX_PHASE_OVER) {
        roll(lookahead, &state);
        search_choice best;
        if (state.seat == player->seat) return search_sample(player, &state, &belief, &best) ? best.value : NAN;
        if (!play_turn(player, &state, &belief)) return NAN;
    }
    return state.winner == SPHINX_NONE ? 1 / (float)state.players : (float)(state.winner == player->seat);
}

/* Returns a candidate's lead over the first, from the network and the samples, and writes its error. */
static float estimate_lead(const master_lookahead *lookahead, const candidate *tried, float *error) {
    double count = lookahead->sample_count, by_network = tried->value - lookahead->candidates[0].value;
    double by_samples = tried->total / count;
    /* A rare large difference may not have come up yet, so one is assumed. */
    const double rare = 0.2;
    double noise = (tried->total_squares - count * by_samples * by_samples + rare * rare) / (count * count);
    double trust = NETWORK_ERROR * NETWORK_ERROR / (NETWORK_ERROR * NETWORK_ERROR + noise);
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
        bool is_clear = (i == best ? lead : lead - its) > DROP_ERRORS * error;
        tried->dropped |= is_clear && i != best;
        open |= !tried->dropped && !is_clear;
    }
    return open;
}

bool master_lookahead_sample(master_lookahead *lookahead) {
    float values[MOST_CANDIDATES] = {0};
    for (int i = 0; i < lookahead->count; i++)
        if (!lookahead->candidates[i].dropped && isnan(values[i] = sample(lookahead, &lookahead->candidates[i])))
            return false;
    for (int i = 1; i < lookahead->count; i++) {
        lookahead->candidates[i].total += values[i] - values[0];
        lookahead->candidates[i].total_squares += (values[i] - values[0]) * (values[i] - values[0]);
    }
    if (++lookahead->sample_count >= lookahead->player->settings.samples) return false;
    return lookahead->sample_count % SAMPLES_PER_CHECK || drop_candidates(lookahead);
}

void master_lookahead_finish(master_lookahead *lookahead) {
    float lead;
    const candidate *best = &lookahead->candidates[best_candidate(lookahead, &lead)];
    memcpy(lookahead->player->plan, best->path, (size_t)best->length * sizeof *best->path);
    lookahead->player->plan_length = best->length;
    free(lookahead);
}
