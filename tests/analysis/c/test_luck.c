/* Follows random games with forfeits and draws, and checks that no value depends on a colour that nobody has
 * seen. */
#include <math.h>

#include "check.h"
#include "lone_walk.h"
#include "luck_game.h"

enum { GATE = 12, WIDTH = 16, ROLLS = 3 };
typedef float chances_by_seat[SPHINX_MAX_SEATS];

/* What is checked here holds for any values, so random ones save solving the board and training. */
static luck_model random_model(const sphinx_board *board, sphinx_random *random) {
    static master_reach_chances reach[GATE * GATE];
    master_find_reach(board, reach);
    master_solution *solution = master_solution_new(board, false, (const float *)reach);
    CHECK(solution);
    for (int i = 0; i < GATE * SPHINX_HANDS * MASTER_KNOWLEDGES * MASTER_CHANNELS; i++)
        ((uint8_t *)solution->table)[i] = (uint8_t)(64 + sphinx_random_below(random, 64));
    static float weights[(MASTER_FEATURES + 2) * WIDTH + 1];
    for (size_t i = 0; i < sizeof weights / sizeof *weights; i++)
        weights[i] = (float)sphinx_random_below(random, 101) / 500 - 0.1f;
    return (luck_model){solution,
                        master_network_new(2, (int32_t[]){MASTER_FEATURES, WIDTH, 1}, weights, GATE, NULL)};
}

static void check_chances(const sphinx_state *state, const float *chances) {
    float sum = 0;
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) {
        CHECK(chances[seat] >= 0 && (state->at[seat] != SPHINX_NONE || chances[seat] == 0));
        sum += chances[seat];
    }
    CHECK(fabsf(sum - 1) < 1e-4f);
}

static void check_roll(luck_game *game, const sphinx_state *state) {
    const uint8_t rolls[ROLLS][3] = {{1, 2, SPHINX_SNAKES}, {6, 5, SPHINX_SNAKES}, {3, 3, 2}};
    chances_by_seat chances[ROLLS];
    CHECK(luck_game_after_rolls(game, rolls, ROLLS, chances));
    for (int i = 0; i < ROLLS; i++) check_chances(state, chances[i]);
}

static void check_inputs(luck_game *game, sphinx_action action) {
    master_input inputs[SPHINX_MAX_SEATS - 1];
    memset(inputs, 0xff, sizeof inputs); /* not a number, so a feature that is left out shows */
    CHECK(luck_game_inputs(game, action, inputs));
    for (int i = 0; i < MASTER_FEATURES; i++) CHECK(isfinite(inputs[0].features[i]));
}

/* Values an action with the true colours, and with others under the slots that it leaves unseen. */
static void check_action(luck_game *game, const sphinx_state *after, sphinx_action action,
                         sphinx_random *random) {
    sphinx_state other = *after;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++)
        if (!(luck_revealed(after) >> slot & 1)) other.sphinxes[slot] = SPHINX_UNKNOWN;
    sphinx_deal(&other, random);
    uint8_t sphinxes[2][SPHINX_SLOTS];
    memcpy(sphinxes[0], after->sphinxes, SPHINX_SLOTS);
    memcpy(sphinxes[1], other.sphinxes, SPHINX_SLOTS);
    chances_by_seat chances[2];
    CHECK(luck_game_after_action(game, action, (const uint8_t (*)[SPHINX_SLOTS])sphinxes, 2, chances));
    check_chances(after, chances[0]);
    CHECK(memcmp(chances[0], chances[1], sizeof *chances) == 0);
}

/* Returns how many guesses were made. */
static int check_game(luck_game *game, const luck_model *model, int players, sphinx_random *random) {
    const sphinx_board *board = &model->solution->board;
    const master_model inference = {model->solution, model->network};
    sphinx_state state;
    CHECK(sphinx_state_init(&state, players, NULL, 5));
    sphinx_deal(&state, random);
    if (players == 4) sphinx_forfeit_at_start(&state, 1);
    CHECK(luck_game_start(game, model, &inference, master_level(MASTER_LEVELS), &state));
    int guesses = 0;
    while (state.phase != SPHINX_PHASE_OVER) {
        if (state.phase == SPHINX_PHASE_ROLL) {
            check_roll(game, &state);
            int first = 1 + (int)sphinx_random_below(random, 6),
                face = board->faces[sphinx_random_below(random, 2)];
            sphinx_roll(&state, first, 4, face);
            luck_game_roll(game, first, 4, face);
        } else if (state.round == 4 && state.seat == 2) {
            sphinx_forfeit(&state);
            luck_game_forfeit(game);
        } else {
            sphinx_action legal[SPHINX_MAX_LEGAL];
            sphinx_action action =
                legal[sphinx_random_below(random, (uint32_t)sphinx_legal(board, &state, legal))];
            int kind = sphinx_action_kind(action);
            sphinx_apply(board, &state, action);
            if (kind == SPHINX_PEEK || kind == SPHINX_GUESS) check_action(game, &state, action, random);
            if (state.phase == SPHINX_PHASE_ROLL) check_inputs(game, action);
            guesses += kind == SPHINX_GUESS;
            luck_game_play(game, action);
        }
    }
    return guesses;
}

int main(void) {
    sphinx_random random = {1};
    sphinx_board board;
    CHECK(sphinx_board_init(&board, GATE, (const uint8_t[]){SPHINX_SNAKES, 2}, 2));
    for (int colour = 0; colour < SPHINX_COLOURS; colour++)
        CHECK(sphinx_board_add_card(&board, 1 + colour, colour));
    CHECK(sphinx_board_add_mummy(&board, 7) && sphinx_board_add_door(&board, 8, 11));
    const luck_model model = random_model(&board, &random);
    luck_game *game = luck_game_new();
    CHECK(game && model.network);
    int guesses = 0;
    for (int players = 2; players <= SPHINX_MAX_SEATS; players++)
        guesses += check_game(game, &model, players, &random);
    CHECK(guesses > 0);
    luck_game_free(game);
    master_network_free((master_network *)model.network);
    master_solution_free((master_solution *)model.solution);
    return 0;
}
