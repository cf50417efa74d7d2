#include "search.h"

#include <math.h>
#include <stdlib.h>

/* A position of the engine's search takes about as long as this many leaves that the network skips. */
enum { SKIPPED_LEAVES_PER_POSITION = 15 };

master_search *master_search_new(void) {
    master_search *search = calloc(1, sizeof *search);
    if (search && (search->turn = sphinx_turn_new())) return search;
    free(search);
    return NULL;
}

void master_search_free(master_search *search) {
    if (!search) return;
    sphinx_turn_free(search->turn);
    free(search->memory.items);
    free(search);
}

/* Who has seen what makes no difference to the moves, so it is left out, and more searches are the same. */
static bool list_ends(master_search *search, const sphinx_board *board, int limit) {
    sphinx_state root = search->root;
    bool looks = with_deduction(root.looked[root.seat]) != MASTER_ALL_SIX;
    memset(root.looked, 0, sizeof root.looked);
    if (looks == search->moves_for.looks && limit == search->moves_for.limit &&
        memcmp(&root, &search->moves_for.root, sizeof root) == 0)
        return true;
    search->moves_for.root.players = 0; /* nothing is kept if this fails */
    search->end_count = sphinx_turn_search_moves(search->turn, board, &root, looks, limit);
    if (search->end_count == SPHINX_NONE) return false;
    search->branch_count = sphinx_turn_branches(search->turn, &search->branches);
    if (search->branch_count == SPHINX_NONE) return false;
    search->moves_for.root = root;
    search->moves_for.looks = looks;
    search->moves_for.limit = limit;
    return true;
}

static void list_outlooks(master_search *search, const master_belief *belief, turn_options options) {
    const sphinx_state *root = &search->root;
    outlooks_key key = {.seat = root->seat,
                        .must_swap = options.must_swap,
                        .may_guess = options.must_swap && options.may_guess,
                        .look_slots = (uint8_t)options.look_slots,
                        .distinct_slots = (uint8_t)options.distinct_slots};
    memcpy(key.looked, root->looked, sizeof key.looked);
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) key.is_out[seat] = root->at[seat] == SPHINX_NONE;
    if (memcmp(&key, &search->outlooks_for, sizeof key) == 0 && belief_equals(belief, &search->belief))
        return;
    search->outlooks_for = key;
    belief_copy(&search->belief, belief);
    outlooks_list(&search->outlooks, &search->model->solution->knowledge, root, belief, options);
    if (++search->epoch == 0) {
        memset(search->remembered, 0, sizeof search->remembered);
        search->epoch = 1;
    }
}

bool search_moves(master_search *search, const master_model *model, const sphinx_state *state, int limit) {
    const sphinx_board *board = &model->solution->board;
    search->model = model;
    search->root = *state;
    search->limit = limit;
    search->kept_end = SPHINX_NONE;
    memset(search->root.sphinxes, SPHINX_UNKNOWN, sizeof search->root.sphinxes);
    search->opponent_count = 0;
    for (int later = 1; later < state->players; later++) {
        int seat = (state->seat + later) % state->players;
        if (state->at[seat] != SPHINX_NONE) search->opponents[search->opponent_count++] = seat;
    }
    if (!list_ends(search, board, limit)) return false;
    /* On the way to the gate it is too late to swap before the guess. */
    search->must_swap = state->must_swap && state->to != board->gate && state->phase != SPHINX_PHASE_GUESS;
    search->may_guess = false;
    for (int end = 0; end < search->end_count; end++) search->may_guess |= search_at_gate(search, end);
    return true;
}

int search_add_root(master_search *search, sphinx_state state) {
    memset(state.sphinxes, SPHINX_UNKNOWN, sizeof state.sphinxes);
    memset(state.looked, 0, sizeof state.looked);
    search->moves_for.root.players = 0; /* the ends are no longer those of one root */
    int node = sphinx_turn_add_root(search->turn, &state);
    for (; search->end_count < search->turn->ends.count; search->end_count++)
        search->may_guess |= search_at_gate(search, search->end_count);
    return node;
}

bool search_believe(master_search *search, const master_belief *belief, unsigned look_slots,
                    unsigned distinct_slots) {
    master_outlooks *outlooks = &search->outlooks;
    turn_options options = {search->must_swap, search->may_guess, search->turn->looks.count ? look_slots : 0,
                            distinct_slots};
    list_outlooks(search, belief, options);
    if ((int64_t)search->end_count * outlooks->count > (int64_t)search->limit * SKIPPED_LEAVES_PER_POSITION)
        return false;
    int leaves = search->end_count * outlooks->count, by_end = search->end_count * outlooks->sighting_count;
    if (!TURN_RESERVE(search->memory,
                      VALUE_TABLES * leaves + 2 * by_end + search->branch_count * MOST_SIGHTINGS))
        return false;
    search->end_best = search->memory.items;
    search->bars = search->end_best + by_end;
    search->branch_best = search->bars + by_end;
    for (int table = 0; table < VALUE_TABLES; table++)
        search->values[table] =
            search->branch_best + search->branch_count * outlooks->sighting_count + table * leaves;
    return true;
}

int search_work(const master_search *search) {
    return search->turn->nodes.count +
           search->end_count * search->outlooks.count / SKIPPED_LEAVES_PER_POSITION;
}

void search_back_up(master_search *search, int table) {
    const master_outlooks *outlooks = &search->outlooks;
    const int width = outlooks->sighting_count;
    for (int end = 0; end < search->end_count; end++) {
        const float *value = search_row(search, table, end);
        for (int sighting = 0; sighting < width; sighting++) {
            float best = *value++;
            for (int left = outlooks->sightings[sighting].outlook_count - 1; left > 0; left--, value++)
                best = *value > best ? *value : best;
            search->end_best[end * width + sighting] = best;
        }
    }
    for (int branch = 0; branch < search->branch_count; branch++) {
        const sphinx_branch *ends = &search->branches[branch];
        for (int sighting = branch ? 1 : 0; sighting < (branch ? width : 1); sighting++) {
            float best = SEARCH_NEVER;
            for (int i = 0; i < ends->count; i++) {
                float value = search->end_best[ends->ends[i] * width + sighting];
                best = value > best ? value : best;
            }
            search->branch_best[branch * width + sighting] = best;
        }
    }
}

float search_look_value(const master_search *search, int look, int branch) {
    const master_outlooks *outlooks = &search->outlooks;
    int first = outlooks->looks[look].first_sighting;
    const float *best = search->branch_best + branch * outlooks->sighting_count;
    float value = 0;
    for (int sighting = first; sighting < first + outlooks->looks[look].sighting_count; sighting++) {
        if (best[sighting] == SEARCH_NEVER) return SEARCH_NEVER;
        value += best[sighting] * outlooks->sightings[sighting].chance;
    }
    return value;
}

search_choice search_best_leaf(const master_search *search, int table, int branch, int sighting) {
    const master_outlooks *outlooks = &search->outlooks;
    search_choice choice = {.value = search->branch_best[branch * outlooks->sighting_count + sighting]};
    if (choice.value == SEARCH_NEVER) return choice;
    const int32_t *end = search->branches[branch].ends;
    while (search->end_best[*end * outlooks->sighting_count + sighting] != choice.value) end++;
    int outlook = outlooks->sightings[sighting].first_outlook;
    while (search_row(search, table, *end)[outlook] != choice.value) outlook++;
    choice.end = *end;
    choice.outlook = outlook;
    choice.swap = outlooks->items[outlook].swap;
    return choice;
}

search_choice search_best(master_search *search, int table) {
    search_back_up(search, table);
    search_choice best = search_best_leaf(search, table, 0, 0);
    for (int look = 1; look < search->outlooks.look_count; look++) {
        for (int branch = 1; branch < search->branch_count; branch++) {
            float value = search_look_value(search, look, branch);
            if (value > best.value) best = (search_choice){.value = value, .look = look, .branch = branch};
        }
    }
    return best;
}

typedef struct {
    search_choice *choices;
    int count, room;
    bool variants;
} ranking;

static void rank(ranking *list, search_choice choice) {
    if (choice.value == SEARCH_NEVER) return;
    int place = 0;
    while (place < list->count && (list->variants || list->choices[place].branch != choice.branch ||
                                   list->choices[place].end != choice.end))
        place++;
    if (place == list->count && list->count < list->room)
        list->count++;
    else if (choice.value <= list->choices[place -= place == list->count].value)
        return;
    for (; place > 0 && list->choices[place - 1].value < choice.value; place--)
        list->choices[place] = list->choices[place - 1];
    list->choices[place] = choice;
}

int search_ranked(master_search *search, int table, bool variants, search_choice *choices, int count) {
    const master_outlooks *outlooks = &search->outlooks;
    ranking list = {choices, 0, count, variants};
    search_back_up(search, table);
    for (int i = 0; i < search->branches[0].count; i++) {
        int end = search->branches[0].ends[i];
        for (int outlook = 0; outlook < outlooks->sightings[0].outlook_count; outlook++)
            rank(&list, (search_choice){search_row(search, table, end)[outlook], 0, 0, end, outlook,
                                        outlooks->items[outlook].swap});
    }
    for (int look = 1; look < outlooks->look_count; look++)
        for (int branch = 1; branch < search->branch_count; branch++)
            rank(&list, (search_choice){.value = search_look_value(search, look, branch),
                                        .look = look,
                                        .branch = branch});
    return list.count;
}

int search_path(master_search *search, search_choice choice, sphinx_action *path) {
    if (choice.look) {
        int length = sphinx_turn_path_to_look(search->turn, choice.branch, path);
        path[length] = (sphinx_action)(SPHINX_PEEK + search->outlooks.looks[choice.look].slot);
        return length + 1;
    }
    int length = sphinx_turn_path_in_branch(search->turn, 0, 0, choice.end, path);
    if (choice.swap == SPHINX_NONE) return length;
    return sphinx_path_add_swap(path, length, (sphinx_action)(SPHINX_SWAP + choice.swap));
}
