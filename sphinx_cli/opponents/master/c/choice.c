/* Chooses a player's actions, with the mistakes of its level. */
#include "hash.h"
#include "player.h"

enum { ROUNDS_TO_USE_A_SECRET = 3 };

/* Writes, for each outlook, an error from 0 to 1 that depends on the slot of its look and on its swap. */
static void misjudge_outlooks(const master_player *player, const sphinx_state *state, float *errors) {
    const master_outlooks *outlooks = &player->search->outlooks;
    for (const master_look *look = outlooks->looks; look < outlooks->looks + outlooks->look_count; look++) {
        float of_look = player_random(player, state, TOPIC_LOOKS + (uint64_t)(look->slot + 1));
        int first = outlooks->sightings[look->first_sighting].first_outlook;
        for (int i = first; i < first + look->sighting_count * look->swap_count; i++)
            errors[i] = (of_look + player_random(player, state,
                                                 TOPIC_SWAPS + (uint64_t)(outlooks->items[i].swap + 1))) /
                        2;
    }
}

/* Lowers the value of each leaf by an amount that stays the same during the turn. A sure win is never missed.
 */
static void misjudge(const master_player *player, const sphinx_state *state, int table) {
    master_search *search = player->search;
    float win = table == BY_TURNS ? 0 : 1, errors[MOST_OUTLOOKS];
    misjudge_outlooks(player, state, errors);
    for (int end = 0; end < search->end_count; end++) {
        const sphinx_state *reached = search_end(search, end);
        uint64_t topic = TOPIC_ENDS;
        for (int seat = 0; seat < state->players; seat++)
            topic = hash_mix(topic + (uint64_t)(reached->at[seat] * SPHINX_HANDS + reached->hands[seat]));
        float error = player_random(player, state, topic);
        float *row = search_row(search, table, end);
        for (int outlook = 0; outlook < search->outlooks.count - 1; outlook++)
            if (row[outlook] != win && row[outlook] != SEARCH_NEVER)
                row[outlook] -= player->settings.misjudging * (error + errors[outlook]);
    }
}

/* Returns the state as if the present walk, or else the largest die that can be used, ended the turn. */
static sphinx_state with_one_die(const sphinx_board *board, const sphinx_state *state) {
    sphinx_state shorter = *state;
    if (!state->dice[0] || (state->phase == SPHINX_PHASE_MOVE && !state->dice[1] && !state->must_swap))
        return shorter;
    memset(shorter.dice, 0, sizeof shorter.dice);
    shorter.must_swap = false;
    if (state->phase != SPHINX_PHASE_MOVE) return shorter;
    for (int i = 2; i >= 0; i--) {
        shorter.dice[0] = state->dice[i];
        if (state->dice[i] && !sphinx_is_legal(board, &shorter, SPHINX_PASS)) return shorter;
    }
    return *state;
}

/* Works out once what each way to play the turn gives away. That costs only against an opponent who infers.
 */
static void weigh_secrets(master_player *player) {
    const seen_turn *turn = &player->turn;
    const sphinx_state *start = &turn->start;
    if (player->secrecy.is_current || player->settings.secrecy == 0 || start->seat != player->seat ||
        !player_reads_itself(player, start))
        return;
    const master_knowledge *tables = &player->model->solution->knowledge;
    master_belief possible;
    belief_from_looks(&possible, tables, start->sphinxes, start->looked[player->seat],
                      &player->possible_at_start);
    master_evidence given_away = player->evidence[player->seat];
    if (turn->swap != SPHINX_NONE) {
        /* The evidence has followed this turn's swap. */
        belief_swap(&possible, tables, turn->swap);
        evidence_swap(&given_away, tables, turn->swap);
    }
    player->secrecy.price =
        player->settings.secrecy * evidence_of_inferring(&player->evidence[1 - player->seat], &possible);
    /* Secrets are worth nothing once the opponent has too few turns left to use them. */
    if (start->rounds - start->round < ROUNDS_TO_USE_A_SECRET) player->secrecy.price = 0;
    master_settings reader = player->settings;
    reader.inference = inference_of_opponents(reader.inference);
    secrecy_weigh(&player->secrecy, player->search, player->model, &reader, start, &given_away);
}

void player_value_leaves(const master_player *player, const seen_turn *turn) {
    search_by_network(player->search, player->settings.margin, player->settings.haste, false);
    secrecy_apply(&player->secrecy, player->search, turn);
}

bool player_search(master_player *player, const sphinx_state *state, const master_belief *belief,
                   const seen_turn *turn, int limit) {
    weigh_secrets(player);
    if (!search_start(player->search, player->model, state, belief, limit)) return false;
    player_value_leaves(player, turn);
    corrections_apply(&player->corrections, player->search, turn);
    return true;
}

/* Plans by a search of `state`. Returns false if it is too large. */
static bool plan_by_search(master_player *player, const sphinx_state *state, const master_belief *belief,
                           bool wants_chance) {
    master_search *search = player->search;
    const master_settings *settings = &player->settings;
    int table = settings->races ? BY_TURNS : BY_NETWORK;
    if (!settings->races || wants_chance) {
        if (!player_search(player, state, belief, &player->turn, settings->limit)) return false;
        if (settings->races || settings->misjudging > 0)
            player->plan_chance = as_chance(search_best(search, BY_NETWORK).value);
    } else if (!search_start(search, player->model, state, belief, settings->limit)) {
        return false;
    }
    if (settings->races) search_by_turns(search);
    if (settings->misjudging > 0) misjudge(player, state, table);
    search_choice best = search_best(search, table);
    if (!settings->races && settings->misjudging == 0) player->plan_chance = as_chance(best.value);
    player->plan_length = search_path(search, best, player->plan);
    if (state->phase == SPHINX_PHASE_GUESS)
        player->plan[player->plan_length++] =
            belief_best_guess(belief, search->outlooks.tables, state->hands[state->seat]);
    return true;
}

bool player_plan(master_player *player, const sphinx_state *state, bool wants_chance) {
    const sphinx_board *board = &player->model->solution->board;
    player_enter_turn(player, state);
    player->plan_is_open = false;
    if (player->plan_played < player->plan_length &&
        sphinx_is_legal(board, state, player->plan[player->plan_played]))
        return true;
    master_belief belief;
    if (!player_believe(player, state, &belief)) return false;
    sphinx_state known = *state;
    known.looked[player->seat] &= (uint8_t)~player->forgotten;
    player->plan_played = 0;
    player->plan_chance = 1 / (float)state->players;
    bool short_sighted = player_random(player, state, TOPIC_SIGHT) < player->settings.short_sight;
    if ((!short_sighted || wants_chance) && plan_by_search(player, &known, &belief, wants_chance)) {
        player->plan_is_open =
            !short_sighted && !player->settings.races && state->phase != SPHINX_PHASE_GUESS;
        if (!short_sighted) return true;
    }
    /* A turn that is too large for the limit is played one die at a time too. */
    float chance = player->plan_chance;
    sphinx_state shorter = with_one_die(board, &known);
    if (!plan_by_search(player, &shorter, &belief, false)) {
        sphinx_legal(board, state, player->plan);
        player->plan_length = 1;
    }
    if (short_sighted) player->plan_chance = chance;
    return true;
}

sphinx_action master_choose(master_player *player, const sphinx_state *state, float *chance) {
    player_look_ahead(player, state);
    if (!player_plan(player, state, chance)) return SPHINX_NONE;
    if (chance) *chance = player->plan_chance;
    return player->plan[player->plan_played];
}
