/* Many games that a learner steps together. batch.py checks the arguments, and documents the behaviour. */
#ifndef SPHINX_BATCH_H
#define SPHINX_BATCH_H

#include "master.h"
#include "observation.h"
#include "opponents.h"

/* Who plays a seat. `master` is BATCH_LEVEL_1 plus its level less 1. */
enum { BATCH_LEARNER, BATCH_RANDOM, BATCH_GREEDY, BATCH_PLANNER, BATCH_LEVEL_1 };

typedef struct {
    const sphinx_board *board;
    const sphinx_routes *routes;
    const sphinx_encoding *encoding;
    const sphinx_action *actions; /* by index */
    const master_model *model;    /* NULL unless `master` plays */
    int32_t action_count;
    int32_t features;
    int32_t games;
    int32_t players;
    int32_t rounds;
    float shaping;
    int32_t seats[SPHINX_MAX_SEATS]; /* by seat: who plays it */
} sphinx_batch_settings;

/* Where a step writes. Each array has a row for each game. */
typedef struct {
    int64_t *seat;
    float *observation; /* games by features */
    bool *mask;         /* games by actions */
    float *rewards;     /* games by players */
    bool *done;
    bool *truncated;
} sphinx_batch_output;

typedef struct sphinx_batch sphinx_batch;

enum { BATCH_NO_MEMORY = -2 };

/* Starts the games, each with a generator of its own. What the settings point to must outlive the
 * batch. Returns NULL if there is no memory. */
SPHINX_API sphinx_batch *sphinx_batch_new(const sphinx_batch_settings *settings, const uint64_t *seeds,
                                          const sphinx_batch_output *output);
SPHINX_API void sphinx_batch_free(sphinx_batch *batch);

/* Plays an action in each game and returns SPHINX_NONE. If any is illegal, it changes nothing and
 * returns the first such game. It may also return BATCH_NO_MEMORY. */
SPHINX_API int sphinx_batch_step(sphinx_batch *batch, const int64_t *actions,
                                 const sphinx_batch_output *output);

/* A game is saved as the seed from which it was dealt and the learners' actions since, because the opponents'
 * memories follow from those. Returns the number of these actions, and points `actions` at their indexes. */
SPHINX_API int sphinx_batch_save(const sphinx_batch *batch, int row, uint64_t *seed, const int16_t **actions);

/* Plays saved actions in a game of a new batch. Returns as sphinx_batch_step does. */
SPHINX_API int sphinx_batch_restore(sphinx_batch *batch, int row, const int16_t *actions, int count,
                                    const sphinx_batch_output *output);

/* Returns how much of the way to a win a seat has covered: 0 at the start, and about 1 at the end. */
SPHINX_API float sphinx_progress(const sphinx_routes *routes, const sphinx_state *state, int seat);

#endif
