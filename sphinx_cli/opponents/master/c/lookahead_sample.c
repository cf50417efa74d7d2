/* Plays the candidates one round further, in one sample.
 *
 * A sample is an arrangement of the sphinxes, a roll for each seat, and a style for each opponent. An
 * opponent whose style infers reads the candidate too. So hiding a colour, or a bluff, is worth what it
 * gains against this opponent, and nothing against one who does not infer.
 *
 * All candidates play one seat's turn before the next seat's, so that a search can reuse the last one's work.
 */
#include <math.h>
#include <stdlib.h>

#include "endgame.h"
#include "hash.h"
#include "lookahead.h"

static const float BLUR = 0.6f; /* the most by which an opponent overrates an order of the guards */
/* The share of a roll's luck that a sample loses. On 550 positions, this left the least variance. */
static const float LUCK_SHARE = 0.75f;

/* What a sample draws: the colours, and a roll and a style for each seat. */
enum {
    FOR_COLOURS,
    FOR_ROLLS,
    FOR_STYLES = FOR_ROLLS + SPHINX_MAX_SEATS,
    PURPOSES = FOR_STYLES + SPHINX_MAX_SEATS
};

/* A candidate's game in the present sample. */
typedef struct {
    candidate *tried;
    sphinx_state state;
    master_belief belief; /* the player's */
    float value_so_far;   /* a rough one, until the player's next turn is searched */
    /* What the rolls brought by their exact chances to win at once. Its mean is 0, so it is taken out of the
     * sample's value: it is a control variate. */
    float luck;
} sampled_game;

/* Returns the present sample's number from 0 to 1 for one purpose. This is a Kronecker sequence: multiples of
 * a square root's fraction cover that range more evenly than random numbers do. */
static double spread(const master_lookahead *lookahead, int purpose) {
    static const double steps[PURPOSES] = {0.6180339887, 0.4142135624, 0.7320508076,
                                           0.6457513111, 0.3166247904, 0.6055512755,
                                           0.3588989435, 0.7958315233, 0.3851648071};
    return fmod((lookahead->sample_count + 1) * steps[purpose], 1);
}

static const master_solution *solution_of(const master_lookahead *lookahead) {
    return lookahead->player->model->solution;
}

/* Returns the colour that a candidate's look shows in the present sample, or 0 if it has no look. */
static int colour_seen(const master_lookahead *lookahead, const candidate *tried) {
    if (tried->slot == SPHINX_NONE) return 0;
    return solution_of(lookahead)->knowledge.colours[lookahead->arrangement][tried->slot];
}

static int seats_later(const master_lookahead *lookahead, const sphinx_state *state) {
    return (state->seat - lookahead->root.seat + state->players) % state->players;
}

/* Rolls for the seat to act, and returns the roll's number in the solution. Equal rolls lie side by side in
 * that list, so each comes up about as often as it should. */
static int roll_dice(const master_lookahead *lookahead, sphinx_state *state) {
    const master_solution *solution = solution_of(lookahead);
    double random = spread(lookahead, FOR_ROLLS + seats_later(lookahead, state));
    int roll = 0, way = (int)(random * 36 * solution->board.face_count);
    while ((way -= solution->rolls[roll].ways) >= 0) roll++;
    memcpy(state->dice, solution->rolls[roll].dice, sizeof state->dice);
    state->must_swap = solution->rolls[roll].must_swap;
    state->phase = SPHINX_PHASE_MOVE;
    return roll;
}

/* Returns the way in which the seat to act plays in the present sample. */
static master_style style_of_mover(const master_lookahead *lookahead, const sphinx_state *state) {
    const master_player *player = lookahead->player;
    if (state->seat == player->seat || !player->evidence)
        return (master_style){.inference = MASTER_INFER_NOTHING, .table = BY_NETWORK};
    double random = spread(lookahead, FOR_STYLES + seats_later(lookahead, state));
    return evidence_draw_style(&player->evidence[state->seat], lookahead->arrangement, random);
}

/* Searches for the seat to act, by a style's table. Returns the table that it filled, or SPHINX_NONE if the
 * turn is too large. */
static int search_sample(master_lookahead *lookahead, const sphinx_state *state, const master_belief *belief,
                         int table) {
    const master_player *player = lookahead->player;
    master_search *search = player->search;
    const master_model by_lead = {player->model->solution, NULL};
    /* Without a swap, a look at an edge is seldom better than one at a guard. */
    bool wants_guard = !state->must_swap && GUARD_SLOTS & ~state->looked[state->seat];
    if (!search_moves(search, player->model, state, player->settings.limit) ||
        !search_believe(search, belief, wants_guard ? GUARD_SLOTS : MASTER_ALL_SIX, 0))
        return SPHINX_NONE;
    lookahead->work_left -= search_work(search);
    if (table == BLIND || table == BY_TURNS) {
        search_by_turns(search);
        return BY_TURNS;
    }
    if (table == BY_LEAD) search->model = &by_lead;
    search_by_network(search, lookahead->margin, player->settings.haste, false);
    search->model = player->model;
    return BY_NETWORK;
}

/* Returns the odds that an opponent who infers gives to an arrangement, after a candidate in this sample. */
static float given_away(const master_lookahead *lookahead, candidate *tried, int arrangement) {
    const float least = 1e-12f; /* so that no belief is empty */
    int colour = colour_seen(lookahead, tried);
    float *odds = &tried->given_away[colour][arrangement];
    if (*odds == 0)
        *odds = larger(
            player_given_away(lookahead->player, tried->slot, tried->leaves[colour].place, arrangement),
            least);
    return *odds;
}

/* Writes the belief of the seat to act: its looks, and what the player has given away.
 * It is blurred anew in each sample. Otherwise the player would count on how that seat breaks a tie. */
static void believe_as_mover(const master_lookahead *lookahead, const sampled_game *game, int inference,
                             master_belief *its) {
    const sphinx_state *state = &game->state;
    bool reads = inference != MASTER_INFER_NOTHING && player_reads_itself(lookahead->player, state);
    int own_swap = game->tried->swaps[colour_seen(lookahead, game->tried)];
    const master_knowledge *tables = &solution_of(lookahead)->knowledge;
    belief_from_looks(its, tables, state->sphinxes, state->looked[state->seat], NULL);
    uint64_t blur = hash_mix((uint64_t)(lookahead->sample_count * SPHINX_MAX_SEATS + state->seat));
    for (int i = 0; i < its->count; i++) {
        int before = after_swap(tables, its->arrangements[i], own_swap);
        float chance = (float)(hash_mix(blur + (uint64_t)(before / MASTER_EDGE_ORDERS)) >> 40) / (1 << 24);
        its->chances[i] = (reads ? given_away(lookahead, game->tried, before) : 1) * (1 + BLUR * chance);
    }
    belief_normalise(its);
}

/* Plays the seat to act up to an end, with a look and a swap, which may be SPHINX_NONE. At the gate it
 * guesses, after which it may still owe a swap. `its` is its belief, and may be the game's own. */
static void play_to_end(const master_solution *solution, sampled_game *game, master_belief *its,
                        const sphinx_state *end, int slot, int swap) {
    const master_knowledge *tables = &solution->knowledge;
    sphinx_state *state = &game->state;
    memcpy(state->at, end->at, sizeof state->at);
    memcpy(state->hands, end->hands, sizeof state->hands);
    if (slot != SPHINX_NONE) {
        step_peek(state, slot);
        belief_see(its, tables, slot, state->sphinxes[slot]);
    }
    if (swap != SPHINX_NONE) {
        step_swap(state, swap);
        belief_swap(its, tables, swap);
        if (its != &game->belief) belief_swap(&game->belief, tables, swap);
    }
    if (end->phase != SPHINX_PHASE_GUESS) {
        step_end_turn(state);
        step_next_seat(state);
        return;
    }
    state->phase = SPHINX_PHASE_GUESS;
    state->to = SPHINX_NONE;
    sphinx_apply(&solution->board, state, belief_best_guess(its, tables, state->hands[state->seat]));
    for (int guard = 0; guard < SPHINX_GUARDS; guard++)
        belief_see(its, tables, guard, state->sphinxes[guard]);
}

/* Plays the rest of the turn of the seat to act. Returns false if it is too large. */
static bool play_turn(master_lookahead *lookahead, sampled_game *game, master_belief *its, int style_table) {
    master_search *search = lookahead->player->search;
    while (game->state.phase != SPHINX_PHASE_ROLL && game->state.phase != SPHINX_PHASE_OVER) {
        int table = search_sample(lookahead, &game->state, its, style_table);
        if (table == SPHINX_NONE) return false;
        search_choice best = search_best(search, table);
        const master_look *look = &search->outlooks.looks[best.look];
        if (best.look) {
            int sighting = look->first_sighting;
            while (search->outlooks.sightings[sighting].colour != game->state.sphinxes[look->slot])
                sighting++;
            best = search_best_leaf(search, table, best.branch, sighting);
        }
        play_to_end(solution_of(lookahead), game, its, search_end(search, best.end), look->slot, best.swap);
    }
    return true;
}

static bool play_candidate(master_lookahead *lookahead, candidate *tried, sampled_game *game) {
    const master_solution *solution = solution_of(lookahead);
    int colour = colour_seen(lookahead, tried);
    game->tried = tried;
    game->value_so_far = as_chance(lookahead->candidates[0].value);
    game->luck = 0;
    game->state = lookahead->root;
    memcpy(game->state.sphinxes, solution->knowledge.colours[lookahead->arrangement], SPHINX_SLOTS);
    belief_copy(&game->belief, &lookahead->belief);
    play_to_end(solution, game, &game->belief, &tried->ends[colour], tried->slot, tried->swaps[colour]);
    return play_turn(lookahead, game, &game->belief, BY_NETWORK);
}

/* Rolls for the seat to act, and adds the roll's luck to the game's. Returns true if the roll wins for sure.
 */
static bool roll_and_win(const master_lookahead *lookahead, sampled_game *game) {
    const master_solution *solution = solution_of(lookahead);
    sphinx_state *state = &game->state;
    endgame_finishes finishes;
    endgame_find(&finishes, solution, state, state->seat);
    int roll = roll_dice(lookahead, state);
    if (!finishes.any) return false;
    int knowledge =
        solution->knowledge.of_looks[state->looked[state->seat]][sphinx_arrangement_number(state->sphinxes)];
    float mean = endgame_chance(&finishes, solution, knowledge);
    float luck = endgame_chance_with_roll(&finishes, solution, roll, knowledge) - mean;
    /* A win moves the value from about `value_so_far` to 0 or to 1, and a miss moves it the other way. */
    float *value = &game->value_so_far, at_win = state->seat == lookahead->player->seat;
    float at_miss = mean < 1 ? as_chance((*value - mean * at_win) / (1 - mean)) : *value;
    game->luck += LUCK_SHARE * luck * (at_win - at_miss);
    *value = at_miss;
    return endgame_is_sure_win(&finishes, solution, roll, knowledge);
}

/* Plays the next seat's turn, of which the player's own is only searched. Returns false if it is too large.
 */
static bool play_next_seat(master_lookahead *lookahead, sampled_game *game) {
    sphinx_state *state = &game->state;
    if (roll_and_win(lookahead, game)) {
        step_finish(state, state->seat);
        return true;
    }
    if (state->seat == lookahead->player->seat) {
        if (search_sample(lookahead, state, &game->belief, BY_NETWORK) == SPHINX_NONE) return false;
        game->value_so_far = search_best(lookahead->player->search, BY_NETWORK).value;
        return true;
    }
    master_belief its;
    master_style style = style_of_mover(lookahead, state);
    believe_as_mover(lookahead, game, style.inference, &its);
    return play_turn(lookahead, game, &its, style.table);
}

/* What the candidate gave away still counts in a game that goes on, as the network cannot see it. */
static float value_of(const master_lookahead *lookahead, const sampled_game *game) {
    const master_player *player = lookahead->player;
    float value = game->state.phase == SPHINX_PHASE_OVER ? points_at_end(&game->state, player->seat)
                                                         : game->value_so_far;
    const candidate_leaf *leaf = &game->tried->leaves[colour_seen(lookahead, game->tried)];
    if (leaf->place != SPHINX_NONE) {
        int cell = leaf->place + (leaf->name.outlook.colour == SPHINX_NONE ? 0 : leaf->name.outlook.colour);
        value -= secrecy_cost(player->secrecy.price, value, player->secrecy.cells.items[cell].exposure);
    }
    return value - game->luck;
}

bool lookahead_play_sample(master_lookahead *lookahead, float *values) {
    sampled_game games[MOST_CANDIDATES];
    int count = 0;
    lookahead->arrangement = belief_draw(&lookahead->belief, spread(lookahead, FOR_COLOURS));
    for (candidate *tried = lookahead->candidates; tried < lookahead->candidates + lookahead->count; tried++)
        if (!tried->dropped && !play_candidate(lookahead, tried, &games[count++])) return false;
    for (int turn = 0; turn <= lookahead->opponent_count; turn++)
        for (int i = 0; i < count; i++)
            if (games[i].state.phase != SPHINX_PHASE_OVER && !play_next_seat(lookahead, &games[i]))
                return false;
    for (int i = 0; i < count; i++)
        values[games[i].tried - lookahead->candidates] = value_of(lookahead, &games[i]);
    return true;
}
