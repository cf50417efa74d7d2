/* Plays a candidate one round further, in one sample.
 *
 * A sample is an arrangement of the sphinxes, a roll for each seat, and a style for each opponent. An
 * opponent whose style infers reads the candidate too. So hiding a colour, or a bluff, is worth what it
 * gains against this opponent, and nothing against one who does not infer.
 */
#include <math.h>

#include "hash.h"
#include "lookahead.h"

static const float BLUR = 0.6f; /* the most by which an opponent overrates an order of the guards */

/* What a sample draws: the colours, and a roll and a style for each seat. */
enum {
    FOR_COLOURS,
    FOR_ROLLS,
    FOR_STYLES = FOR_ROLLS + SPHINX_MAX_SEATS,
    PURPOSES = FOR_STYLES + SPHINX_MAX_SEATS
};

/* Returns the present sample's number from 0 to 1 for one purpose. Multiples of an irrational step cover
 * that range more evenly than random numbers do. */
static double spread(const master_lookahead *lookahead, int purpose) {
    static const double steps[PURPOSES] = {0.6180339887, 0.4142135624, 0.7320508076,
                                           0.6457513111, 0.3166247904, 0.6055512755,
                                           0.3588989435, 0.7958315233, 0.3851648071};
    return fmod((lookahead->sample_count + 1) * steps[purpose], 1);
}

static int sampled_arrangement(const master_lookahead *lookahead) {
    return belief_draw(&lookahead->belief, spread(lookahead, FOR_COLOURS));
}

/* Returns the colour that a candidate's look shows in the present sample, or 0 if it has no look. */
static int colour_seen(const master_lookahead *lookahead, const candidate *tried) {
    if (tried->slot == SPHINX_NONE) return 0;
    return lookahead->player->model->solution->knowledge.colours[sampled_arrangement(lookahead)][tried->slot];
}

static int seats_later(const master_lookahead *lookahead, const sphinx_state *state) {
    return (state->seat - lookahead->root.seat + state->players) % state->players;
}

static void roll(const master_lookahead *lookahead, sphinx_state *state) {
    const sphinx_board *board = &lookahead->player->model->solution->board;
    int number = (int)(spread(lookahead, FOR_ROLLS + seats_later(lookahead, state)) * 36 * board->face_count);
    sphinx_roll(state, number % 6 + 1, number / 6 % 6 + 1, board->faces[number / 36]);
}

/* Returns the way in which the seat to act plays in the present sample. */
static master_style style_of_mover(const master_lookahead *lookahead, const sphinx_state *state) {
    const master_player *player = lookahead->player;
    if (state->seat == player->seat || !player->evidence)
        return (master_style){.inference = MASTER_INFER_NOTHING, .table = BY_NETWORK};
    double random = spread(lookahead, FOR_STYLES + seats_later(lookahead, state));
    return evidence_draw_style(&player->evidence[state->seat], sampled_arrangement(lookahead), random);
}

/* Searches for the seat to act, by one of the tables. Returns false if its turn is too large. */
static bool search_sample(master_lookahead *lookahead, const sphinx_state *state, const master_belief *belief,
                          int table, search_choice *best) {
    const master_player *player = lookahead->player;
    const master_model by_lead = {player->model->solution, NULL},
                       *model = table == BY_LEAD ? &by_lead : player->model;
    if (!search_start(player->search, model, state, belief, player->settings.limit)) return false;
    if (table == BLIND) table = BY_TURNS;
    if (table == BY_TURNS)
        search_by_turns(player->search);
    else
        search_by_network(player->search, lookahead->margin, player->settings.haste, false);
    lookahead->work_left -= search_work(player->search);
    *best = search_best(player->search, table == BY_TURNS ? BY_TURNS : BY_NETWORK);
    player->search->model = player->model;
    return true;
}

/* Returns the odds that an opponent who infers reads from a candidate in the present sample. */
static const float *given_away(const master_lookahead *lookahead, candidate *tried, int inference) {
    /* Only an effort has the time to read the turn by the networks. */
    if (lookahead->player->settings.samples <= MASTER_DEFAULT_SAMPLES) inference = MASTER_INFER_FROM_RACERS;
    int colour = colour_seen(lookahead, tried), reader = inference - MASTER_INFER_FROM_RACERS;
    float *odds = tried->given_away[colour][reader];
    if (!tried->has_given_away[colour][reader])
        player_give_away(lookahead->player, inference, &tried->ends[colour], tried->slot,
                         tried->swaps[colour], odds);
    tried->has_given_away[colour][reader] = true;
    return odds;
}

static void see_guards(master_belief *belief, const master_knowledge *tables, const sphinx_state *state) {
    for (int slot = 0; slot < SPHINX_GUARDS; slot++) belief_see(belief, tables, slot, state->sphinxes[slot]);
}

/* Writes the belief of the seat to act: its looks, and what the player has given away.
 * It is blurred anew in each sample. Otherwise the player would count on how that seat breaks a tie. */
static void believe_as_mover(const master_lookahead *lookahead, const sphinx_state *state, candidate *tried,
                             int inference, master_belief *its) {
    const float *odds = inference == MASTER_INFER_NOTHING ? NULL : given_away(lookahead, tried, inference);
    int own_swap = tried->swaps[colour_seen(lookahead, tried)];
    const master_knowledge *tables = &lookahead->player->model->solution->knowledge;
    belief_from_looks(its, tables, state->sphinxes, state->looked[state->seat], NULL);
    uint64_t blur = hash_mix((uint64_t)(lookahead->sample_count * SPHINX_MAX_SEATS + state->seat));
    for (int i = 0; i < its->count; i++) {
        int before = after_swap(tables, its->arrangements[i], own_swap);
        float chance = (float)(hash_mix(blur + (uint64_t)(before / MASTER_EDGE_ORDERS)) >> 40) / (1 << 24);
        its->chances[i] = (odds ? odds[before] : 1) * (1 + BLUR * chance);
    }
    belief_normalise(its);
}

/* Plays the rest of the turn of the seat to act, while the player's `belief` follows its swap. */
static bool play_turn(master_lookahead *lookahead, sphinx_state *state, candidate *tried,
                      master_belief *belief) {
    const master_solution *solution = lookahead->player->model->solution;
    const master_knowledge *tables = &solution->knowledge;
    if (state->phase == SPHINX_PHASE_ROLL || state->phase == SPHINX_PHASE_OVER) return true;
    master_belief its;
    master_style style = style_of_mover(lookahead, state);
    believe_as_mover(lookahead, state, tried, style.inference, &its);
    while (state->phase != SPHINX_PHASE_ROLL && state->phase != SPHINX_PHASE_OVER) {
        sphinx_action path[SPHINX_MAX_PATH];
        int length = 1;
        search_choice best;
        if (state->phase == SPHINX_PHASE_GUESS)
            path[0] = belief_best_guess(&its, tables, state->hands[state->seat]);
        else if (search_sample(lookahead, state, &its, style.table, &best))
            length = search_path(lookahead->player->search, best, path);
        else
            return false;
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
static bool play_candidate(master_lookahead *lookahead, candidate *tried, sphinx_state *state,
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

float lookahead_play_sample(master_lookahead *lookahead, candidate *tried) {
    const master_player *player = lookahead->player;
    master_belief belief = lookahead->belief;
    sphinx_state state;
    if (!play_candidate(lookahead, tried, &state, &belief)) return NAN;
    while (state.phase != SPHINX_PHASE_OVER) {
        roll(lookahead, &state);
        search_choice best;
        if (state.seat == player->seat)
            return search_sample(lookahead, &state, &belief, BY_NETWORK, &best) ? best.value : NAN;
        if (!play_turn(lookahead, &state, tried, &belief)) return NAN;
    }
    return points_at_end(&state, player->seat);
}
