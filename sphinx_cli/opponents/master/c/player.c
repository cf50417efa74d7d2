/* Keeps track of a game for one seat. */
#include "player.h"

#include <stdlib.h>

#include "hash.h"

master_player *master_player_new(const master_model *model, master_search *search, master_settings settings) {
    master_player *player = calloc(1, sizeof *player);
    if (!player) return NULL;
    player->model = model;
    player->search = search;
    player->settings = settings;
    if (settings.inference != MASTER_INFER_NOTHING) {
        player->evidence = malloc(SPHINX_MAX_SEATS * sizeof *player->evidence);
        if (!player->evidence) {
            free(player);
            return NULL;
        }
    }
    master_new_game(player, 0, 0);
    return player;
}

void master_player_free(master_player *player) {
    if (!player) return;
    free(player->evidence);
    secrecy_free(&player->secrecy);
    free(player);
}

void master_player_copy(master_player *to, const master_player *from) {
    const master_player own = *to;
    *to = *from;
    to->model = own.model;
    to->search = own.search;
    to->settings = own.settings;
    to->evidence = own.evidence;
    to->secrecy = own.secrecy;
    to->plan_is_open = false;
    secrecy_copy(&to->secrecy, &from->secrecy);
    if (to->evidence) memcpy(to->evidence, from->evidence, SPHINX_MAX_SEATS * sizeof *to->evidence);
}

void master_set_limit(master_player *player, int limit) { player->settings.limit = limit; }

/* Returns the inference by which the player weighs a seat's turns. */
static int inference_about(const master_player *player, int seat) {
    return seat == player->seat ? inference_of_opponents(player->settings.inference)
                                : player->settings.inference;
}

/* With more seats, most of what an opponent infers comes from the others, so its own share is not worth the
 * time. */
bool player_reads_itself(const master_player *player, const sphinx_state *state) {
    return state->players == 2 && inference_about(player, player->seat) != MASTER_INFER_NOTHING;
}

void master_new_game(master_player *player, int seat, uint64_t seed) {
    player->seat = seat;
    player->seed = seed;
    player->forgotten = 0;
    player->plan_length = player->plan_played = 0;
    player->turn.start.round = 0;
    player->corrections.scale = 1;
    sphinx_arrangements_init(&player->possible);
    for (int other = 0; player->evidence && other < SPHINX_MAX_SEATS; other++)
        evidence_init(&player->evidence[other], inference_about(player, other));
}

float player_random(const master_player *player, const sphinx_state *state, uint64_t topic) {
    uint64_t turn =
        hash_mix(hash_mix(player->seed) + (uint64_t)state->round * SPHINX_MAX_SEATS + state->seat);
    return (float)(hash_mix(turn + topic) >> 40) / (1 << 24);
}

void player_enter_turn(master_player *player, const sphinx_state *state) {
    if (player->turn.start.round == state->round && player->turn.start.seat == state->seat) return;
    player->turn = (seen_turn){.start = *state, .slot = SPHINX_NONE, .swap = SPHINX_NONE};
    sphinx_state_hide(&player->turn.start, player->seat);
    player->turn_is_weighed =
        state->seat == player->seat ? !player_reads_itself(player, state) : !player->evidence;
    player->possible_at_start = player->possible;
    player->plan_length = player->plan_played = 0;
    player->is_reviewed = player->has_learnt = false;
    player->corrections.count = player->secrecy.ends.count = 0;
    player->corrections.scale = 1;
    player->secrecy.is_current = false;
    for (int slot = 0; state->seat == player->seat && slot < SPHINX_SLOTS; slot++)
        if (player_random(player, state, TOPIC_FORGETTING + (uint64_t)slot) < player->settings.forgetting)
            player->forgotten |= 1u << slot & state->looked[player->seat];
}

bool player_believe(const master_player *player, const sphinx_state *state, master_belief *belief) {
    unsigned remembered = state->looked[player->seat] & ~player->forgotten;
    belief_from_looks(belief, &player->model->solution->knowledge, state->sphinxes, remembered,
                      &player->possible);
    for (int other = 0; player->evidence && other < state->players; other++)
        if (other != player->seat && state->looked[other]) evidence_apply(&player->evidence[other], belief);
    return belief->count > 0;
}

/* Adds a turn that ends in a state to the evidence about its seat. */
static void add_evidence(const master_player *player, int inference, seen_turn *turn, const sphinx_state *end,
                         master_evidence *evidence) {
    turn->end = *end;
    sphinx_state_hide(&turn->end, player->seat);
    int seat = turn->start.seat;
    bool is_own = seat == player->seat;
    /* Its own turn is weighed for every arrangement that the opponent may think possible. */
    unsigned known =
        turn->start.looked[player->seat] & (is_own ? turn->start.looked[1 - seat] : MASTER_ALL_SIX);
    master_belief possible;
    belief_from_looks(&possible, &player->model->solution->knowledge, turn->start.sphinxes, known,
                      is_own ? NULL : &player->possible_at_start);
    master_settings settings = player->settings;
    settings.inference = inference;
    const master_evidence *given_away =
        !is_own && player_reads_itself(player, end) ? &player->evidence[player->seat] : NULL;
    if (possible.count)
        evidence_weigh_turn(evidence, player->search, player->model, &settings, turn, &possible, given_away);
}

static void weigh_turn(master_player *player, const sphinx_state *end) {
    if (player->turn_is_weighed) return;
    player->turn_is_weighed = true;
    int seat = player->turn.start.seat;
    add_evidence(player, inference_about(player, seat), &player->turn, end, &player->evidence[seat]);
}

float player_given_away(const master_player *player, int slot, int place, int arrangement) {
    const master_knowledge *tables = &player->model->solution->knowledge;
    const seen_turn *turn = &player->turn;
    float odds = evidence_total(&player->evidence[player->seat], arrangement);
    if (place == SPHINX_NONE) return odds;
    int at_start = after_swap(tables, arrangement, turn->swap);
    slot = slot == SPHINX_NONE ? turn->slot : slot_across_swap(slot, turn->swap);
    int colour = slot == SPHINX_NONE ? 0 : tables->colours[at_start][slot];
    return odds * secrecy_likelihood(&player->secrecy, tables, &turn->start, place, at_start, colour);
}

static void observe_swap(master_player *player, int players, int swap) {
    player->turn.swap = swap;
    player->forgotten = swapped_slots(player->forgotten, swap);
    for (int other = 0; player->evidence && other < players; other++)
        evidence_swap(&player->evidence[other], &player->model->solution->knowledge, swap);
}

static void observe_look(master_player *player, const sphinx_state *before, int slot) {
    unsigned slots = 1u << slot;
    if (before->seat == player->seat) player->forgotten &= ~slots;
    if (with_deduction(before->looked[before->seat]) & slots) return;
    player->is_reviewed = false;
    player->has_learnt = true;
    player->turn.slot = slot_across_swap(slot, player->turn.swap);
}

static void observe_guess(master_player *player, const sphinx_state *before, sphinx_action guess) {
    weigh_turn(player, before);
    player->is_reviewed = false;
    player->has_learnt = true;
    player->corrections.count = player->secrecy.ends.count = 0;
    player->corrections.scale = 1;
    player->secrecy.is_current = true;
    if (before->seat == player->seat) player->forgotten &= ~(unsigned)GUARD_SLOTS;
    if (player->evidence)
        evidence_weigh_guess(&player->evidence[before->seat], &player->model->solution->knowledge, guess,
                             before->looked[before->seat]);
}

void master_observe(master_player *player, const sphinx_state *before, sphinx_action action,
                    const sphinx_state *after) {
    if (after->winner != SPHINX_NONE) return;
    player_enter_turn(player, before);
    if (player->plan_played < player->plan_length && player->plan[player->plan_played] == action)
        player->plan_played++;
    else
        player->plan_length = player->plan_played = 0;

    int kind = sphinx_action_kind(action);
    if (kind == SPHINX_SWAP) observe_swap(player, before->players, action - kind);
    if (kind == SPHINX_PEEK) observe_look(player, before, action - kind);
    if (kind == SPHINX_GUESS) observe_guess(player, before, action);
    sphinx_arrangements_follow(&player->possible, action);
    if (after->phase == SPHINX_PHASE_ROLL || after->phase == SPHINX_PHASE_OVER) weigh_turn(player, after);
}
