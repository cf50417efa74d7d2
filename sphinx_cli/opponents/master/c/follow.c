/* Follows a game from the events that a seat is told, by replaying them through the engine's rules. */
#include "player.h"

bool master_follow_new_game(master_player *player, int players, int rounds, int seat, uint64_t seed) {
    if (seat < 0 || seat >= players || !sphinx_state_init(&player->followed, players, NULL, rounds))
        return false;
    master_new_game(player, seat, seed);
    return true;
}

static bool follow_roll(const sphinx_board *board, sphinx_state *state, int first, int second, int face) {
    if (state->phase != SPHINX_PHASE_ROLL || first < 1 || first > 6 || second < 1 || second > 6) return false;
    if (face < 0 || face > SPHINX_MAX_DIE || !memchr(board->faces, face, (size_t)board->face_count))
        return false;
    sphinx_roll(state, first, second, face);
    return true;
}

/* The colours that the seat has not seen are unknown, so a guess counts as wrong. It was, if the game went
 * on. */
static bool follow_action(master_player *player, int action) {
    const sphinx_board *board = &player->model->solution->board;
    const sphinx_state before = player->followed;
    if (!sphinx_is_legal(board, &before, action)) return false;
    player_note_wasted_look(player, &before, (sphinx_action)action);
    sphinx_apply(board, &player->followed, (sphinx_action)action);
    master_observe(player, &before, (sphinx_action)action, &player->followed);
    return true;
}

static bool follow_sighting(sphinx_state *state, int slot, int colour) {
    if (slot < 0 || slot >= SPHINX_SLOTS || colour < 0 || colour >= SPHINX_COLOURS) return false;
    state->sphinxes[slot] = (uint8_t)colour;
    return true;
}

static bool follow_forfeit(sphinx_state *state, int seat) {
    if (state->phase == SPHINX_PHASE_OVER || seat < 0 || seat >= state->players ||
        state->at[seat] == SPHINX_NONE)
        return false;
    if (state->phase == SPHINX_PHASE_ROLL)
        sphinx_forfeit_at_start(state, 1u << seat);
    else if (seat == state->seat)
        sphinx_forfeit(state);
    else
        return false;
    return true;
}

bool master_follow(master_player *player, master_event event, int first, int second, int third) {
    switch (event) {
    case MASTER_ROLLED:
        return follow_roll(&player->model->solution->board, &player->followed, first, second, third);
    case MASTER_PLAYED: return follow_action(player, first);
    case MASTER_SAW: return follow_sighting(&player->followed, first, second);
    case MASTER_WENT_OUT: return follow_forfeit(&player->followed, first);
    }
    return false;
}

bool master_has_followed(const master_player *player, const sphinx_state *state) {
    return memcmp(&player->followed, state, sizeof *state) == 0;
}

void master_set_possible(master_player *player, const sphinx_arrangements *possible) {
    player->possible = *possible;
}
