#include "network.h"

#include <stdlib.h>

#include "simd.h"
#include "steps.h"

enum { LANES = 8 };
typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int32_t lane_bits __attribute__((vector_size(LANES * sizeof(float))));
typedef float signals[MASTER_BATCH][MASTER_MAX_WIDTH];

typedef struct {
    int inputs, outputs;
    float *weights; /* shape (outputs / MASTER_WIDTH_STEP, inputs, MASTER_WIDTH_STEP); in the last layer
                       (inputs) */
    float *biases;
} network_layer;

struct master_network {
    bool avx2, portable;
    int layer_count;
    network_layer layers[MASTER_MAX_LAYERS];
    float *embedding;
    float numbers[]; /* what the pointers point to */
};

static bool sizes_fit(int layer_count, const int32_t *sizes) {
    if (layer_count < 2 || layer_count > MASTER_MAX_LAYERS || sizes[layer_count] != 1) return false;
    for (int i = 1; i < layer_count; i++)
        if (sizes[i] < 1 || sizes[i] > MASTER_MAX_WIDTH || sizes[i] % MASTER_WIDTH_STEP) return false;
    return sizes[0] >= 1 && sizes[0] <= MASTER_FEATURES;
}

static void copy_layer(network_layer *layer, const float *stored) {
    int step = layer->outputs == 1 ? 1 : MASTER_WIDTH_STEP;
    for (int output = 0; output < layer->outputs; output++) {
        for (int input = 0; input < layer->inputs; input++)
            layer->weights[(output / step * layer->inputs + input) * step + output % step] = *stored++;
        layer->biases[output] = *stored++;
    }
}

master_network *master_network_new(int layer_count, const int32_t *sizes, const float *layers, int gate,
                                   const float *embedding) {
    if (!sizes_fit(layer_count, sizes)) return NULL;
    size_t embedded = embedding ? (size_t)(master_embedding_rows(gate) * sizes[1]) : 0, count = embedded;
    for (int i = 0; i < layer_count; i++) count += (size_t)((sizes[i] + 1) * sizes[i + 1]);
    const size_t cache_line = 64;
    master_network *network = calloc(1, sizeof *network + count * sizeof(float) + cache_line);
    if (!network) return NULL;
    network->avx2 = simd_has_avx2();
    network->layer_count = layer_count;
    float *next = network->numbers + (cache_line - (uintptr_t)network->numbers % cache_line) / sizeof(float);
    if (embedding) network->embedding = memcpy(next, embedding, embedded * sizeof(float));
    next += embedded;
    for (int i = 0; i < layer_count; i++) {
        network->layers[i] = (network_layer){sizes[i], sizes[i + 1], next, next + sizes[i] * sizes[i + 1]};
        copy_layer(&network->layers[i], layers);
        next += (sizes[i] + 1) * sizes[i + 1];
        layers += (sizes[i] + 1) * sizes[i + 1];
    }
    return network;
}

void master_network_free(master_network *network) { free(network); }

void master_network_make_portable(master_network *network) { network->portable = true; }

int master_network_features(const master_network *network) { return network->layers[0].inputs; }

/* Each weight that is loaded serves the whole batch, and the sums stay in registers. */
SIMD_INLINE void multiply(const network_layer *layer, const float *const *inputs, signals outputs) {
    const lanes *weights = (const lanes *)layer->weights;
    for (int first = 0; first < layer->outputs; first += MASTER_WIDTH_STEP) {
        lanes low[MASTER_BATCH], high[MASTER_BATCH];
#pragma GCC unroll 4
        for (int i = 0; i < MASTER_BATCH; i++) {
            low[i] = *(const lanes *)(layer->biases + first);
            high[i] = *(const lanes *)(layer->biases + first + LANES);
        }
        for (int input = 0; input < layer->inputs; input++, weights += 2) {
#pragma GCC unroll 4
            for (int i = 0; i < MASTER_BATCH; i++) {
                low[i] += weights[0] * inputs[i][input];
                high[i] += weights[1] * inputs[i][input];
            }
        }
#pragma GCC unroll 4
        for (int i = 0; i < MASTER_BATCH; i++) {
            *(lanes *)(outputs[i] + first) = low[i];
            *(lanes *)(outputs[i] + first + LANES) = high[i];
        }
    }
}

/* The same sums for one input, which works on two groups of outputs at once instead. */
SIMD_INLINE void multiply_one(const network_layer *layer, const float *inputs, float *outputs) {
    for (int first = 0; first < layer->outputs; first += 2 * MASTER_WIDTH_STEP) {
        int starts[2] = {first,
                         first + MASTER_WIDTH_STEP < layer->outputs ? first + MASTER_WIDTH_STEP : first};
        lanes sums[2][2];
        for (int group = 0; group < 2; group++)
            memcpy(sums[group], layer->biases + starts[group], sizeof sums[group]);
        for (int input = 0; input < layer->inputs; input++) {
            for (int group = 0; group < 2; group++) {
                const lanes *weights =
                    (const lanes *)(layer->weights + starts[group] * layer->inputs) + 2 * input;
                sums[group][0] += weights[0] * inputs[input];
                sums[group][1] += weights[1] * inputs[input];
            }
        }
        for (int group = 0; group < 2; group++) {
            *(lanes *)(outputs + starts[group]) = sums[group][0];
            *(lanes *)(outputs + starts[group] + LANES) = sums[group][1];
        }
    }
}

#if SIMD_X86
/* As `multiply`, with fused multiply-add, which is 1.6 times as fast. */
SIMD_AVX2 static void multiply_fused(const network_layer *layer, const float *const *inputs,
                                     signals outputs) {
    const float *weights = layer->weights;
    for (int first = 0; first < layer->outputs; first += MASTER_WIDTH_STEP) {
        __m256 low[MASTER_BATCH], high[MASTER_BATCH];
        for (int i = 0; i < MASTER_BATCH; i++) {
            low[i] = _mm256_loadu_ps(layer->biases + first);
            high[i] = _mm256_loadu_ps(layer->biases + first + LANES);
        }
        for (int input = 0; input < layer->inputs; input++, weights += MASTER_WIDTH_STEP) {
            for (int i = 0; i < MASTER_BATCH; i++) {
                __m256 signal = _mm256_set1_ps(inputs[i][input]);
                low[i] = _mm256_fmadd_ps(_mm256_loadu_ps(weights), signal, low[i]);
                high[i] = _mm256_fmadd_ps(_mm256_loadu_ps(weights + LANES), signal, high[i]);
            }
        }
        for (int i = 0; i < MASTER_BATCH; i++) {
            _mm256_storeu_ps(outputs[i] + first, low[i]);
            _mm256_storeu_ps(outputs[i] + first + LANES, high[i]);
        }
    }
}
#else
#define multiply_fused multiply
#endif

SIMD_INLINE void add_embedding(const master_network *network, const master_input *input, float *signal) {
    int width = network->layers[0].outputs;
    for (int place = 0; place < MASTER_PLACES; place++) {
        const float *row = network->embedding + input->places[place] * width;
        for (int i = 0; i < width; i += LANES) *(lanes *)(signal + i) += *(const lanes *)(row + i);
    }
}

/* Sets the negative numbers to 0, by their sign bits. */
SIMD_INLINE void rectify(float *signal, int width) {
    for (lanes *part = (lanes *)signal; part < (lanes *)(signal + width); part++)
        *part = (lanes)((lane_bits)*part & ~((lane_bits)*part >> 31));
}

SIMD_INLINE float last_layer(const network_layer *layer, const float *signal) {
    lanes sums = {0};
    for (int i = 0; i < layer->inputs; i += LANES)
        sums += *(const lanes *)(signal + i) * *(const lanes *)(layer->weights + i);
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7])) +
           layer->biases[0];
}

SIMD_INLINE void run(const master_network *network, const master_input *inputs, int count, float *log_odds,
                     bool fused) {
    const network_layer *last = &network->layers[network->layer_count - 1];
    signals buffers[2];
    for (int first = 0; first < count; first += MASTER_BATCH) {
        int size = count - first < MASTER_BATCH ? count - first : MASTER_BATCH;
        const float *signal[MASTER_BATCH];
        for (int i = 0; i < MASTER_BATCH; i++) signal[i] = inputs[first + (i < size ? i : 0)].features;
        for (int depth = 0; depth < network->layer_count - 1; depth++) {
            if (size == 1 && !fused)
                multiply_one(&network->layers[depth], signal[0], buffers[depth % 2][0]);
            else if (fused)
                multiply_fused(&network->layers[depth], signal, buffers[depth % 2]);
            else
                multiply(&network->layers[depth], signal, buffers[depth % 2]);
            for (int i = 0; i < size; i++) {
                float *output = buffers[depth % 2][i];
                if (depth == 0 && network->embedding) add_embedding(network, &inputs[first + i], output);
                rectify(output, network->layers[depth].outputs);
            }
            for (int i = 0; i < MASTER_BATCH; i++) signal[i] = buffers[depth % 2][i];
        }
        for (int i = 0; i < size; i++) log_odds[first + i] = last_layer(last, signal[i]);
    }
}

SIMD_AVX2 static void run_with_avx2(const master_network *network, const master_input *inputs, int count,
                                    float *log_odds, bool fused) {
    run(network, inputs, count, log_odds, fused);
}

void master_network_run(const master_network *network, const master_input *inputs, int count,
                        float *log_odds) {
    if (network->avx2)
        run_with_avx2(network, inputs, count, log_odds, false);
    else
        run(network, inputs, count, log_odds, false);
}

void master_network_run_fast(const master_network *network, const master_input *inputs, int count,
                             float *log_odds) {
    if (network->avx2 && !network->portable)
        run_with_avx2(network, inputs, count, log_odds, true);
    else
        master_network_run(network, inputs, count, log_odds);
}
