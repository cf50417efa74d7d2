#include "solution.h"

#include <stdlib.h>

#include "lone_walk.h"

enum { PER_SQUARE = SPHINX_HANDS * MASTER_KNOWLEDGES };

static void list_dice(master_solution *solution) {
    solution->roll_count = lone_rolls(&solution->board, solution->rolls);
    for (const master_roll *roll = solution->rolls; roll < solution->rolls + solution->roll_count; roll++) {
        for (int i = 0; i < 3 && roll->dice[i]; i++) {
            solution->is_die[roll->dice[i]] = true;
            if (roll->dice[i] > solution->largest_die) solution->largest_die = roll->dice[i];
        }
    }
}

/* Returns the largest die that a roll has left after using two, of which 0 is none; or 0 if it lacks them. */
static int die_left(const master_roll *roll, int first, int second) {
    int largest = 0;
    for (int i = 0; i < 3; i++) {
        if (roll->dice[i] == first && first)
            first = 0;
        else if (roll->dice[i] == second && second)
            second = 0;
        else if (roll->dice[i])
            largest = roll->dice[i];
    }
    return first || second ? 0 : largest;
}

/* Lists the rests of two used dice from `start` on, and returns where the next list can start. */
static int list_rests_of(master_solution *solution, int first, int second, int start) {
    int next = start;
    for (int die = solution->largest_die; die > 0; die--)
        for (int roll = 0; solution->is_die[die] && roll < solution->roll_count; roll++)
            if (die_left(&solution->rolls[roll], first, second) == die)
                solution->rests[next++] = (master_rest){(uint16_t)roll, (uint8_t)die};
    if (next == start) return start;
    solution->first_rest[first][second] = (uint16_t)start;
    return next + 1;
}

static void list_rests(master_solution *solution) {
    int next = 1; /* the list at 0 stays empty */
    for (int first = 0; first <= solution->largest_die; first++)
        for (int second = 0; second <= solution->largest_die; second++)
            if ((!first || solution->is_die[first]) && (!second || solution->is_die[second]))
                next = list_rests_of(solution, first, second, next);
}

static void list_ways_to_enter(master_solution *solution) {
    const sphinx_board *board = &solution->board;
    uint8_t *moves = solution->moves_to_enter;
    for (int square = 0; square < board->gate; square++)
        moves[square] = square + solution->largest_die >= board->gate ? 0 : 3;
    for (int pass = 0; pass < 2; pass++)
        for (int square = 0; square < board->gate; square++)
            for (int to = 0; to < board->gate; to++)
                if (abs(to - square) <= solution->largest_die &&
                    moves[landing_square(board, to)] + 1 < moves[square])
                    moves[square] = (uint8_t)(moves[landing_square(board, to)] + 1);
    for (unsigned ahead = 0; ahead < SPHINX_HANDS; ahead++)
        for (unsigned hand = 0; hand < SPHINX_HANDS; hand++)
            solution->may_enter[ahead] |= (uint64_t)(set_size(hand & ~ahead) >= SPHINX_GUARDS) << hand;
}

master_solution *master_solution_new(const sphinx_board *board, bool wide, const float *reach) {
    master_solution *solution = calloc(1, sizeof *solution);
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
    list_dice(solution);
    list_rests(solution);
    list_ways_to_enter(solution);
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
