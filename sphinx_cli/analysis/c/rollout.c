/* Plays a question's answers on to the end of the game. analysis/rollouts.py binds it, and has the theory. */
#include <stdlib.h>

#include "hash.h"
#include "luck_game.h"
#include "player.h"

enum { MOST_ROLLS = 36 * SPHINX_MAX_FACES };

/* A question with one arrangement of the colours, and the players, who have followed the game up to it. */
typedef struct {
    sphinx_state state;
    const master_player *players[SPHINX_MAX_SEATS];
    const luck_model *luck;
    const uint8_t (*rolls)[3]; /* all of the board's, with those of each group together */
    const uint8_t *groups;     /* by roll */
    bool unseen_are_alike;     /* the colours that nobody has seen are equally likely in any order */
} rollout_start;

/* One game, for the seat that was asked. */
typedef struct {
    float points;
    float luck; /* its mean is zero */
    int32_t rolls;
} rollout_result;

/* A game that is being played. The masters who watch it for its luck are also its players. */
typedef struct {
    const rollout_start *start;
    const sphinx_board *board;
    luck_game *luck;
    sphinx_state state;
    rollout_result result;
} rollout_game;

/* How an answer's turn ended. Two answers with equal ones go on alike. */
typedef struct {
    sphinx_state state;
    sphinx_arrangements possible;
} turn_outcome;

/* Counts the luck of drawing one of some equally likely outcomes. */
static void add_luck(rollout_game *game, float chances[][SPHINX_MAX_SEATS], int count, int drawn) {
    int asked = game->start->state.seat;
    double total = 0;
    for (int i = 0; i < count; i++) total += chances[i][asked];
    game->result.luck += chances[drawn][asked] - (float)(total / count);
}

/* Counts the luck of an action that uncovers a sphinx which nobody has seen. It is compared with the same
 * action after the unseen colours have moved round, which brings each of them under that sphinx once. */
static bool add_luck_of_colours(rollout_game *game, sphinx_action action) {
    int kind = sphinx_action_kind(action), slots[SPHINX_SLOTS], count = 0;
    unsigned uncovered = kind == SPHINX_PEEK ? 1u << (action - kind) : kind == SPHINX_GUESS ? GUARD_SLOTS : 0;
    unsigned revealed = luck_revealed(&game->state);
    for (int slot = 0; slot < SPHINX_SLOTS; slot++)
        if (!(revealed >> slot & 1)) slots[count++] = slot;
    if (!(uncovered & ~revealed) || count < 2 || !game->start->unseen_are_alike) return true;
    uint8_t ways[SPHINX_SLOTS][SPHINX_SLOTS];
    float chances[SPHINX_SLOTS][SPHINX_MAX_SEATS];
    for (int way = 0; way < count; way++) {
        memcpy(ways[way], game->state.sphinxes, SPHINX_SLOTS);
        for (int i = 0; i < count; i++) ways[way][slots[i]] = game->state.sphinxes[slots[(i + way) % count]];
    }
    if (!luck_game_after_action(game->luck, action, (const uint8_t (*)[SPHINX_SLOTS])ways, count, chances))
        return false;
    add_luck(game, chances, count, 0);
    return true;
}

static bool play(rollout_game *game, sphinx_action action) {
    if (!sphinx_is_legal(game->board, &game->state, action) || !add_luck_of_colours(game, action))
        return false;
    sphinx_apply(game->board, &game->state, action);
    luck_game_play(game->luck, action);
    return true;
}

static bool finish_turn(rollout_game *game) {
    while (game->state.phase != SPHINX_PHASE_ROLL && game->state.phase != SPHINX_PHASE_OVER) {
        sphinx_state known = game->state;
        sphinx_state_hide(&known, known.seat);
        if (!play(game, master_choose(luck_game_watcher(game->luck, known.seat), &known, NULL))) return false;
    }
    return true;
}

/* Rolls the dice that this seat has in this round under the seed, and counts their luck within their group.
 */
static bool roll(rollout_game *game, uint64_t seed) {
    const rollout_start *start = game->start;
    sphinx_state *state = &game->state;
    sphinx_random random = {
        hash_mix(hash_mix(seed) + (uint64_t)state->round * SPHINX_MAX_SEATS + state->seat)};
    int count = 36 * game->board->face_count, drawn = (int)sphinx_random_below(&random, (uint32_t)count);
    int first = drawn, end = drawn;
    while (first > 0 && start->groups[first - 1] == start->groups[drawn]) first--;
    while (end < count && start->groups[end] == start->groups[drawn]) end++;
    float chances[MOST_ROLLS][SPHINX_MAX_SEATS];
    if (!luck_game_after_rolls(game->luck, start->rolls + first, end - first, chances)) return false;
    add_luck(game, chances, end - first, drawn - first);
    game->result.rolls++;
    const uint8_t *dice = start->rolls[drawn];
    sphinx_roll(state, dice[0], dice[1], dice[2]);
    luck_game_roll(game->luck, dice[0], dice[1], dice[2]);
    return true;
}

static bool play_first_turn(rollout_game *game, const sphinx_action *path) {
    const rollout_start *start = game->start;
    const master_player *first = start->players[0];
    if (!luck_game_start(game->luck, start->luck, first->model, first->settings, &start->state)) return false;
    for (int seat = 0; seat < start->state.players; seat++)
        master_player_copy(luck_game_watcher(game->luck, seat), start->players[seat]);
    for (; *path != SPHINX_NONE; path++)
        if (!play(game, *path)) return false;
    return finish_turn(game);
}

/* Plays one game after each of `count` paths, all with the dice of `seed`. The paths follow one another, and
 * each ends with SPHINX_NONE. `memory` is the thread's own. Returns false if an action is not legal or memory
 * ran out. */
SPHINX_API bool rollout_play(luck_game *memory, const rollout_start *start, const sphinx_action *paths,
                             int count, uint64_t seed, rollout_result *results) {
    turn_outcome outcomes[SPHINX_MAX_LEGAL];
    int asked = start->state.seat;
    if (count > SPHINX_MAX_LEGAL) return false;
    for (int i = 0; i < count; i++) {
        rollout_game game = {start, &start->luck->solution->board, memory, start->state, {0, 0, 0}};
        if (!play_first_turn(&game, paths)) return false;
        while (*paths++ != SPHINX_NONE) continue;
        outcomes[i] = (turn_outcome){game.state, luck_game_watcher(memory, asked)->possible};
        int same = 0;
        while (memcmp(&outcomes[same].state, &game.state, sizeof game.state) ||
               memcmp(&outcomes[same].possible, &outcomes[i].possible, sizeof outcomes->possible))
            same++;
        if (same < i) {
            results[i] = results[same];
            continue;
        }
        while (game.state.phase != SPHINX_PHASE_OVER)
            if (!roll(&game, seed) || !finish_turn(&game)) return false;
        game.result.points = points_at_end(&game.state, asked);
        results[i] = game.result;
    }
    return true;
}
