/* Rough distances on a board, counted in steps and without dice. */
#include "routes.h"

#include <stdlib.h>

enum {
    DOOR_STEPS = 7, /* a door needs a die that lands on it exactly, which is worth about this much */
    UNREACHED = 30000
};

static int smaller(int a, int b) { return a < b ? a : b; }

/* Returns the steps left by way of a neighbouring square, whose card may be taken or must be returned. */
static int by_way_of(const sphinx_board *board, steps_by_hand *steps, unsigned wanted, int square,
                     unsigned hand) {
    if (square < 0 || square >= board->gate) return UNREACHED;
    unsigned card = board->card[square] & wanted;
    return 1 + smaller(steps[square][hand ^ card], steps[square][hand & ~card]);
}

/* Lowers the entries of one square to the best that its neighbours offer. Returns whether any changed. */
static bool relax(const sphinx_board *board, steps_by_hand *steps, unsigned wanted, int square) {
    bool changed = false;
    unsigned hand = 0;
    do {
        int best = smaller(by_way_of(board, steps, wanted, square - 1, hand),
                           by_way_of(board, steps, wanted, square + 1, hand));
        if (board->door[square]) best = smaller(best, DOOR_STEPS + steps[board->door[square]][hand]);
        if (best < steps[square][hand]) {
            steps[square][hand] = (uint16_t)best;
            changed = true;
        }
        hand = (hand - wanted) & wanted; /* the next subset */
    } while (hand);
    return changed;
}

/* Completes a table whose goals are filled in, by sweeps in both directions (Bellman-Ford). */
static void find_shortest(const sphinx_board *board, steps_by_hand *steps, unsigned wanted) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int square = board->gate - 1; square >= 0; square--)
            changed |= relax(board, steps, wanted, square);
        for (int square = 0; square < board->gate; square++) changed |= relax(board, steps, wanted, square);
    }
}

static void fill_gate_tables(sphinx_routes *routes, unsigned wanted, steps_by_hand *direct,
                             steps_by_hand *by_mummy) {
    const sphinx_board *board = &routes->board;
    direct[board->gate - 1][wanted] = 1;
    find_shortest(board, direct, wanted);
    for (int square = 0; square < board->gate; square++)
        if (board->mummy[square]) memcpy(by_mummy[square], direct[square], sizeof *direct);
    find_shortest(board, by_mummy, wanted);
    routes->to_gate[wanted] = direct;
    routes->to_gate_by_mummy[wanted] = routes->has_mummies ? by_mummy : direct;
    routes->restart_steps += direct[0][0];
}

sphinx_routes *sphinx_routes_new(const sphinx_board *board) {
    int gate = board->gate, rows = (2 * GUARD_SETS + 1) * gate;
    sphinx_routes *routes = calloc(1, sizeof *routes + (size_t)rows * sizeof(steps_by_hand));
    if (!routes) return NULL;
    routes->board = *board;
    for (int row = 0; row < rows; row++)
        for (int hand = 0; hand < SPHINX_HANDS; hand++) routes->tables[row][hand] = UNREACHED;

    routes->to_mummy = routes->tables;
    for (int square = 0; square < gate; square++) {
        if (board->mummy[square]) routes->to_mummy[square][0] = 0;
        routes->has_mummies |= board->mummy[square];
    }
    find_shortest(board, routes->to_mummy, 0);

    steps_by_hand *next = routes->tables + gate;
    for (unsigned wanted = 0; wanted < SPHINX_HANDS; wanted++) {
        if (set_size(wanted) != SPHINX_GUARDS) continue;
        fill_gate_tables(routes, wanted, next, next + gate);
        next += 2 * gate;
    }
    routes->restart_steps /= GUARD_SETS;
    sphinx_state start;
    sphinx_state_init(&start, 1, NULL, 1);
    routes->steps_at_start = sphinx_steps_left(routes, &start, 0);
    return routes;
}

double sphinx_steps_at_start(const sphinx_routes *routes) { return routes->steps_at_start; }

void sphinx_routes_free(sphinx_routes *routes) { free(routes); }
