/* The built-in bot `master`, playing inside the engine. docs/opponents.md says how it works. */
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
    MASTER_INFER_FROM_NETWORKS, /* or for a player of one of its own networks */
    MASTER_INFER_FROM_READERS,  /* or, with two seats, for such a player who infers from racers */
    MASTER_INFER_FROM_ALL       /* or for one who infers from networks */
};

typedef struct {
    int32_t races;     /* 1: it plays for the fewest turns alone. 0: for the best chance to win. */
    int32_t inference; /* one of the above */
    int32_t samples;   /* how often, late in a game, it may play a close choice one round further */
    int32_t limit;     /* the most positions of a turn that it searches; the rest of the work follows it */
    float margin;      /* unless 0, the network skips the ends this many turns behind the best */
    float haste;      /* the chance to win that it gives for a turn saved; it breaks ties in a decided game */
    float secrecy;    /* with two seats, the chance that it gives in an even game to keep a guard secret */
    float misjudging; /* it undervalues each choice by about this, in turns if it races or else in chance */
    float forgetting; /* the chance, per turn, that it forgets a colour that it has seen */
    float short_sight; /* the chance that it plays a turn one die at a time */
} master_settings;

enum { MASTER_LEVELS = 8, MASTER_DEFAULT_SAMPLES = 80 };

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
