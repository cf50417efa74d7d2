#include "self_play.h"

#include <stdlib.h>

#include "hash.h"
#include "opponents.h"
#include "player.h"

enum { OPPONENTS_ROLLS = MASTER_ROLL_LUCKS };

typedef struct {
    const master_seat *seats;
    const master_solution *solution;
    master_search *search;
    sphinx_routes *routes; /* for greedy and planner */
    sphinx_turn *turn;     /* for planner */
    master_player *players[SPHINX_MAX_SEATS];
    TURN_ARRAY(master_example) examples[SPHINX_MAX_SEATS]; /* of the present game */
    bool learns, forecasts;
    master_forecasts said[SPHINX_MAX_SEATS]; /* in the present game */
} game_table;

/* Writes what the roll just made is worth to a lone player, less the mean that the solution gives. */
static void measure_roll(game_table *table, const sphinx_state *state, float *luck) {
    const master_solution *solution = table->solution;
    const master_seat *seat = &table->seats[state->seat];
    sphinx_state alone = *state;
    for (int other = 0; other < state->players; other++)
        if (other != state->seat) alone.at[other] = SPHINX_NONE;
    master_belief belief;
    belief_from_looks(&belief, &solution->knowledge, state->sphinxes, state->looked[state->seat], NULL);
    master_search *search = table->search;
    if (!search_start(search, seat->model, &alone, &belief, seat->settings.limit)) return;
    int knowledge = solution->knowledge.of_looks[state->looked[state->seat]][belief.arrangements[0]];
    master_prospects mean =
        master_look_up(solution, state->at[state->seat], state->hands[state->seat], knowledge);
    search_by_turns(search);
    luck[0] = search_best(search, BY_TURNS).value + mean.of[MASTER_TURNS] - 1;
    for (int turns = 1; turns <= 2; turns++) {
        float chance = mean.of[MASTER_IN_ONE + turns - 1] / MASTER_CERTAIN;
        if (chance == 0) continue;
        search_by_channel(search, MASTER_IN_ONE, (float)(turns - 1) / MASTER_CERTAIN, 1);
        luck[turns] = search_best(search, BY_TURNS).value - chance;
    }
    luck[3] = state->must_swap;
    for (int face = 0; face < solution->board.face_count; face++)
        luck[3] -= (float)(solution->board.faces[face] == SPHINX_SNAKES) / (float)solution->board.face_count;
}

static master_example *last_example(game_table *table, int seat) {
    return table->examples[seat].count ? &table->examples[seat].items[table->examples[seat].count - 1] : NULL;
}

static void note_roll(game_table *table, const sphinx_state *state) {
    float luck[MASTER_ROLL_LUCKS] = {0};
    measure_roll(table, state, luck);
    for (int seat = 0; seat < state->players; seat++) {
        master_example *example = last_example(table, seat);
        for (int i = 0; example && i < MASTER_ROLL_LUCKS; i++)
            example->luck[(seat == state->seat ? 0 : OPPONENTS_ROLLS) + i] += luck[i];
    }
}

/* Adds the position after a seat's turn, for which its search had expected the chance `expected`. */
static bool add_example(game_table *table, const sphinx_state *after_turn, int seat, float expected) {
    master_player *player = table->players[seat];
    sphinx_state state = *after_turn;
    state.seat = (uint8_t)seat;
    master_belief belief;
    if (!TURN_RESERVE(table->examples[seat], 1) || !player_believe(player, &state, &belief) ||
        !search_start(table->search, player->model, &state, &belief, player->settings.limit))
        return false;
    search_by_network(table->search, 0, player->settings.haste, false);
    if (last_example(table, seat))
        last_example(table, seat)->deviation =
            as_chance(search_row(table->search, BY_NETWORK, 0)[0]) - expected;
    master_example *example = &table->examples[seat].items[table->examples[seat].count++];
    *example = (master_example){.result = -1};
    for (int i = 0; i < table->search->opponent_count; i++) {
        search_describe(table->search, 0, 0, i, MASTER_FEATURES, &example->inputs[i]);
        features_of(&example->inputs[i])->own_handicap = player->settings.inference == MASTER_INFER_NOTHING;
        features_of(&example->inputs[i])->its_handicap = table->seats[table->search->opponents[i]].handicap;
    }
    return true;
}

static sphinx_action choose(game_table *table, const sphinx_state *state, float *chance) {
    const master_seat *seat = &table->seats[state->seat];
    if (seat->kind == MASTER_SEAT_GREEDY) return sphinx_greedy_action(table->routes, state);
    if (seat->kind == MASTER_SEAT_PLANNER)
        return sphinx_planner_action(table->routes, table->turn, state, SPHINX_PLANNER_POSITIONS);
    return master_choose(table->players[state->seat], state,
                         table->forecasts || seat->learns ? chance : NULL);
}

static bool play_turn(game_table *table, sphinx_state *state) {
    int seat = state->seat;
    float chance = 0, expected = -1;
    while (state->phase != SPHINX_PHASE_ROLL && state->phase != SPHINX_PHASE_OVER) {
        const sphinx_state before = *state;
        sphinx_action action = choose(table, state, &chance);
        if (action == SPHINX_NONE) return false;
        if (expected < 0) expected = chance;
        int bin = chance < 1 ? (int)(chance * MASTER_FORECAST_BINS) : MASTER_FORECAST_BINS - 1;
        table->said[seat].count[bin]++;
        table->said[seat].said[bin] += chance;
        sphinx_apply(&table->solution->board, state, action);
        for (int other = 0; other < state->players; other++)
            master_observe(table->players[other], &before, action, state);
    }
    if (!table->seats[seat].learns) return true;
    if (state->phase != SPHINX_PHASE_OVER) return add_example(table, state, seat, expected);
    if (state->winner == seat && last_example(table, seat))
        last_example(table, seat)->deviation = 1 - expected;
    return true;
}

static bool play_game(game_table *table, sphinx_state *state, uint64_t seed) {
    sphinx_random random = {hash_mix(seed)};
    sphinx_deal(state, &random);
    memset(table->said, 0, sizeof table->said);
    for (int seat = 0; seat < state->players; seat++) {
        master_new_game(table->players[seat], seat, seed);
        table->examples[seat].count = 0;
    }
    while (state->phase != SPHINX_PHASE_OVER) {
        sphinx_roll_random(&table->solution->board, state, &random);
        if (table->learns) note_roll(table, state);
        if (!play_turn(table, state)) return false;
    }
    return true;
}

static void add_forecasts(master_forecasts *total, const master_forecasts *game, float points) {
    for (int bin = 0; bin < MASTER_FORECAST_BINS; bin++) {
        total->count[bin] += game->count[bin];
        total->said[bin] += game->said[bin];
        total->won[bin] += game->count[bin] * points;
    }
}

int master_play_games(const master_seat *seats, int players, int rounds, uint64_t first_seed, int games,
                      int8_t *winners, master_example *examples, int room, master_forecasts *forecasts) {
    sphinx_state start;
    if (!sphinx_state_init(&start, players, NULL, rounds)) return SPHINX_NONE;
    game_table table = {.seats = seats,
                        .solution = seats[0].model->solution,
                        .search = master_search_new(),
                        .turn = sphinx_turn_new(),
                        .forecasts = forecasts};
    table.routes = sphinx_routes_new(&table.solution->board);
    bool working = table.search && table.turn && table.routes;
    for (int seat = 0; seat < players; seat++) {
        table.players[seat] = master_player_new(seats[seat].model, table.search, seats[seat].settings);
        working &= table.players[seat] != NULL;
        table.learns |= seats[seat].learns != 0;
    }
    int written = 0;
    for (int game = 0; working && game < games; game++) {
        sphinx_state state = start;
        working = play_game(&table, &state, first_seed + (uint64_t)game);
        winners[game] = (int8_t)state.winner;
        for (int seat = 0; working && seat < players; seat++) {
            float points = points_at_end(&state, seat);
            if (forecasts) add_forecasts(forecasts, &table.said[seat], points);
            int count = table.examples[seat].count;
            if (!count || count > room - written) continue;
            last_example(&table, seat)->result = points;
            memcpy(examples + written, table.examples[seat].items, (size_t)count * sizeof *examples);
            written += count;
        }
    }
    for (int seat = 0; seat < players; seat++) {
        master_player_free(table.players[seat]);
        free(table.examples[seat].items);
    }
    master_search_free(table.search);
    sphinx_turn_free(table.turn);
    sphinx_routes_free(table.routes);
    return working ? written : SPHINX_NONE;
}
