#include "endgame.h"

/* By colour, the hands that hold it. */
static const hand_set HOLDING[SPHINX_COLOURS] = {0xaaaaaaaaaaaaaaaau, 0xccccccccccccccccu,
                                                 0xf0f0f0f0f0f0f0f0u, 0xff00ff00ff00ff00u,
                                                 0xffff0000ffff0000u, 0xffffffff00000000u};

static hand_set gaining(hand_set hands, int colour) { return (hands & ~HOLDING[colour]) << (1 << colour); }
static hand_set losing(hand_set hands, int colour) { return (hands & HOLDING[colour]) >> (1 << colour); }

/* A way through a part of the turn. */
typedef struct {
    int16_t at[SPHINX_MAX_SEATS]; /* the seat's own pawn first, and then the opponents' */
    bool is_past_mummy;
    hand_set hands[1 << (SPHINX_MAX_SEATS - 1)]; /* by the set of opponents that were robbed */
} route;

typedef struct {
    const master_solution *solution;
    endgame_finishes *finishes;
    int pawns;
    uint8_t cards[SPHINX_MAX_SEATS]; /* by pawn. A hand matters only until it is robbed, so these stay. */
} route_finder;

static int pawn_on(const route_finder *finder, const route *way, int square) {
    for (int pawn = 1; pawn < finder->pawns; pawn++)
        if (way->at[pawn] == square) return pawn;
    return 0;
}

static void pass_square(const route_finder *finder, route *way, int square) {
    const sphinx_board *board = &finder->solution->board;
    int victim = pawn_on(finder, way, square), robbed_sets = 1 << (finder->pawns - 1);
    for (int robbed = 0; victim && robbed < robbed_sets; robbed++) {
        if (robbed >> (victim - 1) & 1) continue;
        for (unsigned cards = finder->cards[victim]; cards; cards &= cards - 1)
            way->hands[robbed | 1 << (victim - 1)] |= gaining(way->hands[robbed], set_first(cards));
    }
    for (int robbed = 0; board->card[square] && robbed < robbed_sets; robbed++) {
        int colour = set_first(board->card[square]);
        hand_set hands = way->hands[robbed];
        way->hands[robbed] = (hands & ~HOLDING[colour]) | gaining(hands, colour) | losing(hands, colour);
    }
    way->is_past_mummy |= board->mummy[square];
}

static route after_walk(const route_finder *finder, route way, int to) {
    for (int square = way.at[0], step = to > square ? 1 : -1; square != to;)
        pass_square(finder, &way, square += step);
    int landing = landing_square(&finder->solution->board, to), carried = pawn_on(finder, &way, landing);
    if (carried) way.at[carried] = (int16_t)to;
    way.at[0] = (int16_t)landing;
    return way;
}

/* Walks a route on to the gate, and credits the rolls that allow it. */
static void enter(const route_finder *finder, route way, int first, int second) {
    const master_solution *solution = finder->solution;
    int gate = solution->board.gate, distance = gate - way.at[0], robbed_sets = 1 << (finder->pawns - 1);
    if (distance > solution->largest_die) return;
    hand_set hands = 0, may_enter = solution->may_enter[solution->board.cards_ahead[way.at[0]]];
    for (int robbed = 0; robbed < robbed_sets; robbed++) hands |= way.hands[robbed] &= may_enter;
    if (!hands) return;
    way = after_walk(finder, way, gate);
    hands = 0;
    for (int robbed = 0; robbed < robbed_sets; robbed++) hands |= way.hands[robbed];
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) hands |= losing(hands, colour);
    endgame_finishes *finishes = finder->finishes;
    if (!finishes->any)
        memset(finishes->by_roll, 0, (size_t)solution->roll_count * sizeof *finishes->by_roll);
    finishes->any = true;
    const master_rest *rest = &solution->rests[solution->first_rest[first][second]];
    for (; rest->largest_die >= distance; rest++) {
        finishes->by_roll[rest->roll].any_way |= hands;
        if (way.is_past_mummy) finishes->by_roll[rest->roll].past_mummy |= hands;
    }
}

/* Tries each move after the one with the die `first`, which is 0 at the start of the turn. */
static void go_on(const route_finder *finder, const route *way, int first) {
    const master_solution *solution = finder->solution;
    const sphinx_board *board = &solution->board;
    for (int step = -solution->largest_die; step <= solution->largest_die; step++) {
        int to = way->at[0] + step, die = step < 0 ? -step : step;
        if (!solution->is_die[die] || to < 0 || to >= board->gate || pawn_on(finder, way, to)) continue;
        if (solution->moves_to_enter[landing_square(board, to)] > (first ? 0 : 1)) continue;
        route next = after_walk(finder, *way, to);
        enter(finder, next, die, first);
        if (!first) go_on(finder, &next, die);
    }
}

void endgame_find(endgame_finishes *finishes, const master_solution *solution, const sphinx_state *state,
                  int seat) {
    finishes->any = false;
    if (solution->moves_to_enter[state->at[seat]] > 2) return;
    route_finder finder = {solution, finishes, 0, {0}};
    route start = {.hands = {(hand_set)1 << state->hands[seat]}};
    for (int later = 0; later < state->players; later++) {
        int other = (seat + later) % state->players;
        if (state->at[other] == SPHINX_NONE) continue;
        start.at[finder.pawns] = state->at[other];
        finder.cards[finder.pawns++] = state->hands[other];
    }
    enter(&finder, start, 0, 0);
    go_on(&finder, &start, 0);
}

/* Returns the chance of the best guess with these hands, after the best swap if the snakes allow one. */
static float best_guess(const master_knowledge *tables, hand_set hands, bool may_swap, int knowledge) {
    float best = hands & tables->fitting_sets[knowledge] ? tables->guess_chance[knowledge] : 0;
    for (int swap = 0; may_swap && best < 1 && swap < SPHINX_SWAPS; swap++) {
        int swapped = tables->after_swap[knowledge][swap];
        if (hands & tables->fitting_sets[swapped] && tables->guess_chance[swapped] > best)
            best = tables->guess_chance[swapped];
    }
    return best;
}

bool endgame_is_sure_win(const endgame_finishes *finishes, const master_solution *solution, int roll,
                         int knowledge) {
    return finishes->any && best_guess(&solution->knowledge, finishes->by_roll[roll].any_way,
                                       solution->rolls[roll].must_swap, knowledge) == 1;
}

float endgame_chance_with_roll(const endgame_finishes *finishes, const master_solution *solution, int roll,
                               int knowledge) {
    if (!finishes->any || !finishes->by_roll[roll].any_way) return 0;
    const master_knowledge *tables = &solution->knowledge;
    bool may_swap = solution->rolls[roll].must_swap;
    float best = best_guess(tables, finishes->by_roll[roll].any_way, may_swap, knowledge);
    hand_set hands = finishes->by_roll[roll].past_mummy;
    unsigned guards = tables->guards[knowledge], edges = tables->edges[knowledge];
    unsigned unseen = MASTER_ALL_SIX & ~(guards | edges);
    for (int at_guard = 0; hands && best < 1 && at_guard < 2; at_guard++) {
        if (set_size(at_guard ? guards : edges) == SPHINX_GUARDS) continue;
        float total = 0;
        for (unsigned colours = unseen; colours; colours &= colours - 1) {
            unsigned colour = 1u << set_first(colours);
            int seen =
                at_guard ? tables->number[guards | colour][edges] : tables->number[guards][edges | colour];
            total += best_guess(tables, hands, may_swap, seen);
        }
        total /= (float)set_size(unseen);
        best = total > best ? total : best;
    }
    return best;
}

float endgame_chance(const endgame_finishes *finishes, const master_solution *solution, int knowledge) {
    float total = 0;
    for (int roll = 0; finishes->any && roll < solution->roll_count; roll++)
        total +=
            (float)solution->rolls[roll].ways * endgame_chance_with_roll(finishes, solution, roll, knowledge);
    return total / (float)(36 * solution->board.face_count);
}
