/* Searches the graph of a turn three times, each time more narrowly. Rough values rule out most
 * choices. The mover's believed values rank the rest. The true values of its best choices are mixed,
 * because a player may take any of them. All rolls share one graph, and each node is valued once. */
#include "luck_search.h"

#include <stdlib.h>

#include "steps.h"
#include "turn.h"

/* A choice that is believed to lose this much is not expected, when the best chance is one half. */
static const float CHOICE_WIDTH = 0.06f;

/* A choice in the outer part of that width has too little weight to be worth valuing. */
static const float LEAST_CLOSENESS = 0.1f;

/* A way to play that is roughly this much worse than the best is not tried, likewise. */
static const float ROUGH_MARGIN = 0.03f;

enum { MOST_NODES = 50000, MOST_CHOICES = 16 };

/* The values of a node by sight, each with a record of whether it has been worked out. */
typedef struct {
    int rough_count;
    unsigned has_slack;
    uint64_t has_believed;
    uint64_t has_truth;
} node_flags;

/* Every node has these, and few have the other values, so they lie apart to suit the cache. */
typedef struct {
    float of[LUCK_ROUGH_SIGHTS];
} rough_values;

typedef struct {
    float slack[LUCK_ROUGH_SIGHTS]; /* how much rough chance the choices from here on may still lose */
    float believed[LUCK_SIGHTS];
    float truth[LUCK_SIGHTS][SPHINX_MAX_SEATS];
} node_values;

struct luck_search {
    luck_turn turn;
    sphinx_turn *graph;
    bool must_swap;
    TURN_ARRAY(node_flags) flags;
    TURN_ARRAY(rough_values) rough;
    TURN_ARRAY(node_values) values;
};

/* A swap at an end, a slot at a look, or otherwise the next node. */
typedef struct {
    int option;
    float believed;
} choice;

luck_search *luck_search_new(void) {
    luck_search *search = calloc(1, sizeof *search);
    if (search && (search->graph = sphinx_turn_new())) return search;
    free(search);
    return NULL;
}

void luck_search_free(luck_search *search) {
    if (!search) return;
    sphinx_turn_free(search->graph);
    free(search->flags.items);
    free(search->rough.items);
    free(search->values.items);
    free(search);
}

static const turn_edge *edges_of(const luck_search *search, const turn_node *node) {
    return &search->graph->edges.items[node->first_edge];
}

static bool is_look(const luck_search *search, const turn_node *node) {
    return node->edge_count && edges_of(search, node)->action == SPHINX_PEEK;
}

/* Returns the slots that the mover may want to look under. */
static unsigned look_options(const luck_search *search) {
    const sphinx_state *root = &search->turn.root;
    return luck_distinct_slots(SPHINX_ALL_PEEKS & ~(unsigned)root->looked[root->seat], luck_revealed(root));
}

static float rough_look(const luck_search *search, const float *after, int slot) {
    float mean = 0;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++)
        mean += search->turn.belief.opinion.chance[slot][colour] *
                after[luck_rough_sight(luck_sight(slot, colour))];
    return mean;
}

/* Returns a node's rough values: one before the look, and LUCK_ROUGH_SIGHTS after it. */
static const float *rough_of(luck_search *search, int number, int count) {
    float *rough = search->rough.items[number].of;
    if (search->flags.items[number].rough_count >= count) return rough;
    search->flags.items[number].rough_count = count;
    const turn_node *node = &search->graph->nodes.items[number];
    const turn_edge *edges = edges_of(search, node);
    float best[LUCK_ROUGH_SIGHTS] = {0};
    if (node->end != SPHINX_NONE) {
        luck_rough_chances(&search->turn, &node->state, search->must_swap, count, best);
    } else if (is_look(search, node)) {
        const float *after = rough_of(search, edges->node, LUCK_ROUGH_SIGHTS);
        for (unsigned slots = look_options(search); slots; slots &= slots - 1) {
            float mean = rough_look(search, after, set_first(slots));
            best[0] = mean > best[0] ? mean : best[0];
        }
    } else {
        for (int i = 0; i < node->edge_count; i++) rough_of(search, edges[i].node, count);
        for (int i = 0; i < node->edge_count; i++) {
            const float *next = search->rough.items[edges[i].node].of;
            for (int sight = 0; sight < LUCK_ROUGH_SIGHTS; sight++)
                best[sight] = next[sight] > best[sight] ? next[sight] : best[sight];
        }
    }
    memcpy(rough, best, sizeof best);
    return rough;
}

/* Lets the ways on from a node lose up to `slack`, unless another way to it already allows more. */
static void allow(luck_search *search, int number, int rough, float slack) {
    node_values *values = search->values.items;
    unsigned *has_slack = &search->flags.items[number].has_slack;
    if (slack < 0 || (*has_slack >> rough & 1 && slack <= values[number].slack[rough])) return;
    *has_slack |= 1u << rough;
    values[number].slack[rough] = slack;
    const turn_node *node = &search->graph->nodes.items[number];
    const turn_edge *edges = edges_of(search, node);
    float best = search->rough.items[number].of[rough];
    if (!is_look(search, node)) {
        for (int i = 0; i < node->edge_count; i++)
            allow(search, edges[i].node, rough,
                  slack - (best - search->rough.items[edges[i].node].of[rough]));
        return;
    }
    for (unsigned slots = look_options(search); slots; slots &= slots - 1) {
        int slot = set_first(slots);
        float left = slack - (best - rough_look(search, search->rough.items[edges->node].of, slot));
        for (int colour = 0; colour < SPHINX_COLOURS; colour++)
            if (search->turn.belief.opinion.chance[slot][colour] > 0)
                allow(search, edges->node, luck_rough_sight(luck_sight(slot, colour)), left);
    }
}

static float believed_of(luck_search *search, int number, int sight);

static float believed_look(luck_search *search, int after, int slot) {
    float mean = 0;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
        float chance = search->turn.belief.opinion.chance[slot][colour];
        if (chance > 0) mean += chance * believed_of(search, after, luck_sight(slot, colour));
    }
    return mean;
}

/* Writes the choices at a node that rough values leave, and returns their number, which is at least 1. */
static int list_choices(luck_search *search, int number, int sight, choice *choices) {
    const turn_node *node = &search->graph->nodes.items[number];
    const turn_edge *edges = edges_of(search, node);
    const node_values *values = search->values.items;
    int count = 0, rough = luck_rough_sight(sight);
    float best = search->rough.items[number].of[rough], slack = values[number].slack[rough];
    if (node->end != SPHINX_NONE) {
        int swaps[SPHINX_SWAPS + 1];
        count = luck_candidate_swaps(&search->turn, &node->state, search->must_swap, sight, slack, swaps);
        for (int i = 0; i < count; i++)
            choices[i] =
                (choice){swaps[i], luck_believed_chance(&search->turn, &node->state, sight, swaps[i])};
    } else if (is_look(search, node)) {
        for (unsigned slots = look_options(search); slots; slots &= slots - 1) {
            int slot = set_first(slots);
            if (best - rough_look(search, search->rough.items[edges->node].of, slot) <= slack)
                choices[count++] = (choice){slot, believed_look(search, edges->node, slot)};
        }
    } else {
        for (int i = 0; i < node->edge_count; i++) {
            int next = edges[i].node;
            if (best - search->rough.items[next].of[rough] <= slack)
                choices[count++] = (choice){next, believed_of(search, next, sight)};
        }
    }
    return count;
}

static float best_believed(const choice *choices, int count) {
    float best = 0;
    for (int i = 0; i < count; i++) best = choices[i].believed > best ? choices[i].believed : best;
    return best;
}

static float believed_of(luck_search *search, int number, int sight) {
    float *believed = &search->values.items[number].believed[sight];
    if (!(search->flags.items[number].has_believed >> sight & 1)) {
        search->flags.items[number].has_believed |= (uint64_t)1 << sight;
        choice choices[MOST_CHOICES];
        int count = list_choices(search, number, sight, choices);
        *believed = best_believed(choices, count);
    }
    return *believed;
}

static const float *truth_of(luck_search *search, int number, int sight);

static void add_chances(float *sum, const float *chances, float weight) {
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) sum[seat] += weight * chances[seat];
}

/* Adds `weight` times the true chances after a choice to `sum`. */
static void add_choice(luck_search *search, int number, int sight, int option, float weight, float *sum) {
    const turn_node *node = &search->graph->nodes.items[number];
    if (node->end != SPHINX_NONE) {
        float chances[SPHINX_MAX_SEATS];
        luck_true_chances(&search->turn, &node->state, sight, option, chances);
        add_chances(sum, chances, weight);
    } else if (is_look(search, node)) {
        unsigned colours = luck_possible_colours(&node->state, option);
        float share = weight / (float)set_size(colours);
        for (; colours; colours &= colours - 1) {
            int seen = luck_sight(option, set_first(colours));
            add_chances(sum, truth_of(search, edges_of(search, node)->node, seen), share);
        }
    } else {
        add_chances(sum, truth_of(search, option, sight), weight);
    }
}

static const float *truth_of(luck_search *search, int number, int sight) {
    float *truth = search->values.items[number].truth[sight];
    if (search->flags.items[number].has_truth >> sight & 1) return truth;
    search->flags.items[number].has_truth |= (uint64_t)1 << sight;
    choice choices[MOST_CHOICES];
    int count = list_choices(search, number, sight, choices);
    float best = best_believed(choices, count), width = CHOICE_WIDTH * luck_openness(best) + 1e-4f;
    float sum[SPHINX_MAX_SEATS] = {0}, total = 0;
    for (int i = 0; i < count; i++) {
        float closeness = 1 - (best - choices[i].believed) / width,
              weight = closeness * closeness * closeness;
        if (closeness <= LEAST_CLOSENESS) continue;
        add_choice(search, number, sight, choices[i].option, weight, sum);
        total += weight;
    }
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) truth[seat] = sum[seat] / total;
    return truth;
}

/* Forgets the values of all nodes. Returns false if memory ran out. */
static bool start_pass(luck_search *search, bool must_swap) {
    int nodes = search->graph->nodes.count;
    if (!TURN_RESERVE(search->flags, nodes) || !TURN_RESERVE(search->rough, nodes) ||
        !TURN_RESERVE(search->values, nodes))
        return false;
    memset(search->flags.items, 0, (size_t)nodes * sizeof(node_flags));
    search->must_swap = must_swap;
    return true;
}

static void add_root(luck_search *search, int root) {
    allow(search, root, 0, ROUGH_MARGIN * luck_openness(rough_of(search, root, 1)[0]));
}

/* Call this only after all roots have been added. */
static void write_chances(luck_search *search, int root, float *chances) {
    memcpy(chances, truth_of(search, root, LUCK_NO_SIGHT), SPHINX_MAX_SEATS * sizeof(float));
}

/* Starts the graph at `root`. Returns false if it has too many nodes, or if memory ran out. */
static bool start_graph(luck_search *search, const luck_position *position, const sphinx_state *root) {
    bool looks = set_size(root->looked[root->seat]) < SPHINX_SLOTS - 1;
    const sphinx_board *board = &position->model->solution->board;
    luck_turn_init(&search->turn, position);
    return sphinx_turn_search_moves(search->graph, board, root, looks, MOST_NODES) != SPHINX_NONE;
}

/* Values a position without a search, as if the turn of its seat were still to come or were over. */
static void write_static_chances(const luck_position *position, float *chances) {
    sphinx_state state = position->state;
    if (state.phase == SPHINX_PHASE_ROLL) state = luck_before_roll(state);
    luck_chances(position->model, &state, position->opinions, chances);
}

static void write_points(const sphinx_state *state, float *points) {
    int playing = 0;
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) playing += state->at[seat] != SPHINX_NONE;
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) {
        if (state->winner != SPHINX_NONE)
            points[seat] = seat == state->winner;
        else
            points[seat] = state->at[seat] == SPHINX_NONE ? 0 : 1 / (float)playing;
    }
}

bool luck_after_rolls(luck_search *search, const luck_position *position, const uint8_t rolls[][3], int count,
                      float chances[][SPHINX_MAX_SEATS]) {
    int roots[36 * SPHINX_MAX_FACES];
    bool fits = true;
    for (int i = 0; i < count && fits; i++) {
        sphinx_state root = position->state;
        step_roll(&root, rolls[i][0], rolls[i][1], rolls[i][2]);
        if (i == 0) fits = start_graph(search, position, &root);
        fits = fits && (roots[i] = sphinx_turn_add_root(search->graph, &root)) != SPHINX_NONE;
    }
    if (!fits) {
        /* With the same value for every roll, the roll has no luck. */
        for (int i = 0; i < count; i++) write_static_chances(position, chances[i]);
        return search->graph->nodes.count >= MOST_NODES;
    }
    for (int must_swap = 0; must_swap < 2; must_swap++) {
        if (!start_pass(search, must_swap)) return false;
        for (int i = 0; i < count; i++)
            if ((rolls[i][2] == SPHINX_SNAKES) == must_swap) add_root(search, roots[i]);
        for (int i = 0; i < count; i++)
            if ((rolls[i][2] == SPHINX_SNAKES) == must_swap) write_chances(search, roots[i], chances[i]);
    }
    return true;
}

bool luck_of_position(luck_search *search, const luck_position *position, float *chances) {
    const sphinx_state *root = &position->state;
    if (root->phase == SPHINX_PHASE_OVER) {
        write_points(root, chances);
    } else if (root->phase == SPHINX_PHASE_ROLL) {
        write_static_chances(position, chances);
    } else if (start_graph(search, position, root)) {
        bool entering =
            root->phase == SPHINX_PHASE_GUESS || root->to == position->model->solution->board.gate;
        if (!start_pass(search, root->must_swap && !entering)) return false;
        add_root(search, 0);
        write_chances(search, 0, chances);
    } else {
        write_static_chances(position, chances);
        return search->graph->nodes.count >= MOST_NODES;
    }
    return true;
}
