/* Checks a close choice, by playing each candidate one round further.
 *
 * A sample is an arrangement of the sphinxes and a roll for each seat. All candidates meet the same
 * samples, so that luck cancels out. The samples correct the network's values only as far as their
 * number justifies. The network errs most near the end of a game, so that is where most of them go.
 */
#include <math.h>
#include <stdlib.h>

#include "exponential.h"
#include "hash.h"
#include "player.h"

enum { MOST_CANDIDATES = MOST_CORRECTIONS, SAMPLES_PER_CHECK = 8, LEAST_SAMPLES = 24 };
/* The default number of samples may take this many times the limit of one search. Only unusual boards and
 * short clocks reach that. */
enum { WORK_PER_LIMIT = 6 };
/* The usual error of the network's difference between two choices, as measured by many samples. It is
 * LATE_ERROR once the leader needs LATE_TURNS or fewer, and halves with each further turn. */
static const float LATE_ERROR = 0.06f, LATE_TURNS = 3.25f;
static const float CLOSE_ERRORS = 2; /* a candidate is at most this many such errors behind the best */
static const float BLUR = 0.6f;      /* the most by which an opponent overrates an order of the guards */

typedef struct {
    sphinx_action path[SPHINX_MAX_PATH];
    int length;
    int slot;                          /* of its look, or SPHINX_NONE */
    sphinx_state ends[SPHINX_COLOURS]; /* by the colour seen; without a look, only the first */
    int swaps[SPHINX_COLOURS];
    float given_away[SPHINX_COLOURS][SPHINX_ARRANGEMENTS]; /* the odds that an opponent can read from the player's turns */
    unsigned colours;                                      /* those that the three above have */
    float value;                 /* the network's */
    double total, total_squares; /* of its samples, each less that of the first candidate */
    bool dropped;
} candidate;

struct master_lookahead {
    master_player *player;
    sphinx_state root;
    master_belief belief;
    float network_error;
    float margin;      /* for the searches within a sample */
    float drop_errors; /* a candidate is dropped when it is this many of its errors behind */
    int64_t work_left;
    int most_samples, sample_count, count;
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
        added->colours |= 1u << colour;
    }
}

/* Only an effort has the time to work out what the candidate itself shows, beyond the earlier turns. */
static void find_given_away(const master_player *player, candidate *tried) {
    for (unsigned colours = tried->colours; colours; colours &= colours - 1) {
        int colour = set_first(colours);
        if (player->settings.samples > MASTER_DEFAULT_SAMPLES)
            player_would_give_away(player, &tried->ends[colour], tried->slot, tried->swaps[colour], tried->given_away[colour]);
        else player_given_away(player, &tried->ends[colour], tried->given_away[colour]);
    }
}

static float network_error(master_search *search) {
    return LATE_ERROR * portable_exp(fminf(LATE_TURNS - search_leader_turns(search), 0) * LN_2);
}

master_lookahead *master_lookahead_start(master_player *player, const sphinx_state *state) {
    if (!player->settings.samples || !player_plan(player, state, true) || !player->plan_is_open) return NULL;
    if (!player->search->opponent_count) return NULL;
    float error = network_error(player->search);
    int most_samples = (int)((float)player->settings.samples * error / LATE_ERROR) / player->search->opponent_count;
    if (most_samples < LEAST_SAMPLES) return NULL;
    /* Choices of equal value differ in nothing that matters, so more are ranked than will be kept. */
    search_choice choices[4 * MOST_CANDIDATES];
    int count = search_ranked(player->search, BY_NETWORK, true, NULL, choices, 4 * MOST_CANDIDATES);
    master_lookahead *lookahead = choices[0].value < 1 ? calloc(1, sizeof *lookahead) : NULL;
    if (!lookahead) return NULL;
    lookahead->player = player;
    lookahead->network_error = error;
    lookahead->most_samples = most_samples;
    lookahead->work_left = (int64_t)player->settings.limit * WORK_PER_LIMIT * player->settings.samples / MASTER_DEFAULT_SAMPLES;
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
    for (int i = 0; i < lookahead->count; i++) find_given_away(player, &lookahead->candidates[i]);
    return lookahead;
}

/* Returns the present sample's number from 0 to 1 for one purpose. Multiples of an irrational step cover
 * that range more evenly than random numbers do. */
static double spread(const master_lookahead *lookahead, int purpose) {
    static const double steps[] = {0.6180339887, 0.4142135624, 0.7320508076, 0.6457513111, 0.3166247904};
    return fmod((lookahead->sample_count + 1) * steps[purpose], 1);
}

static int sampled_arrangement(const master_lookahead *lookahead) {
    double left = spread(lookahead, 0);
    int i = 0;
    while (i < lookahead->belief.count - 1 && (left -= lookahead->belief.chances[i]) > 0) i++;
    return lookahead->belief.arrangements[i];
}

/* Returns the colour that a candidate's look shows in the present sample, or 0 if it has no look. */
static int colour_seen(const master_lookahead *lookahead, const candidate *tried) {
    if (tried->slot == SPHINX_NONE) return 0;
    return lookahead->player->model->solution->knowledge.colours[sampled_arrangement(lookahead)][tried->slot];
}

static void roll(const master_lookahead *lookahead, sphinx_state *state) {
    const sphinx_board *board = &lookahead->player->model->solution->board;
    int later = (state->seat - lookahead->root.seat + state->players) % state->players;
    int number = (int)(spread(lookahead, 1 + later) * 36 * board->face_count);
    sphinx_roll(state, number % 6 + 1, number / 6 % 6 + 1, board->faces[number / 36]);
}

/* Searches for the seat to act. Returns false if its turn is too large. */
static bool search_sample(master_lookahead *lookahead, const sphinx_state *state, const master_belief *belief,
                          search_choice *best) {
    const master_player *player = lookahead->player;
    if (!search_start(player->search, player->model, state, belief, player->settings.limit)) return false;
    search_by_network(player->search, lookahead->margin, player->settings.haste, false);
    lookahead->work_left -= search_work(player->search);
    *best = search_best(player->search, BY_NETWORK);
    return true;
}

static void see_guards(master_belief *belief, const master_knowledge *tables, const sphinx_state *state) {
    for (int slot = 0; slot < SPHINX_GUARDS; slot++) belief_see(belief, tables, slot, state->sphinxes[slot]);
}

/* Writes the belief of the seat to act: its looks, and what the player has given away.
 * It is blurred anew in each sample. Otherwise the player would count on how that seat breaks a tie. */
static void believe_as_mover(const master_lookahead *lookahead, const sphinx_state *state, const candidate *tried, master_belief *its) {
    int colour = colour_seen(lookahead, tried);
    const master_knowledge *tables = &lookahead->player->model->solution->knowledge;
    belief_from_looks(its, tables, state->sphinxes, state->looked[state->seat], NULL);
    uint64_t blur = hash_mix((uint64_t)(lookahead->sample_count * SPHINX_MAX_SEATS + state->seat));
    for (int i = 0; i < its->count; i++) {
        int before = after_swap(tables, its->arrangements[i], tried->swaps[colour]);
        float chance = (float)(hash_mix(blur + (uint64_t)(before / MASTER_EDGE_ORDERS)) >> 40) / (1 << 24);
        its->chances[i] = tried->given_away[colour][before] * (1 + BLUR * chance);
    }
    belief_normalise(its);
}

/* Plays the rest of the turn of the seat to act, while the player's `belief` follows its swap. */
static bool play_turn(master_lookahead *lookahead, sphinx_state *state, const candidate *tried, master_belief *belief) {
    const master_solution *solution = lookahead->player->model->solution;
    const master_knowledge *tables = &solution->knowledge;
    if (state->phase == SPHINX_PHASE_ROLL || state->phase == SPHINX_PHASE_OVER) return true;
    master_belief its;
    believe_as_mover(lookahead, state, tried, &its);
    while (state->phase != SPHINX_PHASE_ROLL && state->phase != SPHINX_PHASE_OVER) {
        sphinx_action path[SPHINX_MAX_PATH];
        int length = 1;
        search_choice best;
        if (state->phase == SPHINX_PHASE_GUESS) path[0] = belief_best_guess(&its, tables, state->hands[state->seat]);
        else if (search_sample(lookahead, state, &its, &best)) length = search_path(lookahead->player->search, best, path);
        else return false;
        for (int i = 0; i < length; i++) {
            int kind = sphinx_action_kind(path[i]), offset = path[i] - kind;
            if (kind == SPHINX_SWAP) belief_swap(belief, tables, offset), belief_swap(&its, tables, offset);
            if (kind == SPHINX_PEEK) belief_see(&its, tables, offset, state->sphinxes[offset]);
            if (kind == SPHINX_GUESS) see_guards(&its, tables, state);
            sphinx_apply(&solution->board, state, path[i]);
        }
    }
    return true;
}

/* Plays a candidate's own turn with the sample's arrangement, and updates the seat's belief. */
static bool play_candidate(master_lookahead *lookahead, const candidate *tried, sphinx_state *state,
                           master_belief *belief) {
    const master_solution *solution = lookahead->player->model->solution;
    const uint8_t *colours = solution->knowledge.colours[sampled_arrangement(lookahead)];
    int colour = colour_seen(lookahead, tried), swap = tried->swaps[colour];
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
    see_guards(belief, &solution->knowledge, state);
    sphinx_apply(&solution->board, state, guess);
    return play_turn(lookahead, state, tried, belief);
}

/* Returns the seat's chance to win after its next roll, or NAN if a turn was too large. */
static float sample(master_lookahead *lookahead, const candidate *tried) {
    const master_player *player = lookahead->player;
    master_belief belief = lookahead->belief;
    sphinx_state state;
    if (!play_candidate(lookahead, tried, &state, &belief)) return NAN;
    while (state.phase != SPHINX_PHASE_OVER) {
        roll(lookahead, &state);
        search_choice best;
        if (state.seat == player->seat) return search_sample(lookahead, &state, &belief, &best) ? best.value : NAN;
        if (!play_turn(lookahead, &state, tried, &belief)) return NAN;
    }
    return state.winner == SPHINX_NONE ? 1 / (float)state.players : (float)(state.winner == player->seat);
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
    for (int i = 0; i < lookahead->count; i++)
        if (!lookahead->candidates[i].dropped && isnan(values[i] = sample(lookahead, &lookahead->candidates[i])))
            return false;
    for (int i = 1; i < lookahead->count; i++) {
        lookahead->candidates[i].total += values[i] - values[0];
        lookahead->candidates[i].total_squares += (values[i] - values[0]) * (values[i] - values[0]);
    }
    if (++lookahead->sample_count >= lookahead->most_samples || lookahead->work_left < 0) return false;
    return lookahead->sample_count % SAMPLES_PER_CHECK || drop_candidates(lookahead);
}

/* The best choice keeps the value of the network's best, as that is the chance that comes true. */
static void write_corrections(const master_lookahead *lookahead, float best_lead, search_corrections *corrections) {
    *corrections = (search_corrections){.count = lookahead->sample_count ? lookahead->count : 0, .other_change = -best_lead};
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
