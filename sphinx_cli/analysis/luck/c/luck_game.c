#include "luck_game.h"

#include <stdlib.h>

#include "luck_search.h"
#include "player.h"

struct luck_game {
    /* By seat, as at the latest roll but with any swap since. The ends of a search have no newer ones,
     * so training must not have either. */
    luck_opinion opinions[SPHINX_MAX_SEATS];
    sphinx_state state; /* the whole truth */
    const luck_model *model;
    luck_search *search;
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

/* Writes each seat's opinion as it is now. */
static void read_opinions(const luck_game *game, luck_opinion *opinions) {
    const sphinx_state state = erased(game->state);
    const master_knowledge *tables = &game->model->solution->knowledge;
    master_belief revealed, belief;
    belief_from_looks(&revealed, tables, state.sphinxes, luck_revealed(&state), NULL);
    for (int seat = 0; seat < state.players; seat++) {
        player_believe(game->watchers[seat], &state, &belief);
        opinions[seat] = luck_opinion_of(tables, &belief);
        luck_styles_of(evidence_about(game, seat), &revealed, opinions[seat].styles);
    }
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
    read_opinions(game, game->opinions);
    return true;
}

master_player *luck_game_watcher(luck_game *game, int seat) { return game->watchers[seat]; }

void luck_game_roll(luck_game *game, int first, int second, int face) {
    read_opinions(game, game->opinions);
    sphinx_roll(&game->state, first, second, face);
}

void luck_game_play(luck_game *game, sphinx_action action) {
    const sphinx_state before = erased(game->state);
    sphinx_apply(&game->model->solution->board, &game->state, action);
    const sphinx_state after = erased(game->state);
    for (int seat = 0; seat < before.players; seat++) {
        if (before.at[seat] != SPHINX_NONE) master_observe(game->watchers[seat], &before, action, &after);
        if (sphinx_action_kind(action) == SPHINX_SWAP)
            game->opinions[seat] = luck_opinion_after_swap(game->opinions[seat], action - SPHINX_SWAP);
    }
}

void luck_game_forfeit(luck_game *game) { sphinx_forfeit(&game->state); }

/* Returns what a search from this state may read. */
static luck_position position_of(const luck_game *game, sphinx_state state, const luck_opinion *opinions) {
    luck_position position = {.model = game->model, .state = erased(state), .opinions = opinions};
    master_belief belief;
    player_believe(game->watchers[state.seat], &position.state, &belief);
    luck_believe(&game->model->solution->knowledge, &position.state, &belief, &position.belief);
    return position;
}

bool luck_game_after_rolls(luck_game *game, const uint8_t rolls[][3], int count,
                           float chances[][SPHINX_MAX_SEATS]) {
    luck_opinion opinions[SPHINX_MAX_SEATS];
    read_opinions(game, opinions);
    const luck_position position = position_of(game, game->state, opinions);
    return luck_after_rolls(game->search, &position, rolls, count, chances);
}

bool luck_game_after_action(luck_game *game, sphinx_action action, const uint8_t sphinxes[][SPHINX_SLOTS],
                            int count, float chances[][SPHINX_MAX_SEATS]) {
    for (int i = 0; i < count; i++) {
        sphinx_state state = game->state;
        memcpy(state.sphinxes, sphinxes[i], SPHINX_SLOTS);
        sphinx_apply(&game->model->solution->board, &state, action);
        const luck_position position = position_of(game, state, game->opinions);
        if (!luck_of_position(game->search, &position, chances[i])) return false;
    }
    return true;
}

int luck_game_inputs(const luck_game *game, master_input *inputs, uint8_t pairs[][2]) {
    const sphinx_state state = luck_before_roll(erased(game->state));
    return luck_pair_inputs(game->model, &state, game->opinions, inputs, pairs);
}
