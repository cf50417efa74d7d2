/* Solves a small board, plays on it in every way, and checks that master knows only what its seat has seen.
 */
#include <math.h>

#include "check.h"
#include "endgame.h"
#include "player.h"
#include "self_play.h"
#include "turns_alone.h"

enum { GATE = 12, WIDTH = 16 };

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

/* Returns the distance between two sets of odds, once each is scaled to add up to 1. */
static float distance(const float *one, const float *other, int count) {
    float totals[2] = {0, 0}, sum = 0;
    for (int i = 0; i < count; i++) totals[0] += one[i], totals[1] += other[i];
    for (int i = 0; i < count; i++) sum += fabsf(one[i] / totals[0] - other[i] / totals[1]);
    return sum;
}

/* Adds how far a player's turns moved its opponent's belief, and by how much the player's forecast missed. */
static void measure_giving_away(const master_model *model, sphinx_random *random, float *moved,
                                float *missed) {
    const master_solution *solution = model->solution;
    master_search *search = master_search_new();
    master_player *player = master_player_new(model, search, master_level(MASTER_LEVELS));
    player->settings.samples = 0;
    sphinx_state state;
    CHECK(sphinx_state_init(&state, 2, NULL, 4));
    sphinx_deal(&state, random);
    while (state.phase != SPHINX_PHASE_OVER) {
        if (state.phase == SPHINX_PHASE_ROLL) sphinx_roll_random(&solution->board, &state, random);
        sphinx_state before = state;
        sphinx_action legal[SPHINX_MAX_LEGAL];
        int count = sphinx_legal(&solution->board, &state, legal);
        sphinx_action action = state.seat ? legal[sphinx_random_below(random, (uint32_t)count)]
                                          : master_choose(player, &state, NULL);
        sphinx_apply(&solution->board, &state, action);
        int swap = action - SPHINX_SWAP, place = SPHINX_NONE;
        if (before.seat == 0 && !before.dice[0] && sphinx_action_kind(action) == SPHINX_SWAP) {
            master_belief own;
            CHECK(player_believe(player, &before, &own) && search_start(search, model, &before, &own, 1000));
            for (int outlook = 0; outlook < search->outlooks.count - 1; outlook++)
                if (search->outlooks.items[outlook].swap == swap)
                    place = secrecy_place(&player->secrecy, search, &player->turn, 0, outlook);
        }
        master_belief its; /* all that the opponent may think possible */
        belief_from_looks(&its, &solution->knowledge, before.sphinxes, before.looked[1], NULL);
        float prior[SPHINX_ARRANGEMENTS], forecast[SPHINX_ARRANGEMENTS], read[SPHINX_ARRANGEMENTS];
        for (int i = 0; place != SPHINX_NONE && i < its.count; i++) {
            prior[i] = player_given_away(player, SPHINX_NONE, SPHINX_NONE, its.arrangements[i]);
            forecast[i] = player_given_away(player, SPHINX_NONE, place, its.arrangements[i]);
        }
        master_observe(player, &before, action, &state);
        if (place == SPHINX_NONE) continue;
        for (int i = 0; i < its.count; i++)
            read[i] =
                evidence_total(player->evidence, solution->knowledge.swapped[swap][its.arrangements[i]]);
        *moved += distance(prior, read, its.count);
        *missed += distance(forecast, read, its.count);
    }
    master_player_free(player);
    master_search_free(search);
}

int main(void) {
    sphinx_random random = {1};
    sphinx_board board;
    CHECK(sphinx_board_init(&board, GATE, (const uint8_t[]){SPHINX_SNAKES}, 1));
    for (int colour = 0; colour < SPHINX_COLOURS; colour++)
        CHECK(sphinx_board_add_card(&board, 1 + colour, colour));
    CHECK(sphinx_board_add_mummy(&board, 7) && sphinx_board_add_door(&board, 8, 11));
    master_solution *solution = sphinx_solve(&board);
    CHECK(solution && master_solution_turns(solution) > 2 && master_solution_turns(solution) < 8);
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
    float moved = 0, missed = 0;
    for (int game = 0; game < 8; game++) measure_giving_away(&models[1], &random, &moved, &missed);
    CHECK(moved > 0.5f && missed < moved / 4);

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
