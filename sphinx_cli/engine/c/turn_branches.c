/* Groups the ends of a turn by the look that comes before them. */
#include "steps.h"
#include "turn.h"

/* Adds the ends that follow a node, with no further look, to `end_set`. */
static void mark_ends(sphinx_turn *turn, int number) {
    turn_node *node = &turn->nodes.items[number];
    if (node->visit == turn->visit) return;
    node->visit = turn->visit;
    if (node->end != SPHINX_NONE) turn->end_set.items[node->end / 64] |= (uint64_t)1 << node->end % 64;
    const turn_edge *edges = turn->edges.items;
    for (int i = node->first_edge; i < node->first_edge + node->edge_count; i++)
        if (edges[i].action != SPHINX_PEEK) mark_ends(turn, edges[i].node);
}

/* Writes the ends that follow a node after the last list, and returns how many there are. */
static int list_ends(sphinx_turn *turn, int node) {
    int words = (turn->ends.count + 63) / 64, count = 0;
    memset(turn->end_set.items, 0, (size_t)words * sizeof(uint64_t));
    turn->visit++;
    mark_ends(turn, node);
    int32_t *list = turn->branch_ends.items + turn->branch_ends.count;
    for (int word = 0; word < words; word++) {
        /* Six bits at a time, which is the size of set that set_first takes. */
        uint64_t bits = turn->end_set.items[word];
        for (int base = 64 * word; bits; bits >>= 6, base += 6)
            for (unsigned set = bits & 63; set; set &= set - 1) list[count++] = base + set_first(set);
    }
    return count;
}

/* Returns the look's branch that already has the newly written list, or else the next number. */
static int find_branch(const sphinx_turn *turn, int count) {
    const int32_t *list = turn->branch_ends.items, *new_list = list + turn->branch_ends.count;
    int branch = 0;
    for (; branch < turn->branches.count; list += turn->branches.items[branch++].count) {
        if (branch > 0 && turn->branches.items[branch].count == count && list[0] == new_list[0] &&
            memcmp(list, new_list, (size_t)count * sizeof *list) == 0)
            break;
    }
    return branch;
}

/* Returns the branch of the ends that follow a node, or SPHINX_NONE if memory ran out. */
static int add_branch(sphinx_turn *turn, int node, int ends_before) {
    if (!TURN_RESERVE(turn->branch_ends, turn->ends.count)) return SPHINX_NONE;
    int count = list_ends(turn, node), branch = find_branch(turn, count);
    if (branch == turn->branches.count) {
        turn->branches.items[turn->branches.count++] = (sphinx_branch){NULL, count, ends_before};
        turn->branch_ends.count += count;
    }
    return branch;
}

int sphinx_turn_branches(sphinx_turn *turn, const sphinx_branch **branches) {
    turn->branches.count = turn->branch_ends.count = 0;
    if (!TURN_RESERVE(turn->branches, turn->looks.count + 1) ||
        !TURN_RESERVE(turn->end_set, turn->ends.count / 64 + 1) || add_branch(turn, 0, 0) == SPHINX_NONE)
        return SPHINX_NONE;
    for (int i = 0; i < turn->looks.count; i++) {
        turn_look look = turn->looks.items[i];
        turn_node *node = &turn->nodes.items[look.node];
        node->branch = add_branch(turn, turn->edges.items[node->first_edge].node, look.ends_before);
        if (node->branch == SPHINX_NONE) return SPHINX_NONE;
    }
    /* Only now, because the lists move while their array grows. */
    const int32_t *list = turn->branch_ends.items;
    for (int branch = 0; branch < turn->branches.count; branch++) {
        turn->branches.items[branch].ends = list;
        list += turn->branches.items[branch].count;
    }
    *branches = turn->branches.items;
    return turn->branches.count;
}
