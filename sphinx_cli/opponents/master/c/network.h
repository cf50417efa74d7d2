/* A small neural network, from a position against one opponent to the log-odds of beating it. */
#ifndef MASTER_NETWORK_H
#define MASTER_NETWORK_H

#include "sphinx.h"

enum {
    MASTER_FEATURES = 128,
    MASTER_PLACES = 3, /* the inputs that choose a row of the embedding */
    MASTER_MAX_DISTANCE = 20,
    MASTER_MAX_LAYERS = 4,
    MASTER_MAX_WIDTH = 256,
    MASTER_WIDTH_STEP = 16, /* a hidden layer's width is a multiple of this */
    MASTER_BATCH = 4        /* the positions that go through a layer together */
};

/* network_input.h says what these are. A network may read only the first of the features. */
typedef struct {
    float features[MASTER_FEATURES];
    int32_t places[MASTER_PLACES];
} master_input;

typedef struct master_network master_network;

/* Returns the rows of the embedding for a board: each pawn's square, and the distance between them. */
static inline int master_embedding_rows(int gate) { return 2 * gate + 2 * MASTER_MAX_DISTANCE + 1; }

/* Copies a network. `sizes` holds the number of inputs and then each layer's outputs, of which the last
 * is 1. `layers` holds, for each layer and output, the weights and then the bias. `embedding` is NULL, or
 * has the shape (master_embedding_rows(gate), sizes[1]) and is added to the first layer.
 * Returns NULL if a size is out of range or there is no memory. */
SPHINX_API master_network *master_network_new(int layer_count, const int32_t *sizes, const float *layers,
                                              int gate, const float *embedding);
SPHINX_API void master_network_free(master_network *network);

/* Returns how many of the features a network reads. */
int master_network_features(const master_network *network);

/* Writes the log-odds of each input. They are the same on every processor, and logs store what is
 * worked out from them, so the order of the additions must never change. */
SPHINX_API void master_network_run(const master_network *network, const master_input *inputs, int count,
                                   float *log_odds);

/* The same, but faster where the processor has fused multiply-add, which rounds differently. */
void master_network_run_fast(const master_network *network, const master_input *inputs, int count,
                             float *log_odds);

/* Makes master_network_run_fast give the results of master_network_run, and so the same on every processor.
 */
SPHINX_API void master_network_make_portable(master_network *network);

#endif
