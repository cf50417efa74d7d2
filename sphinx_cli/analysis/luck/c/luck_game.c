#include "luck_game.h"

#include <stdlib.h>

#include "luck_search.h"
#include "player.h"

struct luck_game {
    sphinx_state state; /* the whole truth */
    const luck_model *model;
    luck_search *search;
    luck_position position; /* working memory */
    master_search *watchers_search;
    master_player *watchers[SPHINX_MAX_SEATS];
};

luck_game *luck_game_new(void) {
    luck_game *game = calloc(1, sizeof *game);
    if (game && (game->search = luck_search_new()) && (game->watchers_search = master_search_new()))
        return game;
    luck_game_free(game);
    return NULL;
}

void luck_game_free(luck_game *game) {
    if (!game) return;
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) master_player_free(game->watchers[seat]);
    if (game->watchers_search) master_search_free(game->watchers_search);
    luck_search_free(game->search);
    free(game);
}

/* Returns the state without the colours that nobody has seen, which luck must never depend on. */
static sphinx_state erased(sphinx_state state) {
    for (int slot = 0; slot < SPHINX_SLOTS; slot++)
        if (!(luck_revealed(&state) >> slot & 1)) state.sphinxes[slot] = SPHINX_UNKNOWN;
    return state;
}

/* Returns the evidence about a seat that the next one still playing has gathered. */
static const master_evidence *evidence_about(const luck_game *game, int seat) {
    int witness = seat;
    do witness = (witness + 1) % game->state.players;
    while (witness != seat && game->state.at[witness] == SPHINX_NONE);
    return &game->watchers[witness]->evidence[seat];
}

bool luck_game_start(luck_game *game, const luck_model *model, const master_model *inference,
                     master_settings settings, const sphinx_state *state) {
    game->model = model;
    game->state = *state;
    for (int seat = 0; seat < state->players; seat++) {
        master_player_free(game->watchers[seat]);
        game->watchers[seat] = master_player_new(inference, game->watchers_search, settings);
        if (!game->watchers[seat]) return false;
        master_new_game(game->watchers[seat], seat, 0);
    }
    return true;
}

master_player *luck_game_watcher(luck_game *game, int seat) { return game->watchers[seat]; }

void luck_game_roll(luck_game *game, int first, int second, int face) {
    sphinx_roll(&game->state, first, second, face);
}

void luck_game_play(luck_game *game, sphinx_action action) {
    const sphinx_state before = erased(game->state);
    sphinx_apply(&game->model->solution->board, &game->state, action);
    const sphinx_state after = erased(game->state);
    for (int seat = 0; seat < before.players; seat++)
        if (before.at[seat] != SPHINX_NONE) master_observe(game->watchers[seat], &before, action, &after);
}

void luck_game_forfeit(luck_game *game) { sphinx_forfeit(&game->state); }

/* Returns what a search may read in the game's state, or in one that follows it by an action. The watchers
 * have not weighed the present turn yet, so the end of a turn is valued here as it was in the search of its
 * roll. */
static const luck_position *position_of(luck_game *game, sphinx_state state, sphinx_action action) {
    const master_knowledge *tables = &game->model->solution->knowledge;
    luck_position *position = &game->position;
    position->model = game->model;
    position->master = game->watchers[0]->model;
    position->state = erased(state);
    bool is_swap = action != SPHINX_NONE && sphinx_action_kind(action) == SPHINX_SWAP;
    const sphinx_state known = is_swap ? erased(game->state) : position->state;
    belief_from_looks(&position->possible, tables, known.sphinxes, luck_revealed(&known), NULL);
    for (int seat = 0; seat < state.players; seat++) {
        if (state.at[seat] == SPHINX_NONE) continue;
        player_believe(game->watchers[seat], &known, &position->beliefs[seat]);
        evidence_style_shares(evidence_about(game, seat), &position->possible, position->styles[seat]);
        if (is_swap) belief_swap(&position->beliefs[seat], tables, action - SPHINX_SWAP);
    }
    if (is_swap) belief_swap(&position->possible, tables, action - SPHINX_SWAP);
    return position;
}

bool luck_game_after_rolls(luck_game *game, const uint8_t rolls[][3], int count,
                           float chances[][SPHINX_MAX_SEATS]) {
    return luck_after_rolls(game->search, position_of(game, game->state, SPHINX_NONE), rolls, count, chances);
}

bool luck_game_after_action(luck_game *game, sphinx_action action, const uint8_t sphinxes[][SPHINX_SLOTS],
                            int count, float chances[][SPHINX_MAX_SEATS]) {
    for (int i = 0; i < count; i++) {
        sphinx_state state = game->state;
        memcpy(state.sphinxes, sphinxes[i], SPHINX_SLOTS);
        sphinx_apply(&game->model->solution->board, &state, action);
        if (!luck_of_position(game->search, position_of(game, state, action), chances[i])) return false;
    }
    return true;
}

bool luck_game_inputs(luck_game *game, sphinx_action action, master_input *inputs) {
    sphinx_state state = game->state;
    sphinx_apply(&game->model->solution->board, &state, action);
    return luck_inputs_of_position(game->search, position_of(game, state, action), inputs);
}
