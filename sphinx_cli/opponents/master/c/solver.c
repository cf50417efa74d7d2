#include "solver.h"

#include <math.h>
#include <stdlib.h>

#include "lone_turn.h"

/* The turns alone count as solved when a pass changes none of them by more than this. */
static const float TOLERANCE = 0.01f;

struct master_solver {
    sphinx_board board;
    master_knowledge knowledge;
    lone_turn turn;
    size_t size;      /* of an array of costs, whose shape is (knowledges, gate, hands) */
    float *costs;     /* what the passes work on */
    float *previous;  /* a copy of them */
    uint16_t *table;  /* the finished channels in steps, each in the shape of the costs */
    uint16_t largest; /* of the table */
    int channel;      /* the one that is being worked out */
    int passes;       /* for this channel so far */
    int passes_alone; /* for the channel MASTER_TURNS */
};

master_solver *master_solver_new(const sphinx_board *board) {
    master_solver *solver = calloc(1, sizeof *solver);
    if (!solver) return NULL;
    solver->board = *board;
    solver->size = (size_t)board->gate * SPHINX_HANDS * MASTER_KNOWLEDGES;
    master_knowledge_init(&solver->knowledge);
    if (lone_turn_init(&solver->turn, &solver->board, &solver->knowledge)) return solver;
    master_solver_free(solver);
    return NULL;
}

void master_solver_free(master_solver *solver) {
    if (!solver) return;
    lone_turn_free(&solver->turn);
    free(solver->costs);
    free(solver->previous);
    free(solver->table);
    free(solver);
}

uint64_t master_solver_bytes(const master_solver *solver) {
    return lone_turn_bytes(&solver->turn) +
           solver->size * (2 * sizeof(float) + MASTER_CHANNELS * sizeof(uint16_t));
}

/* Stores `offset + factor * cost` as the present channel, and moves on to the next. */
static void finish_channel(master_solver *solver, float offset, float factor) {
    uint16_t *table = solver->table + (size_t)solver->channel++ * solver->size, largest = solver->largest;
    for (size_t i = 0; i < solver->size; i++) {
        float steps = (offset + factor * solver->costs[i]) * MASTER_STEPS_PER_UNIT + 0.5f;
        table[i] = (uint16_t)(steps < 0 ? 0 : steps > UINT16_MAX ? UINT16_MAX : steps);
        largest = table[i] > largest ? table[i] : largest;
    }
    solver->largest = largest;
    solver->passes = 0;
}

/* Turns the costs into those before an opponent's turn, whose swap is halfway between the worst and any. */
static void hinder(master_solver *solver) {
    int snakes = 0;
    for (int face = 0; face < solver->board.face_count; face++)
        snakes += solver->board.faces[face] == SPHINX_SNAKES;
    float chance = (float)snakes / (float)solver->board.face_count;
    size_t stride = solver->size / MASTER_KNOWLEDGES;
    memcpy(solver->previous, solver->costs, solver->size * sizeof(float));
    for (size_t row = 0; row < stride; row += SPHINX_HANDS) {
        for (size_t knowledge = 0; knowledge < MASTER_KNOWLEDGES; knowledge++) {
            float worst[SPHINX_HANDS] = {0}, total[SPHINX_HANDS] = {0};
            for (int swap = 0; swap < SPHINX_SWAPS; swap++) {
                const float *after =
                    solver->previous + solver->knowledge.after_swap[knowledge][swap] * stride + row;
                for (int hand = 0; hand < SPHINX_HANDS; hand++) {
                    worst[hand] = after[hand] > worst[hand] ? after[hand] : worst[hand];
                    total[hand] += after[hand];
                }
            }
            float *costs = solver->costs + knowledge * stride + row;
            for (int hand = 0; hand < SPHINX_HANDS; hand++)
                costs[hand] =
                    costs[hand] * (1 - chance) + (worst[hand] + total[hand] / SPHINX_SWAPS) * (chance / 2);
        }
    }
}

/* Counts the turn that was just played, and returns the largest change from `previous`. */
static float count_turn(master_solver *solver) {
    float largest = 0;
    for (size_t i = 0; i < solver->size; i++) {
        float change = fabsf((solver->costs[i] += 1) - solver->previous[i]);
        largest = change > largest ? change : largest;
    }
    return largest;
}

static void after_turn_alone(master_solver *solver) {
    solver->passes_alone = solver->passes;
    if (count_turn(solver) > TOLERANCE) {
        memcpy(solver->previous, solver->costs, solver->size * sizeof(float));
        return;
    }
    finish_channel(solver, 0, 1);
    hinder(solver);
}

/* Against an opponent who swaps every turn there may be no end, so these passes are counted out. */
static void after_hindered_turn(master_solver *solver) {
    count_turn(solver);
    hinder(solver);
    if (solver->passes < solver->passes_alone / 2) return;
    finish_channel(solver, 0, 1);
    /* From here on, the cost is the chance of not having won. */
    for (size_t i = 0; i < solver->size; i++) solver->costs[i] = 1;
}

static int passes_left(const master_solver *solver) {
    if (solver->channel > MASTER_HINDERED) return MASTER_CHANNELS - solver->channel;
    int horizons = MASTER_CHANNELS - MASTER_IN_ONE;
    if (solver->channel == MASTER_HINDERED) return solver->passes_alone / 2 - solver->passes + horizons;
    int usual = 6 + solver->board.gate / 12;
    int alone = usual > solver->passes ? usual : solver->passes + 1;
    return alone - solver->passes + alone / 2 + horizons;
}

int master_solver_pass(master_solver *solver) {
    if (solver->channel == MASTER_CHANNELS) return 0;
    if (!solver->costs) solver->costs = calloc(solver->size, sizeof(float));
    if (!solver->previous) solver->previous = calloc(solver->size, sizeof(float));
    if (!solver->table) solver->table = calloc(MASTER_CHANNELS * solver->size, sizeof(uint16_t));
    if (!solver->costs || !solver->previous || !solver->table) return SPHINX_NONE;
    /* The first pass starts from costs of 0, which a turn cannot change. */
    if (solver->passes_alone && !lone_turn_play(&solver->turn, solver->costs)) return SPHINX_NONE;
    solver->passes++;
    if (solver->channel == MASTER_TURNS)
        after_turn_alone(solver);
    else if (solver->channel == MASTER_HINDERED)
        after_hindered_turn(solver);
    else
        finish_channel(solver, MASTER_CERTAIN, -MASTER_CERTAIN);
    return passes_left(solver);
}

bool master_solver_is_wide(const master_solver *solver) { return solver->largest >= UINT8_MAX; }

void master_solver_steps(const master_solver *solver, int channel, int square, void *steps) {
    const uint16_t *row = solver->table + (size_t)channel * solver->size + (size_t)square * SPHINX_HANDS;
    bool wide = master_solver_is_wide(solver);
    for (int knowledge = 0; knowledge < MASTER_KNOWLEDGES;
         knowledge++, row += solver->size / MASTER_KNOWLEDGES) {
        for (int hand = 0; hand < SPHINX_HANDS; hand++) {
            int step = row[hand] - (square ? row[hand - SPHINX_HANDS] : 0);
            if (wide)
                ((uint16_t *)steps)[hand * MASTER_KNOWLEDGES + knowledge] = (uint16_t)step;
            else
                ((uint8_t *)steps)[hand * MASTER_KNOWLEDGES + knowledge] = (uint8_t)step;
        }
    }
}
