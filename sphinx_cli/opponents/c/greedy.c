/* `greedy`: looks under the guards, fetches their cards and goes to the gate, one die at a time.
 * It plays the first of the legal actions with the lowest cost. */
#include <limits.h>

#include "routes.h"

enum {
    BEST = -1000000,
    WORST = 1000000,
    /* What a look and a card are worth, in steps, while a guard is unknown. */
    LOOK_STEPS = 1000,
    CARD_STEPS = 3
};

typedef struct {
    int square;
    unsigned hand;
    bool offers_look;
} walk_result;

/* Tries a walk as if the seat were alone, taking every card. */
static walk_result try_walk(const sphinx_board *board, sphinx_state state, sphinx_action action) {
    bool offers_look = false;
    for (int seat = 0; seat < state.players; seat++)
        if (seat != state.seat) state.at[seat] = SPHINX_NONE;
    step_apply(board, &state, action);
    while (state.to != SPHINX_NONE) {
        if (state.phase == SPHINX_PHASE_TAKE)
            step_take(board, &state);
        else
            offers_look = true;
        step_walk(board, &state);
    }
    return (walk_result){state.at[state.seat], state.hands[state.seat], offers_look};
}

static int cost_of_move(const sphinx_routes *routes, const sphinx_state *state, sphinx_action action) {
    walk_result walk = try_walk(&routes->board, *state, action);
    unsigned wanted = sets_of(state->sphinxes).guards;
    if (set_size(wanted) < SPHINX_GUARDS) {
        if (routes->has_mummies)
            return routes->to_mummy[walk.square][0] - LOOK_STEPS * walk.offers_look -
                   CARD_STEPS * set_size(walk.hand);
        wanted = (1 << SPHINX_GUARDS) - 1; /* any three cards allow a guess */
    }
    return routes->to_gate[wanted][walk.square][walk.hand & wanted];
}

static int cost_of_entering(const sphinx_routes *routes, const sphinx_state *state, sphinx_action action) {
    unsigned wanted = sets_of(state->sphinxes).guards;
    /* Without mummy hands, a wrong guess is the only way to see the guards. */
    if (set_size(wanted) < SPHINX_GUARDS) return routes->has_mummies ? WORST + 1 : BEST;
    return wanted & ~try_walk(&routes->board, *state, action).hand ? WORST + 1 : BEST;
}

/* A guard is worth 1 if its colour is known, and 2 if that card is in hand. */
static int worth_as_guard(const sphinx_state *state, int slot) {
    int colour = state->sphinxes[slot];
    return (colour != SPHINX_UNKNOWN) + (state->hands[state->seat] >> colour & 1);
}

/* Returns how many of a guess's colours could be right. */
static int fitting_colours(const sphinx_state *state, int guess) {
    known_sets sets = sets_of(state->sphinxes);
    uint8_t laid[SPHINX_GUARDS];
    guess_colours(guess, laid);
    int count = 0;
    for (int slot = 0; slot < SPHINX_GUARDS; slot++) {
        int seen = state->sphinxes[slot];
        count +=
            seen == SPHINX_UNKNOWN ? !((sets.guards | sets.edges) >> laid[slot] & 1) : seen == laid[slot];
    }
    return count;
}

static int cost_of(const sphinx_routes *routes, const sphinx_state *state, sphinx_action action) {
    int kind = sphinx_action_kind(action), offset = action - kind;
    switch (kind) {
    case SPHINX_FORWARD:
    case SPHINX_BACK: return cost_of_move(routes, state, action);
    case SPHINX_ENTER: return cost_of_entering(routes, state, action);
    case SPHINX_SWAP: /* after the other dice */
        return WORST - 3 + worth_as_guard(state, swap_guard(offset)) -
               worth_as_guard(state, swap_edge(offset));
    case SPHINX_PEEK:
        return offset < SPHINX_GUARDS && state->sphinxes[offset] == SPHINX_UNKNOWN ? 0 : WORST + 1;
    case SPHINX_TAKE:
    case SPHINX_STEAL: return sets_of(state->sphinxes).guards >> offset & 1 ? 0 : 1;
    case SPHINX_GUESS: return -fitting_colours(state, offset);
    default: return WORST;
    }
}

sphinx_action sphinx_greedy_action(const sphinx_routes *routes, const sphinx_state *state) {
    sphinx_state known = as_known_to(state, state->seat);
    sphinx_action legal[SPHINX_MAX_LEGAL], best = SPHINX_NONE;
    int count = sphinx_legal(&routes->board, &known, legal), lowest = INT_MAX;
    for (int i = 0; i < count; i++) {
        int cost = cost_of(routes, &known, legal[i]);
        if (cost < lowest) {
            lowest = cost;
            best = legal[i];
        }
    }
    return best;
}
