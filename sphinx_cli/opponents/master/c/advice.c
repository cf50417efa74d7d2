/* The chance to win after any action, and the best ways to finish a turn. */
#include "player.h"

/* Advice has no clock, and must value bad choices too, so the network skips nothing that it has time for. */
enum { ADVICE_LIMIT = 400000 };

static bool search_fully(master_player *player, const sphinx_state *state, const master_belief *belief,
                         const seen_turn *turn) {
    return player_search(player, state, belief, turn, ADVICE_LIMIT);
}

/* Writes a choice's path, with the best guess if it ends at the gate, and returns its length. */
static int write_line(master_search *search, search_choice choice, const master_belief *belief,
                      sphinx_action *path) {
    int length = search_path(search, choice, path);
    if (choice.look || !search_at_gate(search, choice.end)) return length;
    master_belief swapped = *belief;
    if (choice.swap != SPHINX_NONE) belief_swap(&swapped, search->outlooks.tables, choice.swap);
    path[length] = belief_best_guess(&swapped, search->outlooks.tables,
                                     search_end(search, choice.end)->hands[search->root.seat]);
    return length + 1;
}

static bool value_guess(master_player *player, const sphinx_state *state, const master_belief *belief,
                        sphinx_action guess, float *value) {
    if (!search_fully(player, state, belief, &player->turn)) return false;
    /* The one leaf is the best guess. Every guess leads to the same if it is wrong. */
    const float *row = search_row(player->search, BY_NETWORK, 0);
    float best = search_chance_of_guess(player->search, 0, 0);
    const float nearly_sure = 0.99f; /* beyond it, the division would magnify rounding errors */
    float wrong = best < nearly_sure ? (row[0] - best) / (1 - best) : row[player->search->outlooks.count - 1];
    float right = belief_in_guess(belief, player->search->outlooks.tables, guess);
    *value = right + (1 - right) * wrong;
    return true;
}

static bool value_look(master_player *player, const sphinx_state *after, const master_belief *belief,
                       int slot, float *value) {
    seen_turn turn = player->turn;
    turn.slot = slot_across_swap(slot, turn.swap);
    *value = 0;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
        master_belief seen = *belief;
        float chance = belief_see(&seen, &player->model->solution->knowledge, slot, colour);
        if (!seen.count) continue;
        if (!search_fully(player, after, &seen, &turn)) return false;
        *value += chance * search_best(player->search, BY_NETWORK).value;
    }
    return true;
}

/* Master never wastes a look. Where the network's noise would make that seem better, this lowers its value.
 */
static bool keep_below_looking(master_player *player, const sphinx_state *state, const master_belief *belief,
                               float *value) {
    if (!search_fully(player, state, belief, &player->turn)) return false;
    float looking = search_best(player->search, BY_NETWORK).value;
    if (*value > looking) *value = looking - SEARCH_TIE_BREAK;
    return true;
}

void player_note_wasted_look(master_player *player, const sphinx_state *state, sphinx_action action) {
    master_belief belief;
    if (state->seat != player->seat || state->phase != SPHINX_PHASE_PEEK || is_new_look(state, action) ||
        with_deduction(state->looked[state->seat]) == MASTER_ALL_SIX ||
        !player_believe(player, state, &belief))
        return;
    player_enter_turn(player, state);
    sphinx_state after = *state;
    step_apply(&player->model->solution->board, &after, action);
    if (!search_fully(player, &after, &belief, &player->turn)) return;
    float value = search_best(player->search, BY_NETWORK).value, lowered = value;
    if (keep_below_looking(player, state, &belief, &lowered) && lowered > 0)
        player->corrections.scale *= lowered / value;
}

int master_line_after(master_player *player, const sphinx_state *state, sphinx_action action,
                      sphinx_action *path, float *chance) {
    const master_solution *solution = player->model->solution;
    master_belief belief;
    if (!sphinx_is_legal(&solution->board, state, action) || !player_believe(player, state, &belief))
        return SPHINX_NONE;
    int kind = sphinx_action_kind(action), offset = action - kind, length = 1;
    sphinx_state after = *state;
    step_apply(&solution->board, &after, action); /* this leaves the seat to act, even if its turn is over */
    float value;
    if (kind == SPHINX_GUESS) {
        if (!value_guess(player, state, &belief, action, &value)) return SPHINX_NONE;
    } else if (is_new_look(state, action)) {
        if (!value_look(player, &after, &belief, offset, &value)) return SPHINX_NONE;
    } else {
        seen_turn turn = player->turn;
        if (kind == SPHINX_SWAP) belief_swap(&belief, &solution->knowledge, turn.swap = offset);
        if (!search_fully(player, &after, &belief, &turn)) return SPHINX_NONE;
        search_choice best = search_best(player->search, BY_NETWORK);
        value = best.value;
        length += write_line(player->search, best, &belief, path + 1);
        if (state->phase == SPHINX_PHASE_PEEK && !keep_below_looking(player, state, &belief, &value))
            return SPHINX_NONE;
    }
    path[0] = action;
    *chance = as_chance(value);
    return length;
}

int master_best_lines(master_player *player, const sphinx_state *state, int count, sphinx_action *paths,
                      float *chances) {
    master_belief belief;
    if (count < 1 || count > MASTER_MOST_LINES || !player_believe(player, state, &belief) ||
        !search_fully(player, state, &belief, &player->turn))
        return SPHINX_NONE;
    search_choice choices[MASTER_MOST_LINES];
    count = search_ranked(player->search, BY_NETWORK, false, choices, count);
    for (int i = 0; i < count; i++, paths += SPHINX_MAX_PATH) {
        paths[write_line(player->search, choices[i], &belief, paths)] = SPHINX_NONE;
        chances[i] = as_chance(choices[i].value);
    }
    return count;
}

static void add_leaf_prospects(master_search *search, search_choice leaf, float weight,
                               master_seat_prospects *by_seat) {
    const sphinx_state *end = search_end(search, leaf.end);
    bool restarts = search_at_gate(search, leaf.end);
    int own = end->seat, outlook = restarts ? search->outlooks.count - 1 : leaf.outlook;
    for (int seat = 0; seat < end->players; seat++) {
        if (end->at[seat] == SPHINX_NONE) continue;
        master_prospects alone =
            seat == own
                ? master_look_up(search->model->solution, restarts ? 0 : end->at[own],
                                 restarts ? 0 : end->hands[own], search->outlooks.items[outlook].knowledge)
                : search_expect(search, outlook, seat, end->at[seat], end->hands[seat]);
        by_seat[seat].turns += weight * alone.of[MASTER_TURNS];
        by_seat[seat].next_turn += weight * search_next_turn_chance(search, leaf.end, outlook, seat);
    }
}

static bool add_best_prospects(master_player *player, const sphinx_state *state, const master_belief *belief,
                               const seen_turn *turn, float weight, master_seat_prospects *by_seat) {
    master_search *search = player->search;
    if (!search_fully(player, state, belief, turn)) return false;
    search_choice best = search_best(search, BY_NETWORK);
    const master_look *look = &search->outlooks.looks[best.look];
    for (int sighting = look->first_sighting; sighting < look->first_sighting + look->sighting_count;
         sighting++)
        add_leaf_prospects(search, search_best_leaf(search, BY_NETWORK, best.branch, sighting),
                           weight * search->outlooks.sightings[sighting].chance, by_seat);
    return true;
}

int master_prospects_after(master_player *player, const sphinx_state *state, const sphinx_action *actions,
                           int count, master_seat_prospects *by_seat) {
    const master_solution *solution = player->model->solution;
    master_belief belief;
    if (!player_believe(player, state, &belief)) return SPHINX_NONE;
    memset(by_seat, 0, (size_t)state->players * sizeof *by_seat);
    sphinx_state after = *state;
    seen_turn turn = player->turn;
    int slot = SPHINX_NONE;
    for (int i = 0; i < count && slot == SPHINX_NONE && after.phase != SPHINX_PHASE_GUESS; i++) {
        if (!sphinx_is_legal(&solution->board, &after, actions[i])) return SPHINX_NONE;
        int kind = sphinx_action_kind(actions[i]), offset = actions[i] - kind;
        if (kind == SPHINX_SWAP) belief_swap(&belief, &solution->knowledge, turn.swap = offset);
        if (is_new_look(&after, actions[i])) turn.slot = slot_across_swap(slot = offset, turn.swap);
        step_apply(&solution->board, &after, actions[i]);
    }
    if (slot == SPHINX_NONE)
        return add_best_prospects(player, &after, &belief, &turn, 1, by_seat) ? 0 : SPHINX_NONE;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
        master_belief seen = belief;
        float chance = belief_see(&seen, &solution->knowledge, slot, colour);
        if (seen.count && !add_best_prospects(player, &after, &seen, &turn, chance, by_seat))
            return SPHINX_NONE;
    }
    return 0;
}

int master_arrangement_chances(const master_player *player, const sphinx_state *state, float *chances) {
    master_belief belief;
    if (!player_believe(player, state, &belief)) return SPHINX_NONE;
    memset(chances, 0, SPHINX_ARRANGEMENTS * sizeof *chances);
    for (int i = 0; i < belief.count; i++) chances[belief.arrangements[i]] = belief.chances[i];
    return belief.count;
}
