/* Drives every function of sphinx.h and opponents.h through random games, and feeds the checked ones garbage.
 */
#include "check.h"
#include "opponents.h"

static sphinx_random dice = {1};

static int below(int bound) { return (int)sphinx_random_below(&dice, (uint32_t)bound); }

static sphinx_state after_path(const sphinx_board *board, sphinx_state state, const sphinx_action *path,
                               int length) {
    for (int i = 0; i < length; i++) {
        CHECK(sphinx_is_legal(board, &state, path[i]));
        sphinx_apply(board, &state, path[i]);
    }
    return state;
}

static bool same_pawns_and_hands(const sphinx_state *one, const sphinx_state *other) {
    return !memcmp(one->at, other->at, sizeof one->at) &&
           !memcmp(one->hands, other->hands, sizeof one->hands);
}

/* Every path leads to its end, and the search of moves alone misses no place that the full search finds. */
static void check_searches(const sphinx_board *board, const sphinx_state *state, sphinx_turn *full,
                           sphinx_turn *moves) {
    sphinx_action path[SPHINX_MAX_PATH];
    int ends = sphinx_turn_search(full, board, state, 1, 1, false, 3000);
    int places = sphinx_turn_search_moves(moves, board, state, true, 3000);
    if (ends == SPHINX_NONE || places == SPHINX_NONE) return;
    CHECK(sphinx_turn_count_paths(full) >= (uint64_t)ends);
    for (int end = 0; end < ends; end += 1 + below(8)) {
        sphinx_state reached = after_path(board, *state, path, sphinx_turn_path(full, end, path));
        CHECK(same_pawns_and_hands(&reached, sphinx_turn_end(full, end)));
        int place = 0;
        while (place < places && !same_pawns_and_hands(&reached, sphinx_turn_end(moves, place))) place++;
        CHECK(place < places);
    }
    const sphinx_branch *branches;
    for (int branch = 0, count = sphinx_turn_branches(moves, &branches); branch < count; branch++) {
        if (branch == 0 && branches[0].count == 0) continue;
        int end = branches[branch].ends[below(branches[branch].count)];
        int length = sphinx_turn_path_in_branch(moves, branch, 4, end, path), looks = 0;
        for (int i = 0; i < length; i++) looks += path[i] == SPHINX_PEEK + 4;
        CHECK(looks == (branch > 0));
        if (state->must_swap && state->to != board->gate)
            length = sphinx_path_add_swap(path, length, SPHINX_SWAP);
        sphinx_state reached = after_path(board, *state, path, length);
        CHECK(same_pawns_and_hands(&reached, sphinx_turn_end(moves, end)));
    }
}

static void check_knowledge(const sphinx_arrangements *possible, const sphinx_state *state) {
    uint16_t numbers[SPHINX_ARRANGEMENTS];
    int count = sphinx_arrangements_list(possible, state, state->seat, numbers), found = 0;
    for (int i = 0; i < count; i++) found += numbers[i] == sphinx_arrangement_number(state->sphinxes);
    CHECK(found == 1);
}

static void test_games(sphinx_turn *full, sphinx_turn *moves) {
    int wins = 0;
    for (int game = 0; game < 40; game++) {
        sphinx_board board;
        random_board(&board, &dice, game == 0 ? SPHINX_MAX_GATE : 12 + below(60));
        sphinx_routes *routes = sphinx_routes_new(&board);
        sphinx_state state;
        sphinx_arrangements possible;
        sphinx_arrangements_init(&possible);
        CHECK(sphinx_state_init(&state, 2 + game % 3, NULL, 8));
        sphinx_deal(&state, &dice);
        while (state.phase != SPHINX_PHASE_OVER) {
            if (state.phase == SPHINX_PHASE_ROLL) sphinx_roll_random(&board, &state, &dice);
            CHECK(sphinx_state_is_valid(&board, &state));
            if (below(6) == 0 && state.phase != SPHINX_PHASE_GUESS)
                check_searches(&board, &state, full, moves);
            if (below(10) == 0) check_knowledge(&possible, &state);
            sphinx_action legal[SPHINX_MAX_LEGAL];
            sphinx_action action = legal[below(sphinx_legal(&board, &state, legal))];
            if (below(4)) action = sphinx_planner_action(routes, moves, &state, below(2000));
            sphinx_state before = state;
            state = after_path(&board, state, &action, 1);
            CHECK(sphinx_state_hash(&before) != sphinx_state_hash(&state));
            if (state.phase != SPHINX_PHASE_OVER) sphinx_arrangements_follow(&possible, action);
        }
        wins += state.winner != SPHINX_NONE;
        sphinx_routes_free(routes);
    }
    CHECK(wins > 10);
}

/* A state that passes the check must be safe to play on, however it was made. */
static void test_damaged_states(sphinx_turn *turn) {
    sphinx_board board;
    random_board(&board, &dice, 21);
    sphinx_state state = {.phase = SPHINX_PHASE_OVER};
    int accepted = 0, refused = 0;
    for (int trial = 0; trial < 60000; trial++) {
        if (state.phase == SPHINX_PHASE_OVER) sphinx_state_init(&state, 2 + below(3), NULL, 4);
        if (state.phase == SPHINX_PHASE_ROLL) sphinx_roll_random(&board, &state, &dice);
        sphinx_state damaged = state;
        for (int i = below(3); i >= 0; i--) {
            size_t byte = (size_t)below(offsetof(sphinx_state, round));
            bool is_bool =
                byte == offsetof(sphinx_state, must_swap) || byte == offsetof(sphinx_state, peeked);
            ((uint8_t *)&damaged)[byte] = (uint8_t)below(is_bool ? 2 : below(4) ? 23 : 256);
        }
        if (sphinx_state_is_valid(&board, &damaged)) {
            sphinx_tally tally = {{0}, 0, 0};
            sphinx_playouts(&board, &damaged, 1, &dice, &tally);
            if (++accepted % 8 == 0) sphinx_turn_search(turn, &board, &damaged, 1, 1, true, 200);
        } else {
            refused++;
        }
        sphinx_action legal[SPHINX_MAX_LEGAL];
        int count = sphinx_legal(&board, &state, legal);
        sphinx_apply(&board, &state, legal[below(count)]);
    }
    CHECK(accepted > 1000 && refused > 1000);
}

static void test_text(void) {
    char text[SPHINX_ACTION_TEXT];
    int named = 0;
    for (sphinx_action action = -5; action < SPHINX_ACTIONS + 5; action++) {
        if (!*sphinx_action_text(action, text)) continue;
        CHECK(sphinx_action_parse(text) == action);
        named++;
    }
    CHECK(named == 2 + 9 + 3 * 6 + 120 + 3 * 99);
    CHECK(sphinx_action_parse("") == SPHINX_NONE && sphinx_action_parse("move:+0") == SPHINX_NONE);

    const char *lines[] = {
        "newgame players 2 seat 1 rounds 100 seed 1", CLASSIC_BOARD_LINE, "play 2 peek:e3",
        "view seat 1 round 3 at 16,40 hands red+blue,- dice 5,snakes to 17 peeked no robbed - "
        "known ?,?,?,?,?,?",
        "go time 9970 inc 100 legal peek:g1 skip"};
    static sphinx_game game;
    for (int trial = 0; trial < 3000; trial++) {
        bool asked = false;
        for (int i = 0; i < 5; i++) {
            char line[400];
            strcpy(line, lines[i]);
            if (trial && below(3) == 0) line[below((int)strlen(line))] = "0123456789,:+- \0x"[below(17)];
            asked = sphinx_game_read(&game, line);
        }
        if (trial == 0) CHECK(asked && game.state.looked[1] == 32 && game.state.hands[0] == 17);
        sphinx_action legal[SPHINX_MAX_LEGAL];
        if (asked) CHECK(sphinx_legal(&game.board, &game.state, legal) > 0);
    }
}

int main(void) {
    sphinx_turn *full = sphinx_turn_new(), *moves = sphinx_turn_new();
    test_games(full, moves);
    test_damaged_states(full);
    test_text();
    sphinx_turn_free(full);
    sphinx_turn_free(moves);
    return 0;
}
