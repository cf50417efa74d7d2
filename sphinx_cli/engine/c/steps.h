/* The steps of the rules. They are inline, because playouts and the turn search run them in their
 * inner loops. A step that ends the turn leaves SPHINX_PHASE_ROLL; step_next_seat then moves on. */
#ifndef SPHINX_STEPS_H
#define SPHINX_STEPS_H

#include <string.h>

#include "sphinx.h"

enum { GUARD_SLOTS = (1 << SPHINX_GUARDS) - 1 };

/* Returns the size of a set of colours or slots. */
static inline int set_size(unsigned set) {
    static const uint8_t sizes[SPHINX_HANDS] = {
        0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4, 1, 2, 2, 3, 2, 3, 3, 4, 2, 3, 3, 4, 3, 4, 4, 5,
        1, 2, 2, 3, 2, 3, 3, 4, 2, 3, 3, 4, 3, 4, 4, 5, 2, 3, 3, 4, 3, 4, 4, 5, 3, 4, 4, 5, 4, 5, 5, 6};
    return sizes[set];
}

/* Returns the lowest member of a set that is not empty. */
static inline int set_first(unsigned set) { return set_size((set & (0u - set)) - 1); }

/* Returns whether any pawn is on a square, by comparing all four seats at once. */
static inline bool is_occupied(const sphinx_state *state, int square) {
    const uint64_t ones = 0x0001000100010001u;
    uint64_t squares;
    memcpy(&squares, state->at, sizeof squares);
    uint64_t difference = squares ^ (uint64_t)square * ones;
    return ((difference - ones) & ~difference & ones << 15) != 0;
}

/* Returns the opponent whose pawn is on a square, or SPHINX_NONE. */
static inline int opponent_on(const sphinx_state *state, int square) {
    for (int seat = 0; seat < state->players; seat++)
        if (state->at[seat] == square && seat != state->seat) return seat;
    return SPHINX_NONE;
}

/* Returns whether a hand allows the walk from a square to the gate, given a large enough die. */
static inline bool may_enter(const sphinx_board *board, int square, unsigned hand) {
    return set_size(hand & ~(unsigned)board->cards_ahead[square]) >= SPHINX_GUARDS;
}

/* Returns where a pawn stands after a walk that ends on `to`. */
static inline int landing_square(const sphinx_board *board, int to) {
    return board->door[to] ? board->door[to] : to;
}

/* Writes the legal actions of SPHINX_PHASE_MOVE but for the swaps, and returns their number. */
static inline int list_moves(const sphinx_board *board, const sphinx_state *state, sphinx_action *legal) {
    int square = state->at[state->seat], count = 0, largest = 0;
    for (int i = 0; i < 3 && state->dice[i]; i++) {
        int die = state->dice[i];
        bool is_new = die > largest;
        largest = die;
        /* Written first and counted only if legal: a branch here is too hard to predict. */
        legal[count] = (sphinx_action)(SPHINX_FORWARD + die);
        count += is_new & (square + die < board->gate) & !is_occupied(state, square + die);
        legal[count] = (sphinx_action)(SPHINX_BACK + die);
        count += is_new & (square >= die) & !is_occupied(state, square - die);
    }
    bool may_pass = count == 0 && !state->must_swap;
    if (square + largest >= board->gate && may_enter(board, square, state->hands[state->seat])) {
        for (int i = 0; i < 3; i++) {
            int die = state->dice[i];
            if (square + die >= board->gate && (i == 0 || die != state->dice[i - 1]))
                legal[count++] = (sphinx_action)(SPHINX_ENTER + die);
        }
    }
    if (may_pass) legal[count++] = SPHINX_PASS;
    return count;
}

/* Returns whether there is a pawn on a square that the seat to act can rob. */
static inline bool may_steal(const sphinx_state *state, int square) {
    int victim = opponent_on(state, square);
    return victim != SPHINX_NONE && !(state->robbed >> victim & 1) &&
           (state->hands[victim] & ~state->hands[state->seat]) != 0;
}

/* In SPHINX_PHASE_STEAL, returns the colours that may be stolen. */
static inline unsigned stealable(const sphinx_state *state) {
    int victim = opponent_on(state, state->at[state->seat]);
    return state->hands[victim] & ~(unsigned)state->hands[state->seat];
}

static inline void step_end_turn(sphinx_state *state) {
    memset(state->dice, 0, sizeof state->dice);
    state->must_swap = state->peeked = false;
    state->robbed = 0;
    state->to = SPHINX_NONE;
    state->phase = SPHINX_PHASE_ROLL;
}

static inline void step_finish(sphinx_state *state, int winner) {
    step_end_turn(state);
    state->phase = SPHINX_PHASE_OVER;
    state->winner = (int16_t)winner;
}

static inline void step_next_seat(sphinx_state *state) {
    int seat = state->seat;
    do seat = seat + 1 == state->players ? 0 : seat + 1;
    while (state->at[seat] == SPHINX_NONE);
    if (seat <= state->seat) {
        if (state->round == state->rounds) {
            step_finish(state, SPHINX_NONE);
            return;
        }
        state->round++;
    }
    state->seat = (uint8_t)seat;
}

static inline void step_roll(sphinx_state *state, int first, int second, int face) {
    int low = first < second ? first : second, high = first + second - low;
    bool snakes = face == SPHINX_SNAKES;
    int third = snakes ? high : face;
    int smallest = third < low ? third : low, largest = third > high ? third : high;
    state->dice[0] = (uint8_t)smallest;
    state->dice[1] = (uint8_t)(low + high + third - smallest - largest);
    state->dice[2] = (uint8_t)(snakes ? 0 : largest);
    state->must_swap = snakes;
    state->phase = SPHINX_PHASE_MOVE;
}

static inline void step_offer_dice(sphinx_state *state) {
    if (state->dice[0] || state->must_swap)
        state->phase = SPHINX_PHASE_MOVE;
    else
        step_end_turn(state);
}

/* Applies a square's own effect. Returns true if it asks a question. */
static inline bool step_offer_square(const sphinx_board *board, sphinx_state *state, int square) {
    unsigned card = board->card[square];
    if (card & state->hands[state->seat]) {
        state->hands[state->seat] ^= (uint8_t)card;
        return false;
    }
    if (card)
        state->phase = SPHINX_PHASE_TAKE;
    else if (board->mummy[square] && !state->peeked)
        state->phase = SPHINX_PHASE_PEEK;
    else
        return false;
    return true;
}

/* Returns true if a pawn on this square can be robbed, which asks a question. */
static inline bool step_offer_steal(sphinx_state *state, int square) {
    if (!may_steal(state, square)) return false;
    state->phase = SPHINX_PHASE_STEAL;
    return true;
}

/* Walks on towards `to`, until a square asks a question or the walk ends. */
static inline void step_walk(const sphinx_board *board, sphinx_state *state) {
    int seat = state->seat, square = state->at[seat], to = state->to;
    int direction = to > square ? 1 : -1;
    while (square != to) {
        square += direction;
        if ((is_occupied(state, square) && step_offer_steal(state, square)) ||
            ((board->card[square] | board->mummy[square]) && step_offer_square(board, state, square))) {
            state->at[seat] = (int16_t)square;
            return;
        }
    }
    int landing = landing_square(board, to);
    if (landing != to) {
        int carried = opponent_on(state, landing);
        if (carried != SPHINX_NONE) state->at[carried] = (int16_t)to;
    }
    state->at[seat] = (int16_t)landing;
    state->to = SPHINX_NONE;
    if (to == board->gate)
        state->phase = SPHINX_PHASE_GUESS;
    else
        step_offer_dice(state);
}

/* The steps that return bool leave the pawn on its way, and return true if step_walk is due. */

static inline bool step_move(const sphinx_board *board, sphinx_state *state, sphinx_action action) {
    int square = state->at[state->seat];
    int die = (action - SPHINX_FORWARD) % (SPHINX_MAX_DIE + 1);
    int to = action >= SPHINX_BACK ? square - die : square + die;
    state->to = (int16_t)(action >= SPHINX_ENTER ? board->gate : to);
    int first = state->dice[0], second = state->dice[1], third = state->dice[2];
    state->dice[0] = (uint8_t)(first == die ? second : first);
    state->dice[1] = (uint8_t)((first == die) | (second == die) ? third : second);
    state->dice[2] = 0;
    return true;
}

/* Steals a colour, given as a set. The empty set declines. */
static inline bool step_steal(const sphinx_board *board, sphinx_state *state, unsigned card) {
    int square = state->at[state->seat];
    if (card) {
        int victim = opponent_on(state, square);
        state->hands[victim] ^= (uint8_t)card;
        state->hands[state->seat] |= (uint8_t)card;
        state->robbed |= (uint8_t)(1 << victim);
    }
    return !step_offer_square(board, state, square);
}

static inline bool step_take(const sphinx_board *board, sphinx_state *state) {
    state->hands[state->seat] |= board->card[state->at[state->seat]];
    return true;
}

static inline bool step_peek(sphinx_state *state, int slot) {
    state->peeked = true;
    state->looked[state->seat] |= (uint8_t)(1 << slot);
    return true;
}

/* The functions about a swap take the action's offset. These two return its slots. */
static inline int swap_guard(int swap) { return swap / SPHINX_GUARDS; }
static inline int swap_edge(int swap) { return SPHINX_GUARDS + swap % SPHINX_GUARDS; }

/* Returns a set of slots as it is after a swap. */
static inline unsigned swapped_slots(unsigned slots, int swap) {
    int guard = swap_guard(swap), edge = swap_edge(swap);
    unsigned differ = (slots >> guard ^ slots >> edge) & 1;
    return slots ^ (differ << guard | differ << edge);
}

static inline void swap_colours(uint8_t *colours, int swap) {
    uint8_t colour = colours[swap_guard(swap)];
    colours[swap_guard(swap)] = colours[swap_edge(swap)];
    colours[swap_edge(swap)] = colour;
}

static inline void step_swap(sphinx_state *state, int swap) {
    swap_colours(state->sphinxes, swap);
    for (int seat = 0; seat < state->players; seat++)
        state->looked[seat] = (uint8_t)swapped_slots(state->looked[seat], swap);
    state->must_swap = false;
    step_offer_dice(state);
}

/* Writes the three colours of a guess, given the action's offset. */
static inline void guess_colours(int guess, uint8_t *colours) {
    colours[0] = (uint8_t)(guess / 36);
    colours[1] = (uint8_t)(guess / 6 % 6);
    colours[2] = (uint8_t)(guess % 6);
}

static inline void step_guess(sphinx_state *state, int guess) {
    uint8_t colours[SPHINX_GUARDS];
    guess_colours(guess, colours);
    state->looked[state->seat] |= GUARD_SLOTS;
    if (memcmp(colours, state->sphinxes, sizeof colours) == 0) {
        step_finish(state, state->seat);
        return;
    }
    state->at[state->seat] = 0;
    state->hands[state->seat] = 0;
    memset(state->dice, 0, sizeof state->dice);
    step_offer_dice(state);
}

/* Plays a legal action, up to the next question or the end of the turn. */
static inline void step_apply(const sphinx_board *board, sphinx_state *state, sphinx_action action) {
    bool walks = false, skips = action == SPHINX_SKIP;
    switch (state->phase) {
    case SPHINX_PHASE_MOVE:
        if (action >= SPHINX_FORWARD)
            walks = step_move(board, state, action);
        else if (action == SPHINX_PASS)
            step_end_turn(state);
        else
            step_swap(state, action - SPHINX_SWAP);
        break;
    case SPHINX_PHASE_STEAL:
        walks = step_steal(board, state, skips ? 0 : 1u << (action - SPHINX_STEAL));
        break;
    case SPHINX_PHASE_TAKE: walks = skips || step_take(board, state); break;
    case SPHINX_PHASE_PEEK: walks = skips || step_peek(state, action - SPHINX_PEEK); break;
    default: step_guess(state, action - SPHINX_GUESS);
    }
    if (walks) step_walk(board, state);
}

#endif
