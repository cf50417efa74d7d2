#include "observation.h"

#include <stdlib.h>

#include "steps.h"

/* The sizes of the parts of an observation. */
enum {
    QUESTION_PHASES = SPHINX_PHASE_GUESS - SPHINX_PHASE_MOVE + 1,
    TURN_FIELDS = 5,
    SLOT_COLOURS = SPHINX_SLOTS * SPHINX_COLOURS,
    SEAT_FIELDS = 4 + SPHINX_COLOURS + SPHINX_SLOTS,
};

/* Writes a set of colours or slots as six numbers. Copying rows of a table is twice as fast as
 * testing bits. */
static inline void write_set(float *out, unsigned set) {
    static const float pairs[4][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    static const float quads[16][4] = {{0, 0, 0, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {1, 1, 0, 0},
                                       {0, 0, 1, 0}, {1, 0, 1, 0}, {0, 1, 1, 0}, {1, 1, 1, 0},
                                       {0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {1, 1, 0, 1},
                                       {0, 0, 1, 1}, {1, 0, 1, 1}, {0, 1, 1, 1}, {1, 1, 1, 1}};
    memcpy(out, quads[set & 15], sizeof *quads);
    memcpy(out + 4, pairs[set >> 4 & 3], sizeof *pairs);
}

/* Writes the numbers about one seat, which are the same for every observer. */
static inline void write_seat(const sphinx_encoding *encoding, const sphinx_state *state, int seat,
                              float *out) {
    if (state->at[seat] != SPHINX_NONE) {
        out[0] = 1;
        out[3] = (float)state->at[seat] / (float)encoding->gate;
    }
    out[1] = seat == state->seat;
    out[2] = (float)(state->robbed >> seat & 1);
    write_set(out + 4, state->hands[seat]);
    write_set(out + 4 + SPHINX_COLOURS, state->looked[seat]);
}

void sphinx_observe(const sphinx_encoding *encoding, const sphinx_state *restrict state, int seat,
                    const uint8_t *restrict guessed, float *restrict observation) {
    float *phase = observation, *square = phase + QUESTION_PHASES, *dice = square + encoding->gate + 1;
    float *turn = dice + encoding->die_count, *known = turn + TURN_FIELDS, *wrong = known + SLOT_COLOURS;
    float *seats = wrong + SLOT_COLOURS;
    memset(observation, 0,
           (size_t)(seats + SEAT_FIELDS * state->players - observation) * sizeof *observation);

    if (state->phase != SPHINX_PHASE_ROLL && state->phase != SPHINX_PHASE_OVER)
        phase[state->phase - SPHINX_PHASE_MOVE] = 1;
    if (state->at[seat] != SPHINX_NONE) square[state->at[seat]] = 1;
    /* How many dice are left is hard to predict, so a used die is written too, as 0. The dice ascend. */
    static const float thirds[4] = {0, 1.0f / 3, 2.0f / 3, 1};
    for (int i = 2; i >= 0; i--) {
        int die = state->dice[i],
            count = (state->dice[0] == die) + (state->dice[1] == die) + (state->dice[2] == die);
        dice[encoding->die_index[die]] = thirds[count * (die != 0)];
    }

    int walk = (state->to != SPHINX_NONE) * (state->to - state->at[state->seat]);
    turn[0] = state->must_swap;
    turn[1] = state->peeked;
    turn[2 + (walk < 0)] = (float)abs(walk) / (float)encoding->largest_die;
    turn[4] = (float)state->round / (float)state->rounds;

    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        int is_seen = state->looked[seat] >> slot & (state->sphinxes[slot] != SPHINX_UNKNOWN);
        known[SPHINX_COLOURS * slot + is_seen * state->sphinxes[slot]] = (float)is_seen;
        write_set(wrong + SPHINX_COLOURS * slot, guessed[slot]);
    }
    for (int other = 0; other < state->players; other++) {
        int place = other - seat + (other < seat) * state->players;
        write_seat(encoding, state, other, seats + SEAT_FIELDS * place);
    }
}
