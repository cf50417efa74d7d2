/* Plays a question's answers on to the end of the game. analysis/rollouts.py binds it, and has the theory. */
#include <stdlib.h>

#include "hash.h"
#include "luck_game.h"
#include "player.h"

enum { MOST_ROLLS = 36 * SPHINX_MAX_FACES };

/* The players and the working memory of one thread. */
typedef struct {
    const sphinx_board *board;
    master_search *search;
    master_player *players[SPHINX_MAX_SEATS];
    luck_game *luck;
    int roll_count;
    uint8_t rolls[MOST_ROLLS][3];
    float chances[MOST_ROLLS][SPHINX_MAX_SEATS];
} rollout_table;

/* A question with one arrangement of the colours, and all who have followed the game up to it. */
typedef struct {
    sphinx_state state;
    const master_player *players[SPHINX_MAX_SEATS];
    const luck_game *luck;
} rollout_start;

/* One game, for the seat that was asked. */
typedef struct {
    float points;
    float luck; /* of all the rolls; its mean is zero */
    int32_t rolls;
} rollout_result;

/* How an answer's turn ended. Two answers with equal ones go on alike. */
typedef struct {
    sphinx_state state;
    sphinx_arrangements possible;
} turn_outcome;

SPHINX_API void rollout_table_free(rollout_table *table) {
    if (!table) return;
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) master_player_free(table->players[seat]);
    if (table->search) master_search_free(table->search);
    luck_game_free(table->luck);
    free(table);
}

/* Returns NULL if there is no memory. The model must outlast the table. */
SPHINX_API rollout_table *rollout_table_new(const master_model *model, master_settings settings) {
    rollout_table *table = calloc(1, sizeof *table);
    if (!table) return NULL;
    table->board = &model->solution->board;
    table->roll_count = 36 * table->board->face_count;
    for (int roll = 0; roll < table->roll_count; roll++) {
        table->rolls[roll][0] = (uint8_t)(roll % 6 + 1);
        table->rolls[roll][1] = (uint8_t)(roll / 6 % 6 + 1);
        table->rolls[roll][2] = table->board->faces[roll / 36];
    }
    bool is_whole = (table->search = master_search_new()) && (table->luck = luck_game_new());
    for (int seat = 0; is_whole && seat < SPHINX_MAX_SEATS; seat++)
        is_whole = (table->players[seat] = master_player_new(model, table->search, settings));
    if (is_whole) return table;
    rollout_table_free(table);
    return NULL;
}

static void play(rollout_table *table, sphinx_state *state, sphinx_action action) {
    const sphinx_state before = *state;
    sphinx_apply(table->board, state, action);
    if (state->phase == SPHINX_PHASE_OVER) return;
    for (int seat = 0; seat < state->players; seat++)
        if (state->at[seat] != SPHINX_NONE) master_observe(table->players[seat], &before, action, state);
    luck_game_play(table->luck, action);
}

static bool finish_turn(rollout_table *table, sphinx_state *state) {
    while (state->phase != SPHINX_PHASE_ROLL && state->phase != SPHINX_PHASE_OVER) {
        sphinx_state known = *state;
        sphinx_state_hide(&known, state->seat);
        sphinx_action action = master_choose(table->players[state->seat], &known, NULL);
        if (action == SPHINX_NONE) return false;
        play(table, state, action);
    }
    return true;
}

/* Rolls the dice that this seat has in this round under the seed, and adds their luck for the seat `asked`.
 */
static bool roll(rollout_table *table, sphinx_state *state, uint64_t seed, int asked,
                 rollout_result *result) {
    sphinx_random random = {
        hash_mix(hash_mix(seed) + (uint64_t)state->round * SPHINX_MAX_SEATS + state->seat)};
    uint32_t drawn = sphinx_random_below(&random, (uint32_t)table->roll_count);
    if (!luck_game_after_rolls(table->luck, (const uint8_t(*)[3])table->rolls, table->roll_count,
                               table->chances))
        return false;
    double total = 0;
    for (int i = 0; i < table->roll_count; i++) total += table->chances[i][asked];
    result->luck += table->chances[drawn][asked] - (float)(total / table->roll_count);
    result->rolls++;
    const uint8_t *dice = table->rolls[drawn];
    sphinx_roll(state, dice[0], dice[1], dice[2]);
    luck_game_roll(table->luck, dice[0], dice[1], dice[2]);
    return true;
}

static float points_of(const sphinx_state *state, int seat) {
    if (state->winner != SPHINX_NONE) return state->winner == seat;
    int playing = 0;
    for (int other = 0; other < state->players; other++) playing += state->at[other] != SPHINX_NONE;
    return 1 / (float)playing;
}

static bool play_first_turn(rollout_table *table, const rollout_start *start, const sphinx_action *path,
                            sphinx_state *state) {
    *state = start->state;
    for (int seat = 0; seat < state->players; seat++)
        master_player_copy(table->players[seat], start->players[seat]);
    if (!luck_game_copy(table->luck, start->luck, state->sphinxes)) return false;
    for (; *path != SPHINX_NONE; path++) {
        if (!sphinx_is_legal(table->board, state, *path)) return false;
        play(table, state, *path);
    }
    return finish_turn(table, state);
}

/* Plays one game after each of `count` paths, all with the dice of `seed`. The paths follow one another, and
 * each ends with SPHINX_NONE. Returns false if an action is not legal or memory ran out. */
SPHINX_API bool rollout_play(rollout_table *table, const rollout_start *start, const sphinx_action *paths,
                             int count, uint64_t seed, rollout_result *results) {
    turn_outcome outcomes[SPHINX_MAX_LEGAL];
    int asked = start->state.seat;
    if (count > SPHINX_MAX_LEGAL) return false;
    for (int i = 0; i < count; i++) {
        sphinx_state state;
        if (!play_first_turn(table, start, paths, &state)) return false;
        while (*paths++ != SPHINX_NONE) continue;
        outcomes[i] = (turn_outcome){state, table->players[asked]->possible};
        int same = 0;
        while (memcmp(&outcomes[same].state, &state, sizeof state) ||
               memcmp(&outcomes[same].possible, &outcomes[i].possible, sizeof outcomes->possible))
            same++;
        if (same < i) {
            results[i] = results[same];
            continue;
        }
        results[i] = (rollout_result){0};
        while (state.phase != SPHINX_PHASE_OVER)
            if (!roll(table, &state, seed, asked, &results[i]) || !finish_turn(table, &state)) return false;
        results[i].points = points_of(&state, asked);
    }
    return true;
}
