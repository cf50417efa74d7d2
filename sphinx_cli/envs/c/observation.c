#include "observation.h"

#include "steps.h"

enum { QUESTION_PHASES = SPHINX_PHASE_GUESS - SPHINX_PHASE_MOVE + 1 };

/* Writes a set of colours or slots as six numbers, and returns the place after them. Copying
 * rows of a table is twice as fast as testing bits. */
static inline float *write_set(float *out, unsigned set) {
    static const float triples[8][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0},
                                        {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}};
    memcpy(out, triples[set & 7], sizeof *triples);
    memcpy(out + 3, triples[set >> 3 & 7], sizeof *triples);
    return out + 6;
}

void sphinx_observe(const sphinx_encoding *encoding, const sphinx_state *state, int seat, const uint8_t *guessed,
                    float *observation) {
    float *phase = observation, *square = phase + QUESTION_PHASES, *dice = square + encoding->gate + 1;
    float *turn = dice + encoding->die_count, *known = turn + 5, *out = known + SPHINX_SLOTS * SPHINX_COLOURS;
    memset(observation, 0, (size_t)(out - observation) * sizeof *out);

    if (state->phase != SPHINX_PHASE_ROLL && state->phase != SPHINX_PHASE_OVER)
        phase[state->phase - SPHINX_PHASE_MOVE] = 1;
    if (state->at[seat] != SPHINX_NONE) square[state->at[seat]] = 1;
    for (int i = 0; i < 3; i++) dice[encoding->die_index[state->dice[i]]] += state->dice[i] ? 1.0f / 3 : 0;

    int walk = state->to == SPHINX_NONE ? 0 : state->to - state->at[state->seat];
    turn[0] = state->must_swap;
    turn[1] = state->peeked;
    turn[2] = (float)(walk > 0 ? walk : 0) / (float)encoding->largest_die;
    turn[3] = (float)(walk < 0 ? -walk : 0) / (float)encoding->largest_die;
    turn[4] = (float)state->round / (float)state->rounds;

    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        int is_seen = state->looked[seat] >> slot & (state->sphinxes[slot] != SPHINX_UNKNOWN);
        known[SPHINX_COLOURS * slot + is_seen * state->sphinxes[slot]] = (float)is_seen;
        out = write_set(out, guessed[slot]);
    }
    for (int i = 0, other = seat; i < state->players; i++, other = other + 1 == state->players ? 0 : other + 1) {
        bool is_playing = state->at[other] != SPHINX_NONE;
        out[0] = is_playing;
        out[1] = other == state->seat;
        out[2] = (float)(state->robbed >> other & 1);
        out[3] = is_playing ? (float)state->at[other] / (float)encoding->gate : 0;
        out = write_set(write_set(out + 4, state->hands[other]), state->looked[other]);
    }
}

float sphinx_progress(const sphinx_routes *routes, const sphinx_state *state, int seat) {
    if (state->at[seat] == SPHINX_NONE) return 0;
    return (float)(1 - sphinx_steps_left(routes, state, seat) / sphinx_steps_at_start(routes));
}
