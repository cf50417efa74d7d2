/* `planner`: searches its whole turn for the end that leaves the fewest steps, by a rough count. */
#include <math.h>
#include <stdlib.h>

#include "routes.h"

/* In steps: an unknown guard, the turn that a win saves, and a card in an opponent's hand. */
static const double UNKNOWN_GUARD = 12, LAST_TURN = 15, OPPONENT_CARD = 1.5;

/* What a seat knows, with the sets of colours that the guards may then have. */
typedef struct {
    int unknown_guards;
    int count;
    unsigned possible[GUARD_SETS];
} guard_outlook;

static guard_outlook outlook_of(known_sets sets) {
    guard_outlook outlook = {.unknown_guards = SPHINX_GUARDS - set_size(sets.guards)};
    unsigned unseen = (SPHINX_HANDS - 1) & ~(sets.guards | sets.edges), others = 0;
    do {
        if (set_size(others) == outlook.unknown_guards)
            outlook.possible[outlook.count++] = sets.guards | others;
        others = (others - unseen) & unseen; /* the next subset */
    } while (others);
    return outlook;
}

/* A guess saves a turn if it is right, and costs a new start if it is wrong. */
static double cost_at_gate(const sphinx_routes *routes, const guard_outlook *outlook, unsigned hand) {
    static const int orders[] = {1, 1, 2, 6};
    bool may_win = false;
    for (int i = 0; i < outlook->count; i++) may_win |= !(outlook->possible[i] & ~hand);
    double chance = may_win ? 1.0 / (outlook->count * orders[outlook->unknown_guards]) : 0;
    return (1 - chance) * routes->restart_steps - chance * LAST_TURN;
}

/* The mean way to the gate over the guards that may be there, and a price for the looks still due. */
static double steps_left(const sphinx_routes *routes, const guard_outlook *outlook, int square,
                         unsigned hand) {
    if (square == routes->board.gate) return cost_at_gate(routes, outlook, hand);
    int unknown = outlook->unknown_guards, total = 0;
    steps_by_hand *const *tables = unknown ? routes->to_gate_by_mummy : routes->to_gate;
    for (int i = 0; i < outlook->count; i++)
        total += tables[outlook->possible[i]][square][hand & outlook->possible[i]];
    double steps = (double)total / outlook->count;
    if (!unknown) return steps;
    if (!routes->has_mummies) return steps + routes->restart_steps;
    return steps + unknown * UNKNOWN_GUARD + (unknown - 1) * routes->to_mummy[square][0] / 2.0;
}

double sphinx_steps_left(const sphinx_routes *routes, const sphinx_state *state, int seat) {
    sphinx_state known = as_known_to(state, seat);
    guard_outlook outlook = outlook_of(sets_of(known.sphinxes));
    return steps_left(routes, &outlook, state->at[seat], state->hands[seat]);
}

static int opponents_cards(const sphinx_state *state) {
    int cards = 0;
    for (int seat = 0; seat < state->players; seat++)
        if (seat != state->seat) cards += set_size(state->hands[seat]);
    return cards;
}

/* The best way to end the turn within one branch. */
typedef struct {
    double cost;
    int end;
    int swap; /* the action's offset, or SPHINX_NONE */
} planned_end;

typedef struct {
    const sphinx_routes *routes;
    const sphinx_state *root;
    sphinx_turn *turn;
    const sphinx_branch *branches;
    int end_count;
    double *costs;     /* by end */
    planned_end *best; /* by branch */
    double *totals;    /* by branch: the sum of its best costs over the colours that its look may show */
} planner_search;

/* Offers every end, with one swap, to the branches from `first` to before `last`. */
static void offer_ends(planner_search *search, known_sets sets, int swap, int first, int last) {
    guard_outlook outlook = outlook_of(sets);
    int cards_before = opponents_cards(search->root);
    for (int number = 0; number < search->end_count; number++) {
        const sphinx_state *end = sphinx_turn_end(search->turn, number);
        double cost = steps_left(search->routes, &outlook, end->at[end->seat], end->hands[end->seat]);
        if (end->phase != SPHINX_PHASE_GUESS) {
            cost += OPPONENT_CARD * (opponents_cards(end) - cards_before);
            /* Only a guess can come ahead of a swap that is owed. */
            if (search->root->must_swap && swap == SPHINX_NONE) cost = HUGE_VAL;
        }
        search->costs[number] = cost;
    }
    for (int branch = first; branch < last; branch++) {
        planned_end *best = &search->best[branch];
        for (int i = 0; i < search->branches[branch].count; i++) {
            int end = search->branches[branch].ends[i];
            double cost = search->costs[end];
            bool is_earlier = end < best->end || (end == best->end && swap < best->swap);
            if (cost < best->cost || (cost == best->cost && is_earlier))
                *best = (planned_end){cost, end, swap};
        }
    }
}

/* Finds the best end and swap of some branches, if the seat will know these colours. */
static void plan_ends(planner_search *search, const uint8_t *known, int first, int last) {
    for (int branch = first; branch < last; branch++)
        search->best[branch] = (planned_end){HUGE_VAL, 0, SPHINX_NONE};
    bool may_swap = search->root->must_swap && search->root->to != search->routes->board.gate;
    known_sets tried[SPHINX_SWAPS + 1];
    int tried_count = 0;
    /* The last pass makes no swap. Choices that leave the same knowledge are tried once. */
    for (int swap = may_swap ? 0 : SPHINX_SWAPS; swap <= SPHINX_SWAPS; swap++) {
        uint8_t swapped[SPHINX_SLOTS];
        memcpy(swapped, known, sizeof swapped);
        if (swap < SPHINX_SWAPS) swap_colours(swapped, swap);
        known_sets sets = sets_of(swapped);
        int i = 0;
        while (i < tried_count && (tried[i].guards != sets.guards || tried[i].edges != sets.edges)) i++;
        if (i < tried_count) continue;
        tried[tried_count++] = sets;
        offer_ends(search, sets, swap < SPHINX_SWAPS ? swap : SPHINX_NONE, first, last);
    }
}

/* Returns the branch with the lowest mean cost over what a look at `slot` may show. */
static int best_branch(planner_search *search, int branch_count, int slot) {
    const uint8_t *known = search->root->sphinxes;
    plan_ends(search, known, 0, 1);
    if (branch_count == 1) return 0;
    known_sets sets = sets_of(known);
    unsigned unseen = (SPHINX_HANDS - 1) & ~(sets.guards | sets.edges);
    for (unsigned rest = unseen; rest; rest &= rest - 1) {
        uint8_t seen[SPHINX_SLOTS];
        memcpy(seen, known, sizeof seen);
        seen[slot] = (uint8_t)set_first(rest);
        deduce_sixth(seen);
        plan_ends(search, seen, 1, branch_count);
        for (int branch = 1; branch < branch_count; branch++)
            search->totals[branch] += search->best[branch].cost;
    }
    int look = 1;
    for (int branch = 1; branch < branch_count; branch++) {
        search->totals[branch] /= set_size(unseen);
        if (search->totals[branch] < search->totals[look]) look = branch;
    }
    planned_end direct = search->best[0];
    bool direct_is_earlier = direct.end < search->branches[look].ends_before;
    return direct.cost < search->totals[look] || (direct.cost == search->totals[look] && direct_is_earlier)
               ? 0
               : look;
}

static int best_path(planner_search *search, int branch_count, int slot, sphinx_action *path) {
    int branch = best_branch(search, branch_count, slot);
    if (branch > 0) {
        int length = sphinx_turn_path_to_look(search->turn, branch, path);
        path[length] = (sphinx_action)(SPHINX_PEEK + slot);
        return length + 1;
    }
    planned_end best = search->best[0];
    int length = sphinx_turn_path_in_branch(search->turn, 0, slot, best.end, path);
    if (best.swap == SPHINX_NONE) return length;
    return sphinx_path_add_swap(path, length, (sphinx_action)(SPHINX_SWAP + best.swap));
}

/* Returns the length of the best path, or 0 if the turn is too large. */
static int search_turn(const sphinx_routes *routes, sphinx_turn *turn, const sphinx_state *state, int limit,
                       sphinx_action *path) {
    sphinx_state root = as_known_to(state, state->seat);
    planner_search search = {.routes = routes, .root = &root, .turn = turn};
    int slot = first_unknown(root.sphinxes);
    search.end_count = sphinx_turn_search_moves(turn, &routes->board, &root, slot < SPHINX_SLOTS, limit);
    if (search.end_count == SPHINX_NONE) return 0;
    int branch_count = sphinx_turn_branches(turn, &search.branches);
    if (branch_count == SPHINX_NONE) return 0;

    search.costs = malloc((size_t)search.end_count * sizeof *search.costs);
    search.best = malloc((size_t)branch_count * sizeof *search.best);
    search.totals = calloc((size_t)branch_count, sizeof *search.totals);
    int length =
        search.costs && search.best && search.totals ? best_path(&search, branch_count, slot, path) : 0;
    free(search.costs);
    free(search.best);
    free(search.totals);
    return length;
}

int sphinx_planner_plan(const sphinx_routes *routes, sphinx_turn *turn, const sphinx_state *state, int limit,
                        sphinx_action *path) {
    int length = state->phase == SPHINX_PHASE_GUESS ? 0 : search_turn(routes, turn, state, limit, path);
    if (length == 0) path[length++] = sphinx_greedy_action(routes, state);
    return length;
}

sphinx_action sphinx_planner_action(const sphinx_routes *routes, sphinx_turn *turn, const sphinx_state *state,
                                    int limit) {
    sphinx_action path[SPHINX_MAX_PATH];
    sphinx_planner_plan(routes, turn, state, limit, path);
    return path[0];
}
