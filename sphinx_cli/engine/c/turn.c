/* Builds the graph of a turn by depth-first search, merging equal positions. */
#include "turn.h"

#include <limits.h>
#include <stdlib.h>

#include "hash.h"
#include "steps.h"

enum { FIRST_TABLE_BITS = 10 };

sphinx_turn *sphinx_turn_new(void) { return calloc(1, sizeof(sphinx_turn)); }

void sphinx_turn_free(sphinx_turn *turn) {
    if (!turn) return;
    void *arrays[] = {turn->nodes.items, turn->edges.items,    turn->table.items,       turn->ends.items,
                      turn->looks.items, turn->branches.items, turn->branch_ends.items, turn->end_set.items};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    free(turn);
}

bool sphinx_turn_grow(void *items, int *capacity, int needed, size_t item_size) {
    if (needed > INT_MAX / 4) return false;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, 2 * (size_t)needed * item_size);
    if (!memory) return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = 2 * needed;
    return true;
}

/* Returns the table's entry for a state, which is 0 if the state is new. */
static inline int32_t *find_entry(sphinx_turn *turn, const sphinx_state *state) {
    size_t mask = ((size_t)1 << turn->table_bits) - 1;
    for (size_t i = (size_t)(hash_turn(state) >> (64 - turn->table_bits));; i = (i + 1) & mask) {
        int32_t *entry = &turn->table.items[i];
        if (!*entry || memcmp(&turn->nodes.items[*entry - 1].state, state, sizeof *state) == 0) return entry;
    }
}

static bool resize_table(sphinx_turn *turn, int bits) {
    if (!TURN_RESERVE(turn->table, 1 << bits)) return false;
    turn->table_bits = bits;
    memset(turn->table.items, 0, sizeof(int32_t) << bits);
    for (int node = 0; node < turn->nodes.count; node++)
        *find_entry(turn, &turn->nodes.items[node].state) = node + 1;
    return true;
}

/* Lists the actions to try when the swap and the slot of a look are left out. */
static int list_moves_only(const sphinx_turn *turn, const sphinx_state *state, sphinx_action *actions) {
    if (state->phase == SPHINX_PHASE_PEEK) {
        actions[0] = turn->peeks ? SPHINX_PEEK : SPHINX_SKIP;
        return 1;
    }
    if (state->phase != SPHINX_PHASE_MOVE) return sphinx_legal(turn->board, state, actions);
    /* Every die that reaches the gate has the same effect, so one is enough. It is tried first. */
    sphinx_action moves[SPHINX_MAX_LEGAL];
    int move_count = list_moves(turn->board, state, moves), count = 0;
    for (int i = move_count - 1; i >= 0 && !count; i--)
        if (moves[i] >= SPHINX_ENTER) actions[count++] = moves[i];
    for (int i = 0; i < move_count; i++)
        if (moves[i] < SPHINX_ENTER) actions[count++] = moves[i];
    return count;
}

/* Lists the legal actions, without the looks and swaps that the caller has ruled out. */
static int list_wanted(const sphinx_turn *turn, const sphinx_state *state, sphinx_action *actions) {
    int legal = sphinx_legal(turn->board, state, actions), count = 0;
    for (int i = 0; i < legal; i++) {
        int kind = sphinx_action_kind(actions[i]), offset = actions[i] - kind;
        if (kind == SPHINX_PEEK && !(turn->peeks >> offset & 1)) continue;
        if (kind == SPHINX_SWAP && !(turn->swaps >> offset & 1)) continue;
        actions[count++] = actions[i];
    }
    return count;
}

static bool is_end(const sphinx_turn *turn, const sphinx_state *state) {
    return state->phase == SPHINX_PHASE_ROLL || state->phase == SPHINX_PHASE_OVER ||
           (state->phase == SPHINX_PHASE_GUESS && !turn->guesses);
}

static inline void play(const sphinx_turn *turn, sphinx_state *state, sphinx_action action) {
    uint8_t looked = state->looked[state->seat];
    step_apply(turn->board, state, action);
    if (turn->moves_only)
        state->looked[state->seat] = looked;
    else if (state->phase == SPHINX_PHASE_ROLL)
        step_next_seat(state);
    if (state->phase == SPHINX_PHASE_GUESS) {
        /* At the gate these no longer matter, and must not tell two ends apart. */
        memset(state->dice, 0, sizeof state->dice);
        state->peeked = false;
        state->robbed = 0;
    }
}

static bool expand(sphinx_turn *turn, int node);

/* Returns the node of a state, after searching on from it if it is new, or SPHINX_NONE. */
static inline int reach(sphinx_turn *turn, const sphinx_state *state, int parent, sphinx_action action) {
    int32_t *entry = find_entry(turn, state);
    if (*entry) return *entry - 1;
    if (turn->nodes.count >= turn->limit || !TURN_RESERVE(turn->nodes, 1)) return SPHINX_NONE;
    int node = turn->nodes.count++;
    *entry = node + 1;
    turn->nodes.items[node] =
        (turn_node){.state = *state, .end = SPHINX_NONE, .parent = parent, .action = action};
    if (2 * turn->nodes.count > 1 << turn->table_bits && !resize_table(turn, turn->table_bits + 2))
        return SPHINX_NONE;
    if (!is_end(turn, state)) return expand(turn, node) ? node : SPHINX_NONE;
    if (!TURN_RESERVE(turn->ends, 1)) return SPHINX_NONE;
    turn->nodes.items[node].end = turn->ends.count;
    turn->ends.items[turn->ends.count++] = node;
    return node;
}

static bool expand(sphinx_turn *turn, int node) {
    /* A copy, because the nodes move when their array grows. */
    const sphinx_state state = turn->nodes.items[node].state;
    sphinx_action actions[SPHINX_MAX_LEGAL];
    int count =
        turn->moves_only ? list_moves_only(turn, &state, actions) : list_wanted(turn, &state, actions);
    if (!TURN_RESERVE(turn->edges, count)) return false;
    int first_edge = turn->edges.count;
    turn->edges.count += count;
    turn->nodes.items[node].first_edge = first_edge;
    turn->nodes.items[node].edge_count = count;
    for (int i = 0; i < count; i++) {
        sphinx_state next = state;
        play(turn, &next, actions[i]);
        int child = reach(turn, &next, node, actions[i]);
        if (child == SPHINX_NONE) return false;
        turn->edges.items[first_edge + i] = (turn_edge){child, actions[i]};
    }
    if (turn->moves_only && turn->peeks && state.phase == SPHINX_PHASE_PEEK) {
        if (!TURN_RESERVE(turn->looks, 1)) return false;
        turn->looks.items[turn->looks.count++] = (turn_look){node, turn->ends.count};
    }
    return true;
}

int sphinx_turn_add_root(sphinx_turn *turn, const sphinx_state *state) {
    sphinx_state root = *state;
    if (turn->moves_only) {
        root.must_swap = false;
        if (root.phase == SPHINX_PHASE_MOVE) step_offer_dice(&root);
    }
    return reach(turn, &root, 0, SPHINX_NONE);
}

static int search(sphinx_turn *turn, const sphinx_board *board, const sphinx_state *root, int limit) {
    turn->board = board;
    turn->limit = limit;
    turn->visit = 0;
    turn->nodes.count = turn->edges.count = turn->ends.count = turn->looks.count = 0;
    if (!resize_table(turn, FIRST_TABLE_BITS) || sphinx_turn_add_root(turn, root) == SPHINX_NONE)
        return SPHINX_NONE;
    return turn->ends.count;
}

int sphinx_turn_search(sphinx_turn *turn, const sphinx_board *board, const sphinx_state *state,
                       unsigned peeks, unsigned swaps, bool guesses, int limit) {
    turn->moves_only = false;
    turn->peeks = peeks;
    turn->swaps = swaps;
    turn->guesses = guesses;
    return search(turn, board, state, limit);
}

int sphinx_turn_search_moves(sphinx_turn *turn, const sphinx_board *board, const sphinx_state *state,
                             bool looks, int limit) {
    turn->moves_only = true;
    turn->peeks = looks;
    turn->guesses = false;
    return search(turn, board, state, limit);
}

const sphinx_state *sphinx_turn_end(const sphinx_turn *turn, int end) {
    return &turn->nodes.items[turn->ends.items[end]].state;
}
