/* The inside of a master_player, and what Python calls beyond master.h. */
#ifndef MASTER_PLAYER_H
#define MASTER_PLAYER_H

#include "secrecy.h"

struct master_player {
    const master_model *model;
    master_search *search;
    master_settings settings;
    int seat;
    uint64_t seed;

    sphinx_arrangements possible; /* those that no wrong guess has ruled out */
    unsigned forgotten;           /* the slots whose colours it has seen but no longer uses */
    master_evidence *evidence;    /* by seat, its own as an opponent may read it; NULL if it infers nothing */

    seen_turn turn; /* the turn that is being played, by any seat */
    bool turn_is_weighed;
    sphinx_arrangements possible_at_start; /* of that turn */
    sphinx_state followed;                 /* for master_follow: the game as its seat sees it */

    sphinx_action plan[SPHINX_MAX_PATH];
    int plan_length, plan_played;
    float plan_chance; /* the chance to win when the plan was made */
    bool plan_is_open; /* the search still holds the whole turn by the network, so a lookahead can start */

    master_secrecy secrecy;
    master_corrections corrections; /* from the turn's last lookahead */
    bool is_reviewed; /* it has considered a lookahead since the roll, the look or the wrong guess */
    bool has_learnt;  /* a look or a wrong guess of this turn has shown it something */
};

/* Gives a player all that another knows of its game. It keeps its own model, search and settings. Either both
 * infer, or neither does. */
SPHINX_API void master_player_copy(master_player *to, const master_player *from);

/* Returns a seat's points in a game that is over. */
static inline float points_at_end(const sphinx_state *state, int seat) {
    if (state->winner != SPHINX_NONE || state->at[seat] == SPHINX_NONE) return state->winner == seat;
    int playing = 0;
    for (int other = 0; other < state->players; other++) playing += state->at[other] != SPHINX_NONE;
    return 1 / (float)playing;
}

/* Returns whether an action is a look that shows the seat something new. */
static inline bool is_new_look(const sphinx_state *state, sphinx_action action) {
    return sphinx_action_kind(action) == SPHINX_PEEK &&
           !(with_deduction(state->looked[state->seat]) >> (action - SPHINX_PEEK) & 1);
}

/* Writes the player's belief. Returns false if no arrangement fits what it has been told. */
bool player_believe(const master_player *player, const sphinx_state *state, master_belief *belief);

/* Returns the odds that an opponent who infers gives to an arrangement as it is now, once the turn has gone
 * on to a place in its secrecy, with a look at a slot. Both may be SPHINX_NONE. The player must read itself.
 */
float player_given_away(const master_player *player, int slot, int place, int arrangement);

/* Returns whether the player weighs its own turns, as its opponent may. */
bool player_reads_itself(const master_player *player, const sphinx_state *state);

/* Fills BY_NETWORK as player_search does, after it, but without the corrections of a lookahead. */
void player_value_leaves(const master_player *player, const seen_turn *turn);

/* Notes the start of a turn, if the state belongs to a new one. */
void player_enter_turn(master_player *player, const sphinx_state *state);

/* The first of the topics for each purpose. */
enum {
    TOPIC_FORGETTING = 0,
    TOPIC_LOOKS = TOPIC_FORGETTING + SPHINX_SLOTS,
    TOPIC_SWAPS = TOPIC_LOOKS + MOST_LOOKS,
    TOPIC_SIGHT = TOPIC_SWAPS + MOST_SWAPS,
    TOPIC_ENDS
};

/* Returns a random number from 0 to 1 that depends only on the seed, the turn and `topic`. */
float player_random(const master_player *player, const sphinx_state *state, uint64_t topic);

/* Returns a chance to win within 0 to 1, from a value of the network's table. */
static inline float as_chance(float value) { return value < 0 ? 0 : value > 1 ? 1 : value; }

/* Changes the `limit` of its settings, as the clock demands. */
SPHINX_API void master_set_limit(master_player *player, int limit);

/* Searches a state that follows `turn`, and fills BY_NETWORK with the values by which the player both plays
 * and advises. Returns false if the turn is too large for the limit. */
bool player_search(master_player *player, const sphinx_state *state, const master_belief *belief,
                   const seen_turn *turn, int limit);

/* Call it before an action is observed. If that wastes the player's look, the rest of the turn is then worth
 * what advice gave for the action. */
void player_note_wasted_look(master_player *player, const sphinx_state *state, sphinx_action action);

/* Makes a plan for the state, unless the last one still holds. Returns false if no arrangement fits.
 * With `wants_chance`, plan_chance is set even for a player that races. */
bool player_plan(master_player *player, const sphinx_state *state, bool wants_chance);

/* ---- Checking close choices: lookahead.c ---- */

typedef struct master_lookahead master_lookahead;

/* Does the three below. */
void player_look_ahead(master_player *player, const sphinx_state *state);

/* Call these before master_choose, to watch a clock between samples.
 * The first makes a plan, and returns NULL if there is no close choice or nothing new since the last one.
 * A NULL state stands for the one that master_follow has led to. */
SPHINX_API master_lookahead *master_lookahead_start(master_player *player, const sphinx_state *state);

/* Plays each close choice one round further. Returns whether another sample is wanted. */
SPHINX_API bool master_lookahead_sample(master_lookahead *lookahead);

/* Corrects the player's values by the samples, and frees the lookahead. */
SPHINX_API void master_lookahead_finish(master_lookahead *lookahead);

/* ---- Following a game from its events: follow.c ---- */

typedef enum { MASTER_ROLLED, MASTER_PLAYED, MASTER_SAW, MASTER_WENT_OUT } master_event;

/* Starts a game that master_follow will tell of. Returns false if a number is out of range. */
SPHINX_API bool master_follow_new_game(master_player *player, int players, int rounds, int seat,
                                       uint64_t seed);

/* Tells of the next event: the three dice, an action, a slot and its colour, or a seat.
 * Returns false if the rules do not allow it. */
SPHINX_API bool master_follow(master_player *player, master_event event, int first, int second, int third);

/* Returns whether the events have led to this state. */
SPHINX_API bool master_has_followed(const master_player *player, const sphinx_state *state);

/* Tells which arrangements the wrong guesses leave possible, in a game whose events are not known. */
SPHINX_API void master_set_possible(master_player *player, const sphinx_arrangements *possible);

/* ---- Advice: advice.c. Each returns SPHINX_NONE if the turn is too large or no arrangement fits. ---- */

/* Writes the best way to go on that starts with a legal action, and returns its length. It ends with
 * the turn, a guess, or a look that shows something new. `path` needs room for SPHINX_MAX_PATH. */
SPHINX_API int master_line_after(master_player *player, const sphinx_state *state, sphinx_action action,
                                 sphinx_action *path, float *chance);

enum { MASTER_MOST_LINES = 64 };

/* Writes the best ways to go on that differ in their moves, and returns how many there are. `paths`
 * has the shape (count, SPHINX_MAX_PATH), and each path is followed by SPHINX_NONE. */
SPHINX_API int master_best_lines(master_player *player, const sphinx_state *state, int count,
                                 sphinx_action *paths, float *chances);

typedef struct {
    float turns;     /* the mean turns that it would need alone */
    float next_turn; /* its chance to win in its next turn, if no pawn moves before */
} master_seat_prospects;

/* Writes each seat's prospects at the end of a turn that goes on with these actions, and then in the best
 * way. They are means over the player's belief. A guess counts as wrong. A seat that is out gets zeros. */
SPHINX_API int master_prospects_after(master_player *player, const sphinx_state *state,
                                      const sphinx_action *actions, int count,
                                      master_seat_prospects *by_seat);

/* Writes the chance of each of the 720 arrangements. */
SPHINX_API int master_arrangement_chances(const master_player *player, const sphinx_state *state,
                                          float *chances);

#endif
