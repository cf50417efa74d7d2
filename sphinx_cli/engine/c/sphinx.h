/* The rules of Sphinx, for search and simulation. protocol/rules.md states them in words.
 *
 * Seats, slots and colours count from 0 here; the protocol counts seats from 1. The slots are
 * g1, g2, g3, e1, e2, e3, and the colours red, orange, yellow, green, blue, purple. A set of
 * seats, slots or colours is a bit mask, and a hand is a set of colours.
 *
 * There is no global state. Threads can share a board, but each needs its own sphinx_turn.
 * Only the functions that return bool check their arguments. The others expect a valid board,
 * a valid state and a legal action.
 */
#ifndef SPHINX_H
#define SPHINX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Marks what a shared library exports. */
#if !defined(SPHINX_SHARED)
#define SPHINX_API
#elif defined(_WIN32)
#define SPHINX_API __declspec(dllexport)
#else
#define SPHINX_API __attribute__((visibility("default")))
#endif

enum {
    SPHINX_MAX_SEATS = 4,
    SPHINX_COLOURS = 6,
    SPHINX_SLOTS = 6,
    SPHINX_GUARDS = 3,
    SPHINX_SWAPS = 9,
    SPHINX_HANDS = 64,
    SPHINX_ARRANGEMENTS = 720,
    SPHINX_MAX_GATE = 957,
    SPHINX_MAX_FACES = 100,
    SPHINX_MAX_DIE = 99,
    SPHINX_MAX_LEGAL = 120, /* the guesses of a full hand */
    SPHINX_SNAKES = 0,      /* a face of the special die */
    SPHINX_UNKNOWN = 6,     /* in place of a colour */
    SPHINX_NONE = -1        /* in place of a seat, a square or an action */
};

/* ---- The board ---- */

/* Build one with the functions below. The arrays are indexed by square. */
typedef struct {
    int32_t gate;
    int32_t face_count;
    int16_t door[SPHINX_MAX_GATE + 1];        /* the door's other side, or 0 */
    uint8_t card[SPHINX_MAX_GATE + 1];        /* the card's colour as a set, or 0 */
    bool mummy[SPHINX_MAX_GATE + 1];          /* whether a mummy hand is there */
    uint8_t cards_ahead[SPHINX_MAX_GATE + 1]; /* the colours that lie between there and the gate */
    uint8_t faces[SPHINX_MAX_FACES];          /* the special die: numbers and SPHINX_SNAKES */
} sphinx_board;

/* Makes an empty corridor. Returns false if a number is out of range. */
SPHINX_API bool sphinx_board_init(sphinx_board *board, int gate, const uint8_t *faces, int face_count);

/* Each returns false, and changes nothing, if a square is taken or not inside the corridor. */
SPHINX_API bool sphinx_board_add_card(sphinx_board *board, int square, int colour);
SPHINX_API bool sphinx_board_add_mummy(sphinx_board *board, int square);
SPHINX_API bool sphinx_board_add_door(sphinx_board *board, int square, int other_side);

/* ---- Actions ---- */

/* An action is one of these numbers plus the offset in the comment. */
typedef int16_t sphinx_action;
enum {
    SPHINX_PASS = 0,
    SPHINX_SKIP = 1,
    SPHINX_SWAP = 2,                                   /* + 3 * guard + edge, each from 0 to 2 */
    SPHINX_PEEK = SPHINX_SWAP + SPHINX_SWAPS,          /* + slot */
    SPHINX_TAKE = SPHINX_PEEK + SPHINX_SLOTS,          /* + colour */
    SPHINX_STEAL = SPHINX_TAKE + SPHINX_COLOURS,       /* + colour */
    SPHINX_GUESS = SPHINX_STEAL + SPHINX_COLOURS,      /* + 36 * first + 6 * second + third colour */
    SPHINX_FORWARD = SPHINX_GUESS + 216,               /* + die */
    SPHINX_BACK = SPHINX_FORWARD + SPHINX_MAX_DIE + 1, /* + die */
    SPHINX_ENTER = SPHINX_BACK + SPHINX_MAX_DIE + 1,   /* + die */
    SPHINX_ACTIONS = SPHINX_ENTER + SPHINX_MAX_DIE + 1
};

/* Returns the action without its offset: SPHINX_TAKE for any `take`, and so on. */
SPHINX_API int sphinx_action_kind(sphinx_action action);

/* ---- The state of a game ---- */

/* What the game is waiting for. */
typedef enum {
    SPHINX_PHASE_ROLL,
    SPHINX_PHASE_MOVE, /* the use of a die: a move, enter, swap or pass */
    SPHINX_PHASE_STEAL,
    SPHINX_PHASE_TAKE,
    SPHINX_PHASE_PEEK,
    SPHINX_PHASE_GUESS,
    SPHINX_PHASE_OVER
} sphinx_phase;

/* Copy it by assignment. It has no padding, so memcmp compares two of them. */
typedef struct {
    int16_t at[SPHINX_MAX_SEATS];     /* by seat: its square; SPHINX_NONE if it is out or empty */
    uint8_t hands[SPHINX_MAX_SEATS];  /* by seat */
    uint8_t looked[SPHINX_MAX_SEATS]; /* by seat: the slots whose present sphinx it has seen */
    uint8_t dice[3];                  /* the unused numbers in ascending order, then zeros */
    bool must_swap;                   /* the snakes were rolled, and are unused */
    int16_t to;                       /* where the present walk ends, or SPHINX_NONE */
    uint8_t sphinxes[SPHINX_SLOTS];   /* by slot: the colour, or SPHINX_UNKNOWN */
    uint8_t phase;                    /* a sphinx_phase */
    uint8_t seat;                     /* whose turn it is */
    bool peeked;                      /* this turn's look is used */
    uint8_t robbed;                   /* the seats that were robbed in this turn */
    int16_t players;
    int16_t winner; /* SPHINX_NONE until a seat has won, and after a draw */
    int32_t round;  /* from 1 */
    int32_t rounds; /* the game is a draw when this round ends */
} sphinx_state;

/* Starts a game of 2 to 4 seats, or of 1 for practice. Returns false if an argument is out of
 * range. Chance is an input: the colours are given here and the dice to sphinx_roll. A search may
 * leave colours SPHINX_UNKNOWN (all of them, with NULL) and fill them in before a look.
 * A guess at an unknown colour is wrong. */
SPHINX_API bool sphinx_state_init(sphinx_state *state, int players, const uint8_t *sphinxes, int rounds);

/* Returns whether the rules can go on from this state. Call it on one that you filled in. */
SPHINX_API bool sphinx_state_is_valid(const sphinx_board *board, const sphinx_state *state);

/* Returns a hash of the whole state. It is not stable between releases. */
SPHINX_API uint64_t sphinx_state_hash(const sphinx_state *state);

/* Sets the colours that `seat` has not seen to SPHINX_UNKNOWN, which leaves what it knows. */
SPHINX_API void sphinx_state_hide(sphinx_state *state, int seat);

/* In SPHINX_PHASE_ROLL, gives the seat two numbers from 1 to 6 and a face of the special die. */
SPHINX_API void sphinx_roll(sphinx_state *state, int first, int second, int face);

/* Writes the legal actions in the protocol's order and returns how many there are, which is 0
 * when a roll is due or the game is over. `legal` needs room for SPHINX_MAX_LEGAL. */
SPHINX_API int sphinx_legal(const sphinx_board *board, const sphinx_state *state, sphinx_action *legal);

/* Returns whether any number is one of the legal actions. */
SPHINX_API bool sphinx_is_legal(const sphinx_board *board, const sphinx_state *state, int action);

/* Plays a legal action, and goes on to the next question or roll. Forced actions are asked too. */
SPHINX_API void sphinx_apply(const sphinx_board *board, sphinx_state *state, sphinx_action action);

/* Takes out the seat whose turn it is, after its roll. */
SPHINX_API void sphinx_forfeit(sphinx_state *state);

/* Takes out a set of seats together, before the first roll of the game. */
SPHINX_API void sphinx_forfeit_at_start(sphinx_state *state, unsigned seats);

/* ---- What may lie under the sphinxes ---- */

/* A set of arrangements. It is kept beside a state, because most searches do not need it. */
typedef struct {
    uint64_t bits[12];
} sphinx_arrangements;

/* Convert between six colours by slot and their number, from 0 to 719 in lexicographic order. */
SPHINX_API void sphinx_arrangement_colours(int number, uint8_t *colours);
SPHINX_API int sphinx_arrangement_number(const uint8_t *colours);

/* Fills a set with every arrangement, as at the start of a game. */
SPHINX_API void sphinx_arrangements_init(sphinx_arrangements *set);
SPHINX_API bool sphinx_arrangements_has(const sphinx_arrangements *set, int number);

/* Removes the arrangements in which three slots hide three colours, in that order. */
SPHINX_API void sphinx_arrangements_exclude(sphinx_arrangements *set, const uint8_t *slots,
                                            const uint8_t *colours);

/* Updates what everybody knows, after an action that did not win: a swap moves the sphinxes,
 * and a wrong guess excludes its colours. */
SPHINX_API void sphinx_arrangements_follow(sphinx_arrangements *set, sphinx_action action);

/* Writes the numbers of the arrangements in `set` that also fit what `seat` has seen, and
 * returns how many there are. `numbers` needs room for SPHINX_ARRANGEMENTS. */
SPHINX_API int sphinx_arrangements_list(const sphinx_arrangements *set, const sphinx_state *state, int seat,
                                        uint16_t *numbers);

/* ---- Random games ---- */

/* A random number generator (SplitMix64). Any value of `seed` is a good one. */
typedef struct {
    uint64_t seed;
} sphinx_random;

/* Returns a random number from 0 to `bound` - 1. */
SPHINX_API uint32_t sphinx_random_below(sphinx_random *random, uint32_t bound);

/* Gives each SPHINX_UNKNOWN sphinx one of the remaining colours, at random. */
SPHINX_API void sphinx_deal(sphinx_state *state, sphinx_random *random);

/* In SPHINX_PHASE_ROLL, rolls the dice. */
SPHINX_API void sphinx_roll_random(const sphinx_board *board, sphinx_state *state, sphinx_random *random);

typedef struct {
    uint64_t wins[SPHINX_MAX_SEATS];
    uint64_t draws;
    uint64_t choices; /* decisions with more than one legal action */
} sphinx_tally;

/* Plays `count` uniformly random games on from `state`, and adds their results to `tally`.
 * Unknown colours are dealt afresh for each game. */
SPHINX_API void sphinx_playouts(const sphinx_board *board, const sphinx_state *state, uint64_t count,
                                sphinx_random *random, sphinx_tally *tally);

/* ---- Every way to play the rest of a turn ---- */

/* A search's working memory and its result. Reuse one for many searches. */
typedef struct sphinx_turn sphinx_turn;

/* Returns NULL if there is no memory. */
SPHINX_API sphinx_turn *sphinx_turn_new(void);
SPHINX_API void sphinx_turn_free(sphinx_turn *turn);

enum {
    SPHINX_ALL_PEEKS = (1 << SPHINX_SLOTS) - 1,
    SPHINX_ALL_SWAPS = (1 << SPHINX_SWAPS) - 1,
    SPHINX_MAX_PATH = 1024 /* more than the actions of any turn */
};

/* Finds the distinct ends of the turn: the states in which the next roll is due or the game is
 * over, and, unless `guesses` is set, those in which a guess is due. Only the looks in `peeks`
 * (a set of slots) and the swaps in `swaps` (a non-empty set of offsets) are tried.
 *
 * Returns the number of ends, or SPHINX_NONE if the turn has more than `limit` positions or
 * memory ran out. */
SPHINX_API int sphinx_turn_search(sphinx_turn *turn, const sphinx_board *board, const sphinx_state *state,
                                  unsigned peeks, unsigned swaps, bool guesses, int limit);

/* A smaller search, of the pawn's moves alone: what a seat knows never changes where it can go.
 * The swap and the slot to look at are left to the caller, so the ends differ only in `at` and
 * `hands`, and their `seat` is still the mover. With `looks`, the seat looks at the first mummy
 * hand that it meets, as waiting gains nothing; without, it never looks. Returns as above. */
SPHINX_API int sphinx_turn_search_moves(sphinx_turn *turn, const sphinx_board *board,
                                        const sphinx_state *state, bool looks, int limit);

/* Returns an end of the last search. Ends are numbered from 0, and last until the next search. */
SPHINX_API const sphinx_state *sphinx_turn_end(const sphinx_turn *turn, int end);

/* Writes actions that lead to an end, and returns how many there are. `path` needs room for
 * SPHINX_MAX_PATH. After sphinx_turn_search_moves, the swap is missing and a look is at g1. */
SPHINX_API int sphinx_turn_path(sphinx_turn *turn, int end, sphinx_action *path);

/* Returns how many different sequences of actions lead to the ends. */
SPHINX_API uint64_t sphinx_turn_count_paths(sphinx_turn *turn);

/* The ends that remain to choose from at some point of a turn. */
typedef struct {
    const int32_t *ends; /* their numbers, in ascending order */
    int32_t count;
    int32_t ends_before; /* how many ends the search had found before it; this breaks ties */
} sphinx_branch;

/* After sphinx_turn_search_moves, groups the ends by what is known when they are chosen. Branch 0
 * holds those that need no look, and may be empty. Each other branch is a look, and holds the ends
 * that can follow it. Returns the number of branches, or SPHINX_NONE if memory ran out. */
SPHINX_API int sphinx_turn_branches(sphinx_turn *turn, const sphinx_branch **branches);

/* Like sphinx_turn_path, for the actions that lead to a branch's look, without the look itself. */
SPHINX_API int sphinx_turn_path_to_look(sphinx_turn *turn, int branch, sphinx_action *path);

/* Like sphinx_turn_path, for actions that lead to one of a branch's ends by way of its look,
 * which is at `slot`. Those of branch 0 make no look. */
SPHINX_API int sphinx_turn_path_in_branch(sphinx_turn *turn, int branch, int slot, int end,
                                          sphinx_action *path);

/* Puts a swap into a path: last, or else just before `pass` or `enter`. Returns the new length. */
SPHINX_API int sphinx_path_add_swap(sphinx_action *path, int length, sphinx_action swap);

/* ---- The protocol's text ---- */

enum { SPHINX_ACTION_TEXT = 32 };

/* Writes an action's word, such as "move:+4", and returns `text`, which needs room for
 * SPHINX_ACTION_TEXT. The word is empty for a number that is no action. */
SPHINX_API const char *sphinx_action_text(sphinx_action action, char *text);

/* Returns the action that a word names, or SPHINX_NONE. The word ends at white space. */
SPHINX_API sphinx_action sphinx_action_parse(const char *word);

/* A game as one bot is told it. Start with all bytes zero. */
typedef struct {
    sphinx_board board;
    sphinx_state state;           /* after a `go` line: the question, with unseen colours unknown */
    sphinx_arrangements possible; /* what wrong guesses have left possible */
    int32_t seat;                 /* the bot's own */
} sphinx_game;

/* Reads any line from the referee. Returns true if it is a `go` line and `game->state` holds
 * its question. */
SPHINX_API bool sphinx_game_read(sphinx_game *game, const char *line);

#ifdef __cplusplus
}
#endif
#endif
