#include "lone_walk.h"

static sphinx_state lone_state(int square, const uint8_t *dice) {
    sphinx_state state;
    sphinx_state_init(&state, 2, NULL, 1);
    state.at[0] = (int16_t)square;
    state.at[1] = SPHINX_NONE;
    state.phase = SPHINX_PHASE_MOVE;
    memcpy(state.dice, dice, sizeof state.dice);
    return state;
}

int lone_rolls(const sphinx_board *board, master_roll *rolls) {
    int count = 0;
    for (int number = 0; number < 36 * board->face_count; number++) {
        sphinx_state state;
        step_roll(&state, number % 6 + 1, number / 6 % 6 + 1, board->faces[number / 36]);
        int same = 0;
        while (same < count && memcmp(rolls[same].dice, state.dice, sizeof state.dice) != 0) same++;
        if (same == count)
            rolls[count++] = (master_roll){{state.dice[0], state.dice[1], state.dice[2]}, state.must_swap, 0};
        rolls[same].ways++;
    }
    return count;
}

int lone_moves(const sphinx_board *board, int square, const uint8_t *dice, sphinx_action *moves) {
    sphinx_state state = lone_state(square, dice);
    sphinx_action legal[SPHINX_MAX_LEGAL];
    int count = list_moves(board, &state, legal); /* with no cards there is no `enter` */
    if (legal[0] == SPHINX_PASS) return 0;
    memcpy(moves, legal, (size_t)count * sizeof *moves);
    return count;
}

lone_walk lone_play(const sphinx_board *board, int square, uint8_t *dice, sphinx_action action) {
    sphinx_state state = lone_state(square, dice);
    step_move(board, &state, action);
    memcpy(dice, state.dice, sizeof state.dice);
    lone_walk walk = {.to = state.to};
    step_walk(board, &state);
    while (state.phase == SPHINX_PHASE_TAKE || state.phase == SPHINX_PHASE_PEEK) {
        bool is_card = state.phase == SPHINX_PHASE_TAKE;
        walk.stops[walk.stop_count++] = (uint8_t)(is_card ? set_first(board->card[state.at[0]]) : LONE_LOOK);
        step_apply(board, &state, SPHINX_SKIP);
    }
    walk.landing = state.at[0];
    return walk;
}

enum { BY_FIRST_DIE = 1, PASSED = 2, LANDED = 4 };

/* Marks the squares that these dice can touch. `first` is BY_FIRST_DIE if no die is used yet. */
static void mark_reach(const sphinx_board *board, int square, const uint8_t *dice, int first,
                       uint8_t *marks) {
    sphinx_action moves[6];
    int count = lone_moves(board, square, dice, moves);
    for (int i = 0; i < count; i++) {
        uint8_t left[3] = {dice[0], dice[1], dice[2]};
        lone_walk walk = lone_play(board, square, left, moves[i]);
        for (int passed = walk.to; passed != square; passed += walk.to > square ? -1 : 1)
            marks[passed] |= (uint8_t)(PASSED | first);
        marks[walk.to] |= LANDED;
        if (left[0]) mark_reach(board, walk.landing, left, 0, marks);
    }
}

void master_find_reach(const sphinx_board *board, master_reach_chances *reach) {
    master_roll rolls[MASTER_MAX_ROLLS];
    int roll_count = lone_rolls(board, rolls), gate = board->gate;
    float total = (float)(36 * board->face_count);
    for (int from = 0; from < gate; from++) {
        int ways[SPHINX_MAX_GATE][3] = {{0}};
        for (int roll = 0; roll < roll_count; roll++) {
            uint8_t marks[SPHINX_MAX_GATE] = {0};
            mark_reach(board, from, rolls[roll].dice, BY_FIRST_DIE, marks);
            for (int to = 0; to < gate; to++)
                for (int kind = 0; kind < 3; kind++)
                    ways[to][kind] += (marks[to] >> kind & 1) * rolls[roll].ways;
        }
        for (int to = 0; to < gate; to++)
            *reach++ = (master_reach_chances){(float)ways[to][0] / total, (float)ways[to][1] / total,
                                              (float)ways[to][2] / total};
    }
}
