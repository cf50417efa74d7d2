/* Games inside the engine, for training and for measuring. */
#ifndef MASTER_SELF_PLAY_H
#define MASTER_SELF_PLAY_H

#include "master.h"

typedef enum { MASTER_SEAT_MASTER, MASTER_SEAT_GREEDY, MASTER_SEAT_PLANNER } master_seat_kind;

typedef struct {
    const master_model *model;
    master_settings settings;
    int32_t kind;   /* a master_seat_kind */
    int32_t learns; /* whether its turns become examples */
    float handicap; /* roughly how much weaker than master it is, where 1 is the loss from not inferring */
} master_seat;

enum {
    MASTER_ROLL_LUCKS = 4, /* a roll's worth in turns, in winning at once, in winning soon, and the snakes */
    MASTER_LUCKS = 2 * MASTER_ROLL_LUCKS,
    MASTER_FORECAST_BINS = 10
};

/* The position after one turn of a seat. A seat's examples of one game lie together, in order. */
typedef struct {
    master_input inputs[SPHINX_MAX_SEATS - 1]; /* by opponent */
    /* What chance did up to the seat's next example: its own roll, and the opponents' rolls.
     * Each has mean zero, so training can subtract it from a target without adding bias. */
    float luck[MASTER_LUCKS];
    /* What the seat's next turn gained beyond its search's value just after the roll: by the luck of a look
     * or a guess, or by exploring. Training subtracts it, and so learns the value of the best play. */
    float deviation;
    float result; /* the seat's points if this was its last example of the game, or else -1 */
} master_example;

/* What a seat's chances to win were worth. Each array is by the tenth in which the chance lay. */
typedef struct {
    double count[MASTER_FORECAST_BINS], said[MASTER_FORECAST_BINS], won[MASTER_FORECAST_BINS];
} master_forecasts;

/* Plays the games with the seeds `first_seed` and up, and writes each one's winner or SPHINX_NONE.
 * A seed gives the same deal, and the same dice to each seat in each round, whoever plays.
 * Learning seats add to `examples` while there is `room`. Unless `forecasts` is NULL, it gets the chance
 * that came with each answer of a master. Returns the number of examples, or SPHINX_NONE on a failure. */
SPHINX_API int master_play_games(const master_seat *seats, int players, int rounds, uint64_t first_seed,
                                 int games, int8_t *winners, master_example *examples, int room,
                                 master_forecasts *forecasts);

#endif
