/* Finds and counts the sequences of actions in the graph of a turn. */
#include "turn.h"

typedef struct {
    int end;    /* the end to find, or SPHINX_NONE */
    int branch; /* with no end, the branch whose look is to be found */
    int found;  /* the node that was found */
} path_goal;

/* Returns the length of the first path from a node to the goal that passes no look, or SPHINX_NONE. */
static int find_path(sphinx_turn *turn, int number, path_goal *goal, sphinx_action *path) {
    turn_node *node = &turn->nodes.items[number];
    if (goal->end == SPHINX_NONE ? node->branch == goal->branch : node->end == goal->end) {
        goal->found = number;
        return 0;
    }
    if (node->visit == turn->visit) return SPHINX_NONE;
    node->visit = turn->visit;
    for (int i = 0; i < node->edge_count; i++) {
        turn_edge edge = turn->edges.items[node->first_edge + i];
        if (edge.action == SPHINX_PEEK) continue;
        int length = find_path(turn, edge.node, goal, path + 1);
        if (length != SPHINX_NONE) {
            path[0] = edge.action;
            return length + 1;
        }
    }
    return SPHINX_NONE;
}

static int path_from(sphinx_turn *turn, int node, path_goal *goal, sphinx_action *path) {
    turn->visit++;
    return find_path(turn, node, goal, path);
}

int sphinx_turn_path(sphinx_turn *turn, int end, sphinx_action *path) {
    /* Each node remembers the edge that first led to it, so no search is needed. */
    const turn_node *nodes = turn->nodes.items;
    int length = 0;
    for (int node = turn->ends.items[end]; node != 0; node = nodes[node].parent) length++;
    for (int node = turn->ends.items[end], i = length; node != 0; node = nodes[node].parent)
        path[--i] = nodes[node].action;
    return length;
}

int sphinx_turn_path_to_look(sphinx_turn *turn, int branch, sphinx_action *path) {
    path_goal look = {.end = SPHINX_NONE, .branch = branch};
    return path_from(turn, 0, &look, path);
}

int sphinx_turn_path_in_branch(sphinx_turn *turn, int branch, int slot, int end, sphinx_action *path) {
    path_goal look = {.end = SPHINX_NONE, .branch = branch}, goal = {.end = end};
    if (branch == 0) return path_from(turn, 0, &goal, path);
    int length = path_from(turn, 0, &look, path);
    path[length++] = (sphinx_action)(SPHINX_PEEK + slot);
    int after_look = turn->edges.items[turn->nodes.items[look.found].first_edge].node;
    return length + path_from(turn, after_look, &goal, path + length);
}

static uint64_t count_paths(sphinx_turn *turn, int number) {
    turn_node *node = &turn->nodes.items[number];
    if (node->end != SPHINX_NONE) return 1;
    if (!node->paths)
        for (int i = 0; i < node->edge_count; i++)
            node->paths += count_paths(turn, turn->edges.items[node->first_edge + i].node);
    return node->paths;
}

uint64_t sphinx_turn_count_paths(sphinx_turn *turn) { return count_paths(turn, 0); }

int sphinx_path_add_swap(sphinx_action *path, int length, sphinx_action swap) {
    int place = 0;
    while (place < length && path[place] != SPHINX_PASS && path[place] < SPHINX_ENTER) place++;
    for (int i = length; i > place; i--) path[i] = path[i - 1];
    path[place] = swap;
    return length + 1;
}
