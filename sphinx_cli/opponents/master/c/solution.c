#include "solution.h"

#include <stdlib.h>

enum { PER_SQUARE = SPHINX_HANDS * MASTER_KNOWLEDGES };

master_solution *master_solution_new(const sphinx_board *board, bool wide, const float *reach) {
    master_solution *solution = malloc(sizeof *solution);
    if (!solution) return NULL;
    size_t gate = (size_t)board->gate, reach_bytes = gate * gate * sizeof *solution->reach;
    solution->board = *board;
    solution->wide = wide;
    solution->table = calloc(gate * PER_SQUARE * MASTER_CHANNELS, wide ? 2 : 1);
    solution->reach = malloc(reach_bytes);
    if (!solution->table || !solution->reach) {
        master_solution_free(solution);
        return NULL;
    }
    memcpy(solution->reach, reach, reach_bytes);
    master_knowledge_init(&solution->knowledge);
    return solution;
}

void master_solution_free(master_solution *solution) {
    if (!solution) return;
    free(solution->table);
    free(solution->reach);
    free(solution);
}

void master_solution_load(master_solution *solution, int channel, int square, const void *steps) {
    const size_t stride = (size_t)PER_SQUARE * MASTER_CHANNELS;
    size_t place = (size_t)square * stride + (size_t)channel, back = square ? stride : 0;
    if (solution->wide) {
        uint16_t *table = solution->table;
        for (int i = 0; i < PER_SQUARE; i++, place += MASTER_CHANNELS)
            table[place] = (uint16_t)(table[place - back] + ((const uint16_t *)steps)[i]);
    } else {
        uint8_t *table = solution->table;
        for (int i = 0; i < PER_SQUARE; i++, place += MASTER_CHANNELS)
            table[place] = (uint8_t)(table[place - back] + ((const uint8_t *)steps)[i]);
    }
}

float master_solution_turns(const master_solution *solution) {
    return master_look_up(solution, 0, 0, 0).of[MASTER_TURNS];
}
