/* The graph that a search of a turn builds. A node is a distinct position, and an edge an action. */
#ifndef SPHINX_TURN_H
#define SPHINX_TURN_H

#include "sphinx.h"

typedef struct {
    sphinx_state state;
    int32_t first_edge;   /* its edges are consecutive */
    int32_t edge_count;   /* 0 at an end */
    int32_t end;          /* its number as an end, or SPHINX_NONE */
    int32_t branch;       /* at a look, the branch that it belongs to, or else 0 */
    int32_t parent;       /* the node from which the search first came here, */
    sphinx_action action; /* and by which action */
    uint32_t visit;       /* the last traversal that came here */
    uint64_t paths;       /* the sequences of actions from here to an end, once they are counted */
} turn_node;

typedef struct {
    int32_t node;
    sphinx_action action;
} turn_edge;

/* An array that grows, and keeps its memory from one search to the next. */
#define TURN_ARRAY(type)                                                                                     \
    struct {                                                                                                 \
        type *items;                                                                                         \
        int count;                                                                                           \
        int capacity;                                                                                        \
    }

/* Makes room for `more` items. Evaluates to false if memory ran out. */
#define TURN_RESERVE(array, more)                                                                            \
    ((array).count + (more) <= (array).capacity ||                                                           \
     sphinx_turn_grow(&(array).items, &(array).capacity, (array).count + (more), sizeof *(array).items))

/* `items` is the address of the array's pointer. */
bool sphinx_turn_grow(void *items, int *capacity, int needed, size_t item_size);

typedef struct {
    int32_t node;
    int32_t ends_before;
} turn_look;

struct sphinx_turn {
    const sphinx_board *board;
    bool moves_only; /* the search is sphinx_turn_search_moves */
    bool guesses;
    unsigned peeks;
    unsigned swaps;
    int limit;
    uint32_t visit;
    int table_bits;

    TURN_ARRAY(turn_node) nodes; /* the root is node 0 */
    TURN_ARRAY(turn_edge) edges;
    TURN_ARRAY(int32_t) table; /* an open-addressed hash table of node numbers plus 1 */
    TURN_ARRAY(int32_t) ends;  /* node numbers */
    TURN_ARRAY(turn_look) looks;
    TURN_ARRAY(sphinx_branch) branches;
    TURN_ARRAY(int32_t) branch_ends; /* the lists of all branches, one after another */
    TURN_ARRAY(uint64_t) end_set;    /* a bit for each end, while a branch is collected */
};

/* After sphinx_turn_search_moves, searches on from another state of the same turn, such as that of
 * another roll, and shares the nodes that both reach. Returns its node, or SPHINX_NONE as a search does. */
int sphinx_turn_add_root(sphinx_turn *turn, const sphinx_state *state);

#endif
