/* The search of the rest of a turn: the best moves, in the mean over what a look may show.
 *
 * The engine lists the ends of the moves. A *leaf* is one of these ends under one outlook. The search
 * fills a table of values, of shape (ends, outlooks), and works back from it to the best choice.
 */
#ifndef MASTER_SEARCH_H
#define MASTER_SEARCH_H

#include "master.h"
#include "network_input.h"
#include "outlooks.h"
#include "turn.h"

/* The value of a leaf that the rules forbid, or that was skipped. */
#define SEARCH_NEVER (-1e9f)

/* Puts one value behind another, by less than anybody is shown. */
#define SEARCH_TIE_BREAK 1e-5f

/* Returns how open a game with this value is: 1 if it is even, and 0 if it is decided. */
static inline float openness(float value) { return value > 0 && value < 1 ? 4 * value * (1 - value) : 0; }

/* The tables of values that a search can hold at once. */
enum { BY_TURNS, BY_NETWORK, BY_LEAD, VALUE_TABLES };

enum { REMEMBERED_PROSPECTS = 1024 };

/* All that the outlooks depend on, but for the belief. */
typedef struct {
    uint8_t looked[SPHINX_MAX_SEATS], is_out[SPHINX_MAX_SEATS];
    uint8_t seat, must_swap, may_guess, look_slots, distinct_slots;
} outlooks_key;

struct master_search {
    const master_model *model;
    sphinx_state root;
    int limit;
    int opponent_count;
    int opponents[SPHINX_MAX_SEATS - 1]; /* their seats, in the order in which they will play */

    sphinx_turn *turn;
    int end_count, branch_count;
    const sphinx_branch *branches;
    bool must_swap, may_guess;
    int kept_end; /* an end that the network must not skip, or SPHINX_NONE */
    master_outlooks outlooks;

    /* What the ends and the outlooks were last listed for. A search of the same keeps them. */
    struct {
        sphinx_state root;
        int looks, limit;
    } moves_for;
    outlooks_key outlooks_for;
    master_belief belief;

    TURN_ARRAY(float) memory;    /* holds the four below */
    float *values[VALUE_TABLES]; /* shape (ends, outlooks) */
    float *end_best;             /* shape (ends, sightings): the value with the best swap */
    float *branch_best;          /* shape (branches, sightings): the value with the best end too */
    float *bars;                 /* shape (ends, sightings): what a leaf must reach not to be skipped */

    uint32_t epoch; /* counts the beliefs, so that older prospects below are not used */
    struct {
        uint32_t key, epoch;
        master_prospects prospects;
    } remembered[REMEMBERED_PROSPECTS];
};

/* A way to go on: to an end with a swap, or else to a look. */
typedef struct {
    float value;
    int look, branch; /* 0 for no look */
    int end, outlook; /* without a look: the leaf */
    int swap;         /* and its swap's offset, or SPHINX_NONE */
} search_choice;

/* A turn, as everybody saw it. */
typedef struct {
    sphinx_state start; /* just after the roll */
    sphinx_state end;   /* after the moves, or at the gate before the guess */
    int slot;           /* the slot of a look that showed something new, as at the start; or SPHINX_NONE */
    int swap;           /* the offset of a swap before the end, or SPHINX_NONE */
} seen_turn;

/* Returns the work of the last search, in positions like its limit. */
int search_work(const master_search *search);

/* Lists the ends of the seat to act. A state that waits for a roll counts as that seat's one end.
 * Returns false if the turn has more positions than `limit`. */
bool search_moves(master_search *search, const master_model *model, const sphinx_state *state, int limit);

/* After search_moves, adds the ends of another roll of the same turn, with snakes if the first has them. The
 * branches stay those of the first. Returns its node in the turn's graph, or SPHINX_NONE past the limit. */
int search_add_root(master_search *search, sphinx_state state);

/* Lists the outlooks, after search_moves; turn_options explains the slots. Returns false if there are too
 * many leaves for the limit. */
bool search_believe(master_search *search, const master_belief *belief, unsigned look_slots,
                    unsigned distinct_slots);

/* Does both. */
static inline bool search_start(master_search *search, const master_model *model, const sphinx_state *state,
                                const master_belief *belief, int limit) {
    return search_moves(search, model, state, limit) && search_believe(search, belief, MASTER_ALL_SIX, 0);
}

/* Returns an end. It holds neither colours nor who has seen them. */
static inline const sphinx_state *search_end(const master_search *search, int end) {
    return &search->turn->nodes.items[search->turn->ends.items[end]].state;
}

static inline bool search_at_gate(const master_search *search, int end) {
    return search_end(search, end)->phase == SPHINX_PHASE_GUESS;
}

/* Returns an end's values, by outlook. */
static inline float *search_row(const master_search *search, int table, int end) {
    return search->values[table] + end * search->outlooks.count;
}

/* ---- Filling a table: evaluation.c ---- */

/* Returns the chance of the best guess that an end's cards allow, or 0 if it is not at the gate. */
float search_chance_of_guess(master_search *search, int end, int outlook);

/* Returns a seat's chance to win in its next turn, if the pawns and hands then are a leaf's. It is the mean
 * over what that seat may have seen. An end at the gate stands for a wrong guess. */
float search_next_turn_chance(master_search *search, int end, int outlook, int seat);

/* Fills BY_TURNS with `factor` times a channel of the solution, where having won is worth `win`. */
void search_by_channel(master_search *search, int channel, float factor, float win);

/* Fills BY_TURNS with the turns that the seat would need alone, negated. */
static inline void search_by_turns(master_search *search) { search_by_channel(search, MASTER_TURNS, -1, 0); }

/* Returns the usual error of the network's difference between two choices, as measured by many samples.
 * It grows to SEARCH_LATE_ERROR near the end of a game. */
float search_network_error(master_search *search);
#define SEARCH_LATE_ERROR 0.06f

/* Fills BY_NETWORK with expected points, and with `by_lead` also BY_LEAD, from a formula on the lead in
 * turns. */
void search_by_network(master_search *search, float margin, float haste, bool by_lead);

/* The steps of search_by_network, for a caller that sets the bars itself. The first fills BY_NETWORK with the
 * seat's lead in turns over the mean opponent, from the solution alone. After search_back_up, the second
 * replaces the leads that reach their bars, and all at the gate, by expected points. */
void search_estimate_leads(master_search *search);
void search_value_kept_leaves(master_search *search, float haste);

/* The bar of a leaf that is skipped. */
#define SEARCH_NO_BAR 1e9f

/* Returns the factor on a margin in turns. The lead is a poor guide late in a game, so the margin doubles
 * with each turn that the leader has fewer than four. */
float search_lateness(master_search *search);

/* Writes the log-odds of each input by a network, or with NULL by the lead in turns. */
void search_log_odds(const master_network *network, master_input *inputs, int count, float *log_odds);

/* ---- Draws: round_limit.c ---- */

/* Returns whether the game may well reach its round limit. */
bool search_nears_round_limit(const master_search *search);

/* Returns a leaf's expected points, from its chance to win in a game with no limit. `prospects` holds those
 * of the search's opponents, and then the seat's own. */
float search_points_before_limit(const master_search *search, const master_prospects *prospects,
                                 float chance);

/* ---- Working back from a table: search.c ---- */

/* Fills end_best and branch_best from a table. */
void search_back_up(master_search *search, int table);

/* After search_back_up, returns the value of a look in a branch, or with look 0 that of branch 0. */
float search_look_value(const master_search *search, int look, int branch);

/* After search_back_up, returns the best end and swap of a branch after a sighting. */
search_choice search_best_leaf(const master_search *search, int table, int branch, int sighting);

/* Returns the best choice. Of equals, it is the first, and one without a look. */
search_choice search_best(master_search *search, int table);

/* Writes the best choices, best first, and returns how many there are. Unless `variants` is set, they
 * differ in more than the swap or the slot of the look. */
int search_ranked(master_search *search, int table, bool variants, search_choice *choices, int count);

/* Writes the actions of a choice, up to the end of the turn, a guess or just after a look, and returns
 * how many there are. `path` needs room for SPHINX_MAX_PATH. */
int search_path(master_search *search, search_choice choice, sphinx_action *path);

/* ---- What the network reads: network_input.c ---- */

/* Returns an opponent's prospects from a square and a hand, in the mean over what it may know. */
master_prospects search_expect(master_search *search, int outlook, int opponent, int square, unsigned hand);

/* Describes a leaf against one opponent, given by its index in `opponents`. `count` features are needed.
 * An end at the gate stands for a wrong guess. */
void search_describe(master_search *search, int end, int outlook, int index, int count, master_input *input);

#endif
