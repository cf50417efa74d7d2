/* The built-in bot `master`, playing inside the engine.
 *
 * Once for each board:
 *  1. Solve the game for one player by value iteration. A table then holds, for each square, hand and set of
 *     known colours, the turns to win and the chances to win soon. (solver.c, lone_turn.c, turn_program.c,
 *     lone_walk.c; knowledge.c numbers what can be known; solution.c is the table.)
 *
 * After each turn of any seat:
 *  2. Update the belief about the sphinxes by Bayes' rule. The turn is searched again under each thing that
 *     its seat may have seen. Its likelihood comes from a mixture of softmax policies, the styles. With two
 *     seats master weighs its own turns too, and so knows what its opponent can have inferred.
 *     (player.c, follow.c, inference.c, styles.c, belief.c)
 *
 * At each question (choice.c):
 *  3. List the leaves of the turn: each end of the moves, with each look, colour seen and swap.
 *     (search.c, outlooks.c)
 *  4. Value each leaf in expected points: by a network on features from the table, by the exact chance of a
 *     guess, and with the chance of a draw near the round limit.
 *     (evaluation.c, network_input.c, network.c, round_limit.c)
 *  5. With two seats, charge each leaf for what it gives away to an opponent who infers. (secrecy.c)
 *  6. Work back to the best choice by expectimax: the mean over a look's colours, and the best of all else.
 *     (search.c)
 *  7. Late in a game, play the close choices one round further in sampled games, in which the chances to win
 *     at once are exact. Correct their leaves by the results, and do step 6 again.
 *     (lookahead.c, lookahead_sample.c, endgame.c, corrections.c)
 *
 * Advice reads the same table of leaves as play (advice.c). The lower levels add mistakes (levels.c,
 * choice.c). self_play.c plays games for training, and turns_alone.c gives step 1 to other bots.
 *
 * The constants say where they come from. "Tuned" means by games between variants, as
 * tools/master_figures.py plays them. docs/opponents.md gives the worth of each step.
 */
#ifndef MASTER_H
#define MASTER_H

#include "network.h"
#include "solution.h"

/* What master knows about a board. It is only read, so threads can share one. */
typedef struct {
    const master_solution *solution;
    const master_network *network; /* values the ends of a turn; with NULL, a formula on the lead does */
} master_model;

enum {
    MASTER_INFER_NOTHING,
    MASTER_INFER_FROM_RACERS,   /* it takes an opponent for a racer, from perfect to blind */
    MASTER_INFER_FROM_NETWORKS, /* or for a player by its own network, or by the lead in turns */
    MASTER_INFER_FROM_READERS,  /* or, with two seats, for such a player who infers from racers */
    MASTER_INFER_FROM_ALL       /* or for one who infers from networks */
};

typedef struct {
    int32_t races;     /* 1: it plays for the fewest turns alone. 0: for the best chance to win. */
    int32_t inference; /* one of the above */
    int32_t samples;   /* how often, late in a game, it may play a close choice one round further */
    int32_t limit;     /* the most positions of a turn that it searches; the rest of the work follows it */
    float margin;      /* unless 0, the network skips the ends this many turns behind the best */
    float haste;   /* the chance to win that it gives for a turn saved; it breaks ties in a decided game */
    float secrecy; /* with two seats, the price of a guard's secret in an even game, if the opponent infers */
    float misjudging;  /* it undervalues each choice by about this, in turns if it races or else in chance */
    float forgetting;  /* the chance, per turn, that it forgets a colour that it has seen */
    float short_sight; /* the chance that it plays a turn one die at a time */
} master_settings;

enum { MASTER_LEVELS = 8, MASTER_DEFAULT_SAMPLES = 76 };

/* Return the settings of a level from 1 to MASTER_LEVELS, and those of the racer. */
SPHINX_API master_settings master_level(int level);
SPHINX_API master_settings master_racer(void);

/* Working memory. The players of one thread and one solution can share one. */
typedef struct master_search master_search;
SPHINX_API master_search *master_search_new(void);
SPHINX_API void master_search_free(master_search *search);

/* One seat in one game at a time. It keeps the two pointers. Returns NULL if there is no memory. */
typedef struct master_player master_player;
SPHINX_API master_player *master_player_new(const master_model *model, master_search *search,
                                            master_settings settings);
SPHINX_API void master_player_free(master_player *player);

/* Starts a game. The seed matters only to the levels that make mistakes. */
SPHINX_API void master_new_game(master_player *player, int seat, uint64_t seed);

/* Tells the player of an action of any seat, its own too. It reads only what its seat can know. */
SPHINX_API void master_observe(master_player *player, const sphinx_state *before, sphinx_action action,
                               const sphinx_state *after);

/* Returns the player's action, or SPHINX_NONE if no arrangement fits what it has been told. It reads only
 * what its seat can know. Unless `chance` is NULL, it gets the player's chance to win. */
SPHINX_API sphinx_action master_choose(master_player *player, const sphinx_state *state, float *chance);

#endif
