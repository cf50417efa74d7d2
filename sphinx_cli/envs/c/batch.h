/* Many games that a learner steps together. batch.py checks the arguments, and documents the behaviour. */
#ifndef SPHINX_BATCH_H
#define SPHINX_BATCH_H

#include "master.h"
#include "observation.h"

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

/* Starts the games, each with a generator of its own. What the settings point to must outlive the
 * batch. Returns NULL if there is no memory. */
SPHINX_API sphinx_batch *sphinx_batch_new(const sphinx_batch_settings *settings, const uint64_t *seeds,
                                          const sphinx_batch_output *output);
SPHINX_API void sphinx_batch_free(sphinx_batch *batch);

/* Plays an action in each game and returns SPHINX_NONE. If any is illegal, it changes nothing and
 * returns the first such game. */
SPHINX_API int sphinx_batch_step(sphinx_batch *batch, const int64_t *actions,
                                 const sphinx_batch_output *output);

#endif
