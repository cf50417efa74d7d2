#include "batch.h"

#include <stdlib.h>

#include "steps.h"

typedef struct {
    sphinx_state state;
    uint8_t guessed[SPHINX_SLOTS]; /* as in sphinx_observe */
    sphinx_random random;
    uint64_t legal[(SPHINX_ACTIONS + 63) / 64]; /* a bit for each action's index */
    float progress[SPHINX_MAX_SEATS];           /* by seat, at the last reward */
    master_player *masters[SPHINX_MAX_SEATS];   /* by seat, or NULL */
    uint64_t first_seed;                        /* of `random`, before this game was dealt */
    int16_t *played;                            /* the learners' actions in this game, by index */
    int played_count, played_room;
} batch_game;

struct sphinx_batch {
    sphinx_batch_settings settings;
    int16_t index_of[SPHINX_ACTIONS];
    sphinx_turn *turn; /* for `planner` */
    master_search *search;
    batch_game games[];
};

static void play(const sphinx_batch *batch, batch_game *game, sphinx_action action) {
    sphinx_state before = game->state;
    sphinx_apply(batch->settings.board, &game->state, action);
    for (int seat = 0; batch->search && seat < before.players; seat++)
        if (game->masters[seat]) master_observe(game->masters[seat], &before, action, &game->state);
    if (action >= SPHINX_SWAP && action < SPHINX_PEEK) {
        swap_colours(game->guessed, action - SPHINX_SWAP);
    } else if (action >= SPHINX_GUESS && action < SPHINX_FORWARD) {
        uint8_t laid[SPHINX_GUARDS];
        guess_colours(action - SPHINX_GUESS, laid);
        for (int slot = 0; slot < SPHINX_GUARDS; slot++) game->guessed[slot] |= (uint8_t)(1 << laid[slot]);
    }
}

static sphinx_action opponents_action(sphinx_batch *batch, batch_game *game, const sphinx_action *legal,
                                      int count) {
    const sphinx_routes *routes = batch->settings.routes;
    switch (batch->settings.seats[game->state.seat]) {
    case BATCH_RANDOM: return legal[sphinx_random_below(&game->random, (uint32_t)count)];
    case BATCH_GREEDY: return sphinx_greedy_action(routes, &game->state);
    case BATCH_PLANNER:
        return sphinx_planner_action(routes, batch->turn, &game->state, SPHINX_PLANNER_POSITIONS);
    default: return master_choose(game->masters[game->state.seat], &game->state, NULL);
    }
}

/* Plays on to the learner's next real choice, and returns the number of its legal actions, or 0 at the end.
 */
static int advance(sphinx_batch *batch, batch_game *game, sphinx_action *legal) {
    const sphinx_board *board = batch->settings.board;
    while (game->state.phase != SPHINX_PHASE_OVER) {
        if (game->state.phase == SPHINX_PHASE_ROLL) sphinx_roll_random(board, &game->state, &game->random);
        int count = sphinx_legal(board, &game->state, legal);
        if (count > 1 && batch->settings.seats[game->state.seat] == BATCH_LEARNER) return count;
        play(batch, game, count == 1 ? legal[0] : opponents_action(batch, game, legal, count));
    }
    return 0;
}

/* Deals new games until the learner has a choice in one, and returns as `advance` does. */
static int restart(sphinx_batch *batch, batch_game *game, sphinx_action *legal) {
    int count = 0;
    game->first_seed = game->random.seed;
    game->played_count = 0;
    while (count == 0) {
        sphinx_state_init(&game->state, batch->settings.players, NULL, batch->settings.rounds);
        sphinx_deal(&game->state, &game->random);
        memset(game->guessed, 0, sizeof game->guessed);
        memset(game->progress, 0, sizeof game->progress);
        for (int seat = 0; seat < game->state.players; seat++)
            if (game->masters[seat])
                master_new_game(game->masters[seat], seat, sphinx_random_below(&game->random, UINT32_MAX));
        count = advance(batch, game, legal);
    }
    return count;
}

static void write_rewards(const sphinx_batch_settings *settings, batch_game *game, float *rewards) {
    int winner = game->state.winner;
    for (int seat = 0; seat < settings->players; seat++) {
        rewards[seat] = winner == SPHINX_NONE ? 0 : seat == winner ? 1 : -1 / (float)(settings->players - 1);
        if (settings->shaping != 0) {
            float progress = sphinx_progress(settings->routes, &game->state, seat);
            rewards[seat] += settings->shaping * (progress - game->progress[seat]);
            game->progress[seat] = progress;
        }
    }
}

static void write_question(sphinx_batch *batch, size_t row, const sphinx_action *legal, int count,
                           const sphinx_batch_output *output) {
    const sphinx_batch_settings *settings = &batch->settings;
    batch_game *game = &batch->games[row];
    bool *mask = output->mask + row * (size_t)settings->action_count;
    memset(mask, 0, (size_t)settings->action_count);
    memset(game->legal, 0, sizeof game->legal);
    for (int i = 0; i < count; i++) {
        unsigned index = (unsigned)batch->index_of[legal[i]];
        mask[index] = true;
        game->legal[index / 64] |= (uint64_t)1 << index % 64;
    }
    output->seat[row] = game->state.seat;
    sphinx_observe(settings->encoding, &game->state, game->state.seat, game->guessed,
                   output->observation + row * (size_t)settings->features);
}

/* Returns false if memory ran out. */
static bool add_masters(sphinx_batch *batch) {
    const sphinx_batch_settings *settings = &batch->settings;
    batch->search = master_search_new();
    if (!batch->search) return false;
    for (int seat = 0; seat < settings->players; seat++) {
        int level = settings->seats[seat] - BATCH_LEVEL_1 + 1;
        for (int row = 0; row < settings->games && level >= 1; row++) {
            batch->games[row].masters[seat] =
                master_player_new(settings->model, batch->search, master_level(level));
            if (!batch->games[row].masters[seat]) return false;
        }
    }
    return true;
}

sphinx_batch *sphinx_batch_new(const sphinx_batch_settings *settings, const uint64_t *seeds,
                               const sphinx_batch_output *output) {
    sphinx_batch *batch = calloc(1, sizeof *batch + (size_t)settings->games * sizeof(batch_game));
    if (!batch) return NULL;
    batch->settings = *settings;
    batch->turn = sphinx_turn_new();
    if (!batch->turn || (settings->model && !add_masters(batch))) {
        sphinx_batch_free(batch);
        return NULL;
    }
    for (int16_t index = 0; index < settings->action_count; index++)
        batch->index_of[settings->actions[index]] = index;
    for (size_t row = 0; row < (size_t)settings->games; row++) {
        sphinx_action legal[SPHINX_MAX_LEGAL];
        batch->games[row].random.seed = seeds[row];
        write_question(batch, row, legal, restart(batch, &batch->games[row], legal), output);
    }
    return batch;
}

void sphinx_batch_free(sphinx_batch *batch) {
    for (int row = 0; row < batch->settings.games; row++) {
        for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++)
            if (batch->games[row].masters[seat]) master_player_free(batch->games[row].masters[seat]);
        free(batch->games[row].played);
    }
    if (batch->search) master_search_free(batch->search);
    sphinx_turn_free(batch->turn);
    free(batch);
}

/* Returns SPHINX_NONE if an action is legal and there is room to note it; otherwise as sphinx_batch_step. */
static inline int check_step(sphinx_batch *batch, int row, uint64_t index) {
    batch_game *game = &batch->games[row];
    if (index >= SPHINX_ACTIONS || !(game->legal[index / 64] >> index % 64 & 1)) return row;
    if (game->played_count == game->played_room) {
        int room = 2 * game->played_room + 32;
        int16_t *played = realloc(game->played, (size_t)room * sizeof *played);
        if (!played) return BATCH_NO_MEMORY;
        game->played = played;
        game->played_room = room;
    }
    return SPHINX_NONE;
}

static inline void step(sphinx_batch *batch, size_t row, int16_t index, const sphinx_batch_output *output) {
    const sphinx_batch_settings *settings = &batch->settings;
    batch_game *game = &batch->games[row];
    sphinx_action legal[SPHINX_MAX_LEGAL];
    game->played[game->played_count++] = index;
    play(batch, game, settings->actions[index]);
    int count = advance(batch, game, legal);
    write_rewards(settings, game, output->rewards + row * (size_t)settings->players);
    output->done[row] = count == 0;
    output->truncated[row] = count == 0 && game->state.winner == SPHINX_NONE;
    write_question(batch, row, legal, count ? count : restart(batch, game, legal), output);
}

int sphinx_batch_step(sphinx_batch *batch, const int64_t *actions, const sphinx_batch_output *output) {
    for (int row = 0; row < batch->settings.games; row++) {
        int problem = check_step(batch, row, (uint64_t)actions[row]);
        if (problem != SPHINX_NONE) return problem;
    }
    for (size_t row = 0; row < (size_t)batch->settings.games; row++)
        step(batch, row, (int16_t)actions[row], output);
    return SPHINX_NONE;
}

int sphinx_batch_save(const sphinx_batch *batch, int row, uint64_t *seed, const int16_t **actions) {
    *seed = batch->games[row].first_seed;
    *actions = batch->games[row].played;
    return batch->games[row].played_count;
}

int sphinx_batch_restore(sphinx_batch *batch, int row, const int16_t *actions, int count,
                         const sphinx_batch_output *output) {
    for (int i = 0; i < count; i++) {
        int problem = check_step(batch, row, (uint64_t)actions[i]);
        if (problem != SPHINX_NONE) return problem;
        step(batch, (size_t)row, actions[i], output);
    }
    return SPHINX_NONE;
}

float sphinx_progress(const sphinx_routes *routes, const sphinx_state *state, int seat) {
    if (state->at[seat] == SPHINX_NONE) return 0;
    return (float)(1 - sphinx_steps_left(routes, state, seat) / sphinx_steps_at_start(routes));
}
