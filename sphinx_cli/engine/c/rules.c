/* Stepping a game: legal actions, rolls, actions and forfeits. */
#include "steps.h"

int sphinx_action_kind(sphinx_action action) {
    static const int kinds[] = {SPHINX_ENTER, SPHINX_BACK, SPHINX_FORWARD, SPHINX_GUESS, SPHINX_STEAL,
                                SPHINX_TAKE,  SPHINX_PEEK, SPHINX_SWAP,    SPHINX_SKIP};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (action >= kinds[i]) return kinds[i];
    return SPHINX_PASS;
}

/* Lists one action for each member of a set, and then `skip`. */
static int list_offer(int kind, unsigned set, sphinx_action *legal) {
    int count = 0;
    for (; set; set &= set - 1) legal[count++] = (sphinx_action)(kind + set_first(set));
    legal[count++] = SPHINX_SKIP;
    return count;
}

static int list_guesses(unsigned hand, sphinx_action *legal) {
    int count = 0;
    for (unsigned firsts = hand; firsts; firsts &= firsts - 1) {
        int first = set_first(firsts);
        unsigned others = hand ^ 1u << first;
        for (unsigned seconds = others; seconds; seconds &= seconds - 1) {
            int second = set_first(seconds);
            for (unsigned thirds = others ^ 1u << second; thirds; thirds &= thirds - 1)
                legal[count++] = (sphinx_action)(SPHINX_GUESS + 36 * first + 6 * second + set_first(thirds));
        }
    }
    return count;
}

int sphinx_legal(const sphinx_board *board, const sphinx_state *state, sphinx_action *legal) {
    switch (state->phase) {
    case SPHINX_PHASE_MOVE: {
        int count = list_moves(board, state, legal);
        if (state->must_swap)
            for (int swap = 0; swap < SPHINX_SWAPS; swap++)
                legal[count++] = (sphinx_action)(SPHINX_SWAP + swap);
        return count;
    }
    case SPHINX_PHASE_STEAL: return list_offer(SPHINX_STEAL, stealable(state), legal);
    case SPHINX_PHASE_TAKE: return list_offer(SPHINX_TAKE, board->card[state->at[state->seat]], legal);
    case SPHINX_PHASE_PEEK: return list_offer(SPHINX_PEEK, SPHINX_ALL_PEEKS, legal);
    case SPHINX_PHASE_GUESS: return list_guesses(state->hands[state->seat], legal);
    default: return 0;
    }
}

bool sphinx_is_legal(const sphinx_board *board, const sphinx_state *state, int action) {
    sphinx_action legal[SPHINX_MAX_LEGAL];
    int count = sphinx_legal(board, state, legal);
    for (int i = 0; i < count; i++)
        if (legal[i] == action) return true;
    return false;
}

void sphinx_roll(sphinx_state *state, int first, int second, int face) {
    step_roll(state, first, second, face);
}

void sphinx_apply(const sphinx_board *board, sphinx_state *state, sphinx_action action) {
    step_apply(board, state, action);
    if (state->phase == SPHINX_PHASE_ROLL) step_next_seat(state);
}

/* Takes out a set of seats, and returns the set of those that play on. */
static unsigned remove_seats(sphinx_state *state, unsigned seats) {
    unsigned playing = 0;
    for (int seat = 0; seat < state->players; seat++) {
        if (seats >> seat & 1) {
            state->at[seat] = SPHINX_NONE;
            state->hands[seat] = 0;
        }
        if (state->at[seat] != SPHINX_NONE) playing |= 1u << seat;
    }
    if (set_size(playing) < 2) step_finish(state, playing ? set_first(playing) : SPHINX_NONE);
    return playing;
}

void sphinx_forfeit(sphinx_state *state) {
    if (set_size(remove_seats(state, 1u << state->seat)) < 2) return;
    step_end_turn(state);
    step_next_seat(state);
}

void sphinx_forfeit_at_start(sphinx_state *state, unsigned seats) {
    unsigned playing = remove_seats(state, seats);
    if (set_size(playing) > 1) state->seat = (uint8_t)set_first(playing);
}
