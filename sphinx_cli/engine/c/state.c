/* Making, checking and hashing a state. */
#include "hash.h"
#include "steps.h"

static bool colours_are_valid(const uint8_t *sphinxes) {
    unsigned seen = 0;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        int colour = sphinxes[slot];
        if (colour == SPHINX_UNKNOWN) continue;
        if (colour >= SPHINX_COLOURS || seen >> colour & 1) return false;
        seen |= 1u << colour;
    }
    return true;
}

bool sphinx_state_init(sphinx_state *state, int players, const uint8_t *sphinxes, int rounds) {
    if (players < 1 || players > SPHINX_MAX_SEATS || rounds < 1) return false;
    if (sphinxes && !colours_are_valid(sphinxes)) return false;
    *state = (sphinx_state){
        .to = SPHINX_NONE, .players = (int16_t)players, .winner = SPHINX_NONE, .round = 1, .rounds = rounds};
    for (int seat = players; seat < SPHINX_MAX_SEATS; seat++) state->at[seat] = SPHINX_NONE;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++)
        state->sphinxes[slot] = sphinxes ? sphinxes[slot] : SPHINX_UNKNOWN;
    return true;
}

/* Returns a seat's square, or the end of the walk that it is on. */
static int resting_square(const sphinx_state *state, int seat) {
    return seat == state->seat && state->to != SPHINX_NONE ? state->to : state->at[seat];
}

static bool seats_are_valid(const sphinx_board *board, const sphinx_state *state) {
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) {
        int square = state->at[seat];
        if (state->hands[seat] >= SPHINX_HANDS || state->looked[seat] > SPHINX_ALL_PEEKS) return false;
        if (square == SPHINX_NONE) continue;
        if (seat >= state->players || square < 0 || square > board->gate) return false;
        if (square == board->gate && seat != state->seat) return false;
        /* Pawns share only the start, but one that walks may pass another. */
        for (int other = 0; other < seat; other++)
            if (resting_square(state, seat) > 0 &&
                resting_square(state, other) == resting_square(state, seat))
                return false;
    }
    return true;
}

static bool dice_are_valid(const sphinx_state *state) {
    for (int i = 0; i < 3; i++) {
        int die = state->dice[i];
        if (die > SPHINX_MAX_DIE) return false;
        if (die && i > 0 && (!state->dice[i - 1] || state->dice[i - 1] > die)) return false;
    }
    return true;
}

/* A walk must be no longer than a die, and must arrive at the gate with cards to lay out. */
static bool walk_is_valid(const sphinx_board *board, const sphinx_state *state) {
    int square = state->at[state->seat], to = state->to;
    if (to < 0 || to > board->gate || square == board->gate || state->dice[2]) return false;
    if (to - square > SPHINX_MAX_DIE || square - to > SPHINX_MAX_DIE) return false;
    unsigned hand = state->hands[state->seat];
    if (state->phase == SPHINX_PHASE_STEAL) hand &= ~(unsigned)board->card[square];
    return to < board->gate || may_enter(board, square, hand);
}

static bool phase_is_valid(const sphinx_board *board, const sphinx_state *state) {
    int square = state->at[state->seat];
    unsigned hand = state->hands[state->seat];
    bool has_dice = state->dice[0] || state->must_swap;
    bool stands = state->to == SPHINX_NONE && square < board->gate;
    switch (state->phase) {
    case SPHINX_PHASE_ROLL: return stands && !has_dice && !state->peeked && !state->robbed;
    case SPHINX_PHASE_MOVE: return stands && has_dice;
    case SPHINX_PHASE_STEAL: return walk_is_valid(board, state) && may_steal(state, square);
    case SPHINX_PHASE_TAKE: return walk_is_valid(board, state) && board->card[square] & ~hand;
    case SPHINX_PHASE_PEEK: return walk_is_valid(board, state) && board->mummy[square] && !state->peeked;
    case SPHINX_PHASE_GUESS:
        return state->to == SPHINX_NONE && square == board->gate && set_size(hand) >= SPHINX_GUARDS;
    default: return false;
    }
}

bool sphinx_state_is_valid(const sphinx_board *board, const sphinx_state *state) {
    if (state->players < 1 || state->players > SPHINX_MAX_SEATS || state->seat >= state->players)
        return false;
    if (state->round < 1 || state->round > state->rounds) return false;
    if (state->winner < SPHINX_NONE || state->winner >= state->players) return false;
    if (!colours_are_valid(state->sphinxes) || !seats_are_valid(board, state) || !dice_are_valid(state))
        return false;
    if (state->phase == SPHINX_PHASE_OVER) return true;
    return state->winner == SPHINX_NONE && state->at[state->seat] != SPHINX_NONE &&
           phase_is_valid(board, state);
}

uint64_t sphinx_state_hash(const sphinx_state *state) {
    uint64_t rounds = (uint64_t)(uint32_t)state->round << 32 | (uint32_t)state->rounds;
    uint64_t seats = (uint64_t)(uint16_t)state->players << 16 | (uint16_t)state->winner;
    return hash_mix(hash_mix(hash_turn(state) ^ rounds) ^ seats);
}

void sphinx_state_hide(sphinx_state *state, int seat) {
    for (int slot = 0; slot < SPHINX_SLOTS; slot++)
        if (!(state->looked[seat] >> slot & 1)) state->sphinxes[slot] = SPHINX_UNKNOWN;
}
