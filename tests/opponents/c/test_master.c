/* Solves a small board, plays on it in every way, and checks that master knows only what its seat has seen.
 */
#include <math.h>

#include "check.h"
#include "endgame.h"
#include "lone_walk.h"
#include "player.h"
#include "self_play.h"
#include "solver.h"

enum { GATE = 12, WIDTH = 16 };

static master_solution *solve(const sphinx_board *board) {
    master_solver *solver = master_solver_new(board);
    CHECK(solver);
    for (int left = 1; left;) CHECK((left = master_solver_pass(solver)) >= 0);
    static master_reach_chances reach[GATE * GATE];
    master_find_reach(board, reach);
    master_solution *solution =
        master_solution_new(board, master_solver_is_wide(solver), (const float *)reach);
    CHECK(solution);
    static uint16_t steps[SPHINX_HANDS * MASTER_KNOWLEDGES];
    for (int channel = 0; channel < MASTER_CHANNELS; channel++) {
        for (int square = 0; square < GATE; square++) {
            master_solver_steps(solver, channel, square, steps);
            master_solution_load(solution, channel, square, steps);
        }
    }
    master_solver_free(solver);
    return solution;
}

static master_network *random_network(sphinx_random *random) {
    static float numbers[(MASTER_FEATURES + 2) * WIDTH + 1];
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        numbers[i] = (float)sphinx_random_below(random, 201) / 1000 - 0.1f;
    master_network *network =
        master_network_new(2, (int32_t[]){MASTER_FEATURES, WIDTH, 1}, numbers, GATE, numbers);
    CHECK(network);
    CHECK(!master_network_new(2, (int32_t[]){MASTER_FEATURES, WIDTH + 1, 1}, numbers, GATE, NULL));
    return network;
}

/* The solver finds a lone player's chance to win in one turn in another way. The endgame may only exceed it,
 * as it lets a look change the way that led there. */
static void check_endgame(const master_solution *solution, sphinx_random *random) {
    const float rounding = 0.6f / (MASTER_CERTAIN * MASTER_STEPS_PER_UNIT);
    static endgame_finishes finishes;
    int agreed = 0, trials = 2000;
    sphinx_state state;
    CHECK(sphinx_state_init(&state, 1, NULL, 1));
    for (int trial = 0; trial < trials; trial++) {
        state.at[0] = (int16_t)sphinx_random_below(random, GATE);
        state.hands[0] = (uint8_t)sphinx_random_below(random, SPHINX_HANDS);
        int knowledge = (int)sphinx_random_below(random, MASTER_KNOWLEDGES);
        endgame_find(&finishes, solution, &state, 0);
        float solved = master_look_up_one(solution, state.at[0], state.hands[0], knowledge, MASTER_IN_ONE);
        float excess = endgame_chance(&finishes, solution, knowledge) - solved / MASTER_CERTAIN;
        CHECK(excess > -rounding);
        agreed += excess < rounding;
    }
    CHECK(agreed > trials * 9 / 10);
}

/* One player is shown the true state, and its twin only what the seat has seen. They must always agree. */
static void check_twins(const master_model *model, master_settings settings, int players,
                        sphinx_random *random) {
    const sphinx_board *board = &model->solution->board;
    master_search *search = master_search_new();
    master_player *shown = master_player_new(model, search, settings),
                  *twin = master_player_new(model, search, settings);
    sphinx_state state;
    CHECK(sphinx_state_init(&state, players, NULL, 4));
    sphinx_deal(&state, random);
    while (state.phase != SPHINX_PHASE_OVER) {
        if (state.phase == SPHINX_PHASE_ROLL) sphinx_roll_random(board, &state, random);
        sphinx_state before = state, hidden_before = state;
        sphinx_state_hide(&hidden_before, 0);
        sphinx_action legal[SPHINX_MAX_LEGAL], path[SPHINX_MAX_PATH];
        sphinx_action action =
            legal[sphinx_random_below(random, (uint32_t)sphinx_legal(board, &state, legal))];
        if (state.seat == 0) {
            float chance, twin_chance;
            CHECK(master_line_after(shown, &state, action, path, &chance) > 0 && chance >= 0 && chance <= 1);
            action = master_choose(shown, &state, &chance);
            CHECK(sphinx_is_legal(board, &state, action) && chance >= 0 && chance <= 1);
            CHECK(master_choose(twin, &hidden_before, &twin_chance) == action && twin_chance == chance);
        }
        sphinx_apply(board, &state, action);
        sphinx_state hidden = state;
        sphinx_state_hide(&hidden, 0);
        master_observe(shown, &before, action, &state);
        master_observe(twin, &hidden_before, action, &hidden);
    }
    master_player_free(shown);
    master_player_free(twin);
    master_search_free(search);
}

/* What a player expects the last action of its turn to give away is what that action then does give away.
 * Returns in how many turns that was anything. */
static int check_giving_away(const master_model *model, sphinx_random *random) {
    const master_solution *solution = model->solution;
    master_search *search = master_search_new();
    master_player *player = master_player_new(model, search, master_level(MASTER_LEVELS));
    sphinx_state state;
    CHECK(sphinx_state_init(&state, 2, NULL, 3));
    sphinx_deal(&state, random);
    int telling_turns = 0;
    while (state.phase != SPHINX_PHASE_OVER) {
        if (state.phase == SPHINX_PHASE_ROLL) sphinx_roll_random(&solution->board, &state, random);
        sphinx_state before = state;
        sphinx_action legal[SPHINX_MAX_LEGAL];
        sphinx_action action =
            legal[sphinx_random_below(random, (uint32_t)sphinx_legal(&solution->board, &state, legal))];
        sphinx_apply(&solution->board, &state, action);
        int kind = sphinx_action_kind(action), offset = action - kind,
            swap = kind == SPHINX_SWAP ? offset : SPHINX_NONE;
        int slot =
            kind == SPHINX_PEEK && !(with_deduction(before.looked[0]) >> offset & 1) ? offset : SPHINX_NONE;
        bool ends_turn = before.seat == 0 && state.phase == SPHINX_PHASE_ROLL && kind != SPHINX_GUESS;
        float expected[SPHINX_ARRANGEMENTS];
        player_enter_turn(player, &before);
        if (ends_turn) player_give_away(player, MASTER_INFER_FROM_NETWORKS, &state, slot, swap, expected);
        master_observe(player, &before, action, &state);
        bool tells = false;
        for (int i = 0; ends_turn && i < SPHINX_ARRANGEMENTS; i++) {
            int now = after_swap(&solution->knowledge, i, swap);
            CHECK(evidence_odds(&player->evidence[0], styles_used(MASTER_INFER_FROM_NETWORKS), now) == expected[i]);
            tells |= expected[i] != expected[0];
        }
        telling_turns += tells;
    }
    master_player_free(player);
    master_search_free(search);
    return telling_turns;
}

int main(void) {
    sphinx_random random = {1};
    sphinx_board board;
    CHECK(sphinx_board_init(&board, GATE, (const uint8_t[]){SPHINX_SNAKES}, 1));
    for (int colour = 0; colour < SPHINX_COLOURS; colour++)
        CHECK(sphinx_board_add_card(&board, 1 + colour, colour));
    CHECK(sphinx_board_add_mummy(&board, 7) && sphinx_board_add_door(&board, 8, 11));
    master_solution *solution = solve(&board);
    CHECK(master_solution_turns(solution) > 2 && master_solution_turns(solution) < 8);
    check_endgame(solution, &random);
    master_network *network = random_network(&random);
    const master_model models[] = {{solution, network}, {solution, NULL}};

    master_settings thinking = master_level(MASTER_LEVELS), hurried = thinking;
    thinking.samples = 2;
    hurried.limit = 3;
    const master_settings settings[] = {master_level(1), master_level(6), master_racer(), hurried, thinking};
    for (int i = 0; i < 5; i++) check_twins(&models[i % 2], settings[i], 4 - i % 3, &random);
    check_twins(&models[0], master_level(MASTER_LEVELS), 2, &random);
    thinking.samples = MASTER_DEFAULT_SAMPLES + 1; /* the least effort */
    thinking.limit = 2000;
    check_twins(&models[0], thinking, 2, &random);
    int telling_turns = 0;
    for (int game = 0; game < 4; game++) telling_turns += check_giving_away(&models[0], &random);
    CHECK(telling_turns > 0);

    const master_seat seats[] = {{&models[1], master_level(MASTER_LEVELS), MASTER_SEAT_MASTER, true, 0},
                                 {&models[1], master_racer(), MASTER_SEAT_PLANNER, false, 1}};
    static master_example examples[20];
    master_forecasts forecasts = {{0}, {0}, {0}};
    int8_t winners[2];
    int count = master_play_games(seats, 2, 8, 1, 2, winners, examples, 20, &forecasts);
    CHECK(count > 0 && examples[count - 1].result >= 0);
    for (int i = 0; i < MASTER_FEATURES; i++) CHECK(isfinite(examples[0].inputs[0].features[i]));
    master_network_free(network);
    master_solution_free(solution);
    return 0;
}
