/* Uniformly random games. */
#include "hash.h"
#include "steps.h"

uint32_t sphinx_random_below(sphinx_random *random, uint32_t bound) { return random_below(random, bound); }

/* Returns a set that holds only the member with this index, or nothing if the set is too small. */
static unsigned nth_member(unsigned set, uint32_t index) {
    while (index--) set &= set - 1;
    return set & (0u - set);
}

void sphinx_deal(sphinx_state *state, sphinx_random *random) {
    unsigned unused = SPHINX_HANDS - 1;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) unused &= ~(1u << state->sphinxes[slot]);
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        if (state->sphinxes[slot] != SPHINX_UNKNOWN) continue;
        unsigned colour = nth_member(unused, random_below(random, (uint32_t)set_size(unused)));
        state->sphinxes[slot] = (uint8_t)set_first(colour);
        unused ^= colour;
    }
}

static inline void roll_random(const sphinx_board *board, sphinx_state *state, sphinx_random *random) {
    uint32_t roll = random_below(random, 36 * (uint32_t)board->face_count);
    step_roll(state, (int)(roll % 6 + 1), (int)(roll / 6 % 6 + 1), board->faces[roll / 36]);
}

void sphinx_roll_random(const sphinx_board *board, sphinx_state *state, sphinx_random *random) {
    roll_random(board, state, random);
}

/* Answers a question that comes up on a walk. Returns true if the walk goes on. */
static inline bool answer_on_walk(const sphinx_board *board, sphinx_state *state, sphinx_random *random) {
    if (state->phase == SPHINX_PHASE_TAKE) return random_below(random, 2) || step_take(board, state);
    if (state->phase == SPHINX_PHASE_PEEK) {
        int slot = (int)random_below(random, SPHINX_SLOTS + 1);
        return slot == SPHINX_SLOTS || step_peek(state, slot);
    }
    unsigned cards = stealable(state);
    return step_steal(board, state, nth_member(cards, random_below(random, (uint32_t)set_size(cards) + 1)));
}

/* Plays a game to its end, and returns the number of choices. Drawing each kind of answer
 * directly is faster than sphinx_legal and sphinx_apply. */
static uint64_t play_out(const sphinx_board *board, sphinx_state *state, sphinx_random *random) {
    sphinx_action legal[SPHINX_MAX_LEGAL];
    uint64_t choices = 0;
    while (state->phase != SPHINX_PHASE_OVER) {
        if (state->phase == SPHINX_PHASE_ROLL) roll_random(board, state, random);
        bool walks = false;
        if (state->phase == SPHINX_PHASE_MOVE) {
            int moves = list_moves(board, state, legal), count = moves + SPHINX_SWAPS * state->must_swap;
            int index = (int)random_below(random, (uint32_t)count);
            choices += count > 1;
            if (index >= moves)
                step_swap(state, index - moves);
            else if (legal[index] == SPHINX_PASS)
                step_end_turn(state);
            else
                walks = step_move(board, state, legal[index]);
        } else if (state->phase == SPHINX_PHASE_GUESS) {
            int count = sphinx_legal(board, state, legal);
            step_guess(state, legal[random_below(random, (uint32_t)count)] - SPHINX_GUESS);
            choices++;
        } else {
            walks = answer_on_walk(board, state, random);
            choices++;
        }
        if (walks) step_walk(board, state);
        if (state->phase == SPHINX_PHASE_ROLL) step_next_seat(state);
    }
    return choices;
}

void sphinx_playouts(const sphinx_board *board, const sphinx_state *state, uint64_t count,
                     sphinx_random *random, sphinx_tally *tally) {
    for (uint64_t i = 0; i < count; i++) {
        sphinx_state game = *state;
        sphinx_deal(&game, random);
        tally->choices += play_out(board, &game, random);
        if (game.winner == SPHINX_NONE)
            tally->draws++;
        else
            tally->wins[game.winner]++;
    }
}
