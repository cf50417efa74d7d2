/* All rolls share one graph of the turn, which is gone through three times, each time more narrowly:
 *
 * 1. The lead in turns rules out most leaves.
 * 2. Master's network ranks the rest, as the mover believes them to be.
 * 3. The true values of the best choices are mixed, because a player may take any of them. */
#include "luck_search.h"

#include <stdlib.h>

#include "player.h"

/* These were tuned for the variance that is left, and the time taken, in games between two masters. */

/* A way to play that is this many turns behind the best is not tried: early in a game, at most, and after a
 * look on the way to the gate. */
static const float EARLY_MARGIN = 0.07f, WIDEST_MARGIN = 0.8f, GATE_LOOK_MARGIN = 0.05f;
/* The mover is taken to choose by a softmax on the network's values. Its temperature, in an even game, is the
 * first of these plus a share of the network's error. */
static const float TEMPERATURE = 0.002f, ERROR_SHARE = 0.25f;
/* A choice that is this many temperatures behind is not worth the time to value it. */
static const float NEGLIGIBLE = 1;
/* The odds of the very choice that master would make, where another of the same value has 1. */
static const float BEST_ODDS = 2;
/* Chances differ less in a decided game, so there the temperature falls to this share. */
static const float DECIDED_SHARE = 0.1f;

enum { MOST_NODES = 50000, MOST_CHOICES = 16, MOST_ROLLS = 36 * SPHINX_MAX_FACES };

/* Which of a node's values have been worked out. */
typedef struct {
    uint64_t has_bar, has_truth; /* by sighting */
    int best_count;              /* for the first so many sightings */
    bool reaches_gate;
} node_flags;

typedef struct {
    float of[SPHINX_MAX_SEATS];
} by_seat;

struct luck_search {
    master_search *master;
    luck_leaves *leaves;
    float temperature;
    int width; /* the number of sightings, of which only the first applies before a look */
    TURN_ARRAY(node_flags) flags;
    /* These have the shape (nodes, sightings). */
    TURN_ARRAY(float) best; /* by the table BY_NETWORK */
    TURN_ARRAY(float) bars; /* the least lead of a leaf after it that is kept */
    TURN_ARRAY(by_seat) truth;
    sphinx_state states[MOST_ROLLS]; /* after the rolls */
};

typedef enum { SEARCHED, TOO_LARGE, NO_MEMORY } search_result;

luck_search *luck_search_new(void) {
    luck_search *search = calloc(1, sizeof *search);
    if (search && (search->master = master_search_new()) && (search->leaves = luck_leaves_new()))
        return search;
    luck_search_free(search);
    return NULL;
}

void luck_search_free(luck_search *search) {
    if (!search) return;
    master_search_free(search->master);
    luck_leaves_free(search->leaves);
    free(search->flags.items);
    free(search->best.items);
    free(search->bars.items);
    free(search->truth.items);
    free(search);
}

static const turn_node *node_of(const luck_search *search, int number) {
    return &search->master->turn->nodes.items[number];
}

static const turn_edge *edges_of(const luck_search *search, const turn_node *node) {
    return &search->master->turn->edges.items[node->first_edge];
}

static bool is_look(const luck_search *search, const turn_node *node) {
    return node->edge_count && edges_of(search, node)->action == SPHINX_PEEK;
}

/* ---- Working back from master's table ---- */

/* Returns the value of a look, from those of the node after it. */
static float look_value(const luck_search *search, const float *after, int number) {
    const master_outlooks *outlooks = &search->master->outlooks;
    const master_look *look = &outlooks->looks[number];
    float value = 0;
    for (int sighting = look->first_sighting; sighting < look->first_sighting + look->sighting_count;
         sighting++) {
        if (after[sighting] == SEARCH_NEVER) return SEARCH_NEVER;
        value += outlooks->sightings[sighting].chance * after[sighting];
    }
    return value;
}

/* Returns a node's best values, for at least the first `count` sightings. */
static const float *best_of(luck_search *search, int number, int count) {
    float *restrict best = &search->best.items[number * search->width];
    node_flags *flags = &search->flags.items[number];
    if (flags->best_count >= count) return best;
    flags->best_count = count;
    const turn_node *node = node_of(search, number);
    if (node->end != SPHINX_NONE) {
        flags->reaches_gate = search_at_gate(search->master, node->end);
        return memcpy(best, &search->master->end_best[node->end * search->width],
                      (size_t)count * sizeof *best);
    }
    const turn_edge *edges = edges_of(search, node);
    for (int sighting = 0; sighting < count; sighting++) best[sighting] = SEARCH_NEVER;
    if (is_look(search, node)) {
        const float *after = best_of(search, edges->node, search->width);
        for (int look = 1; look < search->master->outlooks.look_count; look++)
            best[0] = larger(best[0], look_value(search, after, look));
        flags->reaches_gate = search->flags.items[edges->node].reaches_gate;
        return best;
    }
    for (int i = 0; i < node->edge_count; i++) {
        const float *next = best_of(search, edges[i].node, count);
        for (int sighting = 0; sighting < count; sighting++)
            best[sighting] = larger(best[sighting], next[sighting]);
        flags->reaches_gate |= search->flags.items[edges[i].node].reaches_gate;
    }
    return best;
}

static float best_after(luck_search *search, int node, int sighting) {
    return best_of(search, node, sighting ? search->width : 1)[sighting];
}

/* Forgets the values of all nodes, after the table BY_NETWORK has changed. */
static void start_pass(luck_search *search) {
    search_back_up(search->master, BY_NETWORK);
    memset(search->flags.items, 0, (size_t)search->master->turn->nodes.count * sizeof(node_flags));
}

/* ---- Steps 1 and 2 ---- */

static void keep_leaves(luck_search *search, int number, int sighting, float bar);

/* Keeps the leaves that are within a margin of the best, after each sighting of a look. */
static void keep_look(luck_search *search, int after, int number, float margin) {
    const master_look *look = &search->master->outlooks.looks[number];
    for (int sighting = look->first_sighting; sighting < look->first_sighting + look->sighting_count;
         sighting++)
        keep_leaves(search, after, sighting, best_after(search, after, sighting) - margin);
}

/* Keeps the leaves after a node whose lead reaches the bar. */
static void keep_leaves(luck_search *search, int number, int sighting, float bar) {
    float *lowest = &search->bars.items[number * search->width + sighting];
    uint64_t *has_bar = &search->flags.items[number].has_bar;
    if (best_after(search, number, sighting) < bar || (*has_bar >> sighting & 1 && *lowest <= bar)) return;
    *has_bar |= (uint64_t)1 << sighting;
    *lowest = bar;
    const turn_node *node = node_of(search, number);
    if (node->end != SPHINX_NONE) {
        search->master->bars[node->end * search->width + sighting] = bar;
    } else if (is_look(search, node)) {
        int after = edges_of(search, node)->node;
        for (int look = 1; look < search->master->outlooks.look_count; look++) {
            float margin = look_value(search, best_of(search, after, search->width), look) - bar;
            if (margin >= 0) keep_look(search, after, look, margin);
        }
    } else {
        for (int i = 0; i < node->edge_count; i++)
            keep_leaves(search, edges_of(search, node)[i].node, sighting, bar);
    }
}

/* Fills BY_NETWORK for the leaves that the mover may choose after any of the roots. */
static void value_believed_leaves(luck_search *search, const int *roots, int count) {
    master_search *master = search->master;
    search_estimate_leads(master);
    start_pass(search);
    for (int i = 0; i < master->end_count * search->width; i++) master->bars[i] = SEARCH_NO_BAR;
    float lateness = search_lateness(master);
    float margin = smaller(EARLY_MARGIN * lateness * lateness, WIDEST_MARGIN);
    for (int i = 0; i < count; i++)
        keep_leaves(search, roots[i], 0, best_after(search, roots[i], 0) - margin);
    /* A guess may be worth more than its lead says, so a look that can be followed by one is always tried. */
    for (int i = 0; i < master->turn->looks.count; i++) {
        int after = edges_of(search, node_of(search, master->turn->looks.items[i].node))->node;
        for (int look = 1; search->flags.items[after].reaches_gate && look < master->outlooks.look_count;
             look++)
            keep_look(search, after, look, GATE_LOOK_MARGIN);
    }
    search_value_kept_leaves(master, master_level(MASTER_LEVELS).haste);
    start_pass(search);
}

/* ---- Step 3 ---- */

/* Writes what the mover believes of each choice at a node, and returns their number. The choices are the
 * swaps at an end, the slots at a look, and otherwise the edges. */
static int list_choices(luck_search *search, const turn_node *node, int sighting, float *values) {
    const master_outlooks *outlooks = &search->master->outlooks;
    if (node->end != SPHINX_NONE) {
        const master_sighting *seen = &outlooks->sightings[sighting];
        const float *row = search_row(search->master, BY_NETWORK, node->end);
        memcpy(values, row + seen->first_outlook, (size_t)seen->outlook_count * sizeof *values);
        return seen->outlook_count;
    }
    const turn_edge *edges = edges_of(search, node);
    if (is_look(search, node)) {
        for (int look = 1; look < outlooks->look_count; look++)
            values[look - 1] = look_value(search, best_of(search, edges->node, search->width), look);
        return outlooks->look_count - 1;
    }
    for (int i = 0; i < node->edge_count; i++) values[i] = best_after(search, edges[i].node, sighting);
    return node->edge_count;
}

static void add_chances(by_seat *sum, by_seat chances, float weight) {
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) sum->of[seat] += weight * chances.of[seat];
}

static by_seat truth_of(luck_search *search, int number, int sighting);

static by_seat truth_of_choice(luck_search *search, const turn_node *node, int sighting, int choice) {
    const master_outlooks *outlooks = &search->master->outlooks;
    by_seat truth = {{0}};
    if (node->end != SPHINX_NONE) {
        luck_leaf_chances(search->leaves, node->end, outlooks->sightings[sighting].first_outlook + choice,
                          truth.of);
    } else if (is_look(search, node)) {
        const master_look *look = &outlooks->looks[1 + choice];
        for (int seen = look->first_sighting; seen < look->first_sighting + look->sighting_count; seen++) {
            float chance = luck_sighting_chance(search->leaves, seen);
            if (chance > 0) add_chances(&truth, truth_of(search, edges_of(search, node)->node, seen), chance);
        }
    } else {
        truth = truth_of(search, edges_of(search, node)[choice].node, sighting);
    }
    return truth;
}

static by_seat truth_of(luck_search *search, int number, int sighting) {
    by_seat *truth = &search->truth.items[number * search->width + sighting];
    if (search->flags.items[number].has_truth >> sighting & 1) return *truth;
    search->flags.items[number].has_truth |= (uint64_t)1 << sighting;
    const turn_node *node = node_of(search, number);
    float values[MOST_CHOICES] = {0}, total = 0;
    int count = list_choices(search, node, sighting, values), best = 0;
    for (int i = 1; i < count; i++)
        if (values[i] > values[best]) best = i;
    /* Nobody turns down a sure win. */
    float stake = values[best] >= 1 ? 1e-3f : DECIDED_SHARE + (1 - DECIDED_SHARE) * openness(values[best]);
    by_seat sum = {{0}};
    for (int i = 0; i < count; i++) {
        float behind = (values[best] - values[i]) / (search->temperature * stake);
        if (behind >= NEGLIGIBLE) continue;
        float odds = i == best ? BEST_ODDS : portable_exp(-behind);
        add_chances(&sum, truth_of_choice(search, node, sighting, i), odds);
        total += odds;
    }
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) truth->of[seat] = sum.of[seat] / total;
    return *truth;
}

/* ---- Whole positions ---- */

/* Does steps 1 and 2 for some states of one turn, which all owe a swap or all do not, and writes their nodes.
 */
static search_result search_states(luck_search *search, const luck_position *position,
                                   const sphinx_state *states, int count, int *roots) {
    master_search *master = search->master;
    bool fits = search_moves(master, position->master, states, MOST_NODES);
    for (int i = 0; fits && i < count; i++)
        fits = (roots[i] = search_add_root(master, states[i])) != SPHINX_NONE;
    if (!fits || !search_believe(master, &position->beliefs[states->seat], MASTER_ALL_SIX, 0))
        return TOO_LARGE;
    search->width = master->outlooks.sighting_count;
    int nodes = master->turn->nodes.count, cells = nodes * search->width;
    if (!TURN_RESERVE(search->flags, nodes) || !TURN_RESERVE(search->best, cells) ||
        !TURN_RESERVE(search->bars, cells) || !TURN_RESERVE(search->truth, cells) ||
        !luck_leaves_start(search->leaves, position, master))
        return NO_MEMORY;
    search->temperature = TEMPERATURE + ERROR_SHARE * search_network_error(master);
    value_believed_leaves(search, roots, count);
    return SEARCHED;
}

static void write_chances(luck_search *search, int root, float *chances) {
    const by_seat truth = truth_of(search, root, 0);
    memcpy(chances, truth.of, sizeof truth.of);
}

/* Returns the state in which a roll is due as the end of the turn before it. */
static sphinx_state as_end_of_turn(sphinx_state state) {
    int roller = state.seat;
    do state.seat = (uint8_t)((state.seat + state.players - 1) % state.players);
    while (state.at[state.seat] == SPHINX_NONE);
    state.round -= state.seat > roller;
    return state;
}

/* Values a position with no search: as if its turn were over, or before a roll, as the turn before left it.
 */
static bool write_static_chances(luck_search *search, const luck_position *position, float *chances) {
    sphinx_state state = position->state;
    if (state.phase == SPHINX_PHASE_ROLL) state = as_end_of_turn(state);
    step_end_turn(&state);
    int root;
    if (search_states(search, position, &state, 1, &root) != SEARCHED) return false;
    write_chances(search, root, chances);
    return true;
}

bool luck_after_rolls(luck_search *search, const luck_position *position, const uint8_t rolls[][3], int count,
                      float chances[][SPHINX_MAX_SEATS]) {
    search_result result = SEARCHED;
    for (int must_swap = 0; must_swap < 2 && result == SEARCHED; must_swap++) {
        int roots[MOST_ROLLS], numbers[MOST_ROLLS], found = 0;
        for (int i = 0; i < count; i++) {
            if ((rolls[i][2] == SPHINX_SNAKES) != must_swap) continue;
            search->states[found] = position->state;
            step_roll(&search->states[found], rolls[i][0], rolls[i][1], rolls[i][2]);
            numbers[found++] = i;
        }
        if (found) result = search_states(search, position, search->states, found, roots);
        for (int i = 0; i < found && result == SEARCHED; i++)
            write_chances(search, roots[i], chances[numbers[i]]);
    }
    if (result != TOO_LARGE) return result == SEARCHED;
    /* With the same value for every roll, the roll has no luck. */
    if (!write_static_chances(search, position, chances[0])) return false;
    for (int i = 1; i < count; i++) memcpy(chances[i], chances[0], sizeof *chances);
    return true;
}

bool luck_of_position(luck_search *search, const luck_position *position, float *chances) {
    const sphinx_state *state = &position->state;
    if (state->phase == SPHINX_PHASE_OVER) {
        for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) chances[seat] = points_at_end(state, seat);
        return true;
    }
    int root;
    search_result result =
        state->phase == SPHINX_PHASE_ROLL ? TOO_LARGE : search_states(search, position, state, 1, &root);
    if (result == TOO_LARGE) return write_static_chances(search, position, chances);
    if (result == SEARCHED) write_chances(search, root, chances);
    return result == SEARCHED;
}

bool luck_inputs_of_position(luck_search *search, const luck_position *position, master_input *inputs) {
    const sphinx_state state = as_end_of_turn(position->state);
    int root;
    if (search_states(search, position, &state, 1, &root) != SEARCHED) return false;
    luck_leaf_inputs(search->leaves, 0, 0, inputs);
    return true;
}
