/* GCC would merge the rounds of a loop over rows, and then fail to use vectors for the merged loop. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-loop-unroll-and-jam")
#endif

#include "lone_turn.h"

#include <stdlib.h>

#include "simd.h"

enum { LARGEST_COST = 65000, NEVER = UINT16_MAX, SPARE_TABLES = 5 };
#define EACH_HAND for (int hand = 0; hand < SPHINX_HANDS; hand++)

/* The knowledges that a look can lead to, at a guard and at an edge. */
typedef struct {
    int count[2];
    int knowledge[2][SPHINX_COLOURS];
} look_results;

static look_results list_look_results(const master_knowledge *tables, int knowledge) {
    look_results results = {{0, 0}, {{0}}};
    unsigned guards = tables->guards[knowledge], edges = tables->edges[knowledge];
    for (int side = 0; side < 2; side++) {
        if (set_size(side ? edges : guards) == SPHINX_GUARDS) {
            results.knowledge[side][results.count[side]++] = knowledge;
            continue;
        }
        for (unsigned seen = 1; seen < SPHINX_HANDS; seen <<= 1)
            if (!((guards | edges) & seen))
                results.knowledge[side][results.count[side]++] =
                    side ? tables->number[guards][edges | seen] : tables->number[guards | seen][edges];
    }
    return results;
}

/* ---- Operations on rows ---- */

SIMD_INLINE uint16_t lesser(uint16_t a, uint16_t b) { return a < b ? a : b; }

/* An assignment would copy 16 bytes at a time, and reading these back 32 at a time stalls the processor. */
SIMD_INLINE void copy_row(cost_row *restrict copy, const cost_row *restrict row) {
    typedef uint16_t part __attribute__((vector_size(32), aligned(2), may_alias));
#pragma GCC unroll 4
    for (size_t i = 0; i < sizeof *row / sizeof(part); i++) ((part *)copy)[i] = ((const part *)row)[i];
}

SIMD_INLINE void keep_least(cost_row *restrict least, const cost_row *restrict other) {
#pragma GCC unroll 4
    EACH_HAND least->of[hand] = lesser(least->of[hand], other->of[hand]);
}

/* By colour and hand: NEVER if the hand holds the colour, or else 0. */
typedef struct {
    cost_row of_colour[SPHINX_COLOURS];
} holding_masks;

/* A hand that holds the card returns it, and any other takes it or not. The masks choose between the
 * two, so this reads up to 32 costs on either side of `after`, and ignores them. */
SIMD_INLINE void before_card(cost_row *restrict before, const uint16_t *restrict after, int colour,
                             const holding_masks *restrict masks) {
    const uint16_t *holds = masks->of_colour[colour].of;
    const uint16_t *returned = after - (1 << colour), *taken = after + (1 << colour);
#pragma GCC unroll 4
    EACH_HAND before->of[hand] = lesser((uint16_t)(lesser(after[hand], taken[hand]) | holds[hand]),
                                        (uint16_t)(returned[hand] | ~holds[hand]));
}

SIMD_INLINE void mean_of(cost_row *restrict mean, const cost_row *restrict after, size_t stride,
                         const int *knowledges, int count) {
    if (count == 1) {
        copy_row(mean, &after[(size_t)knowledges[0] * stride]);
        return;
    }
    /* Each share is rounded down, and the starting value makes up for that on average. */
    static const uint16_t shares[] = {0, 0, 32768, 21845, 16384, 13107, 10923};
    uint16_t share = shares[count];
    EACH_HAND mean->of[hand] = (uint16_t)(count / 2);
    for (int i = 0; i < count; i++) {
        const uint16_t *row = after[(size_t)knowledges[i] * stride].of;
#pragma GCC unroll 4
        EACH_HAND mean->of[hand] = (uint16_t)(mean->of[hand] + (uint16_t)((uint32_t)row[hand] * share >> 16));
    }
}

/* `after` holds a row for each knowledge, `stride` rows apart. */
SIMD_INLINE void before_look(cost_row *restrict before, const cost_row *restrict after, size_t stride,
                             const look_results *results) {
    cost_row at_edge;
    mean_of(before, after, stride, results->knowledge[0], results->count[0]);
    mean_of(&at_edge, after, stride, results->knowledge[1], results->count[1]);
    keep_least(before, &at_edge);
}

SIMD_INLINE void before_swap(cost_row *restrict before, const cost_row *restrict after, size_t stride,
                             const uint16_t *knowledges) {
    copy_row(before, &after[knowledges[0] * stride]);
    for (int swap = 1; swap < SPHINX_SWAPS; swap++) keep_least(before, &after[knowledges[swap] * stride]);
}

/* ---- The inputs of the program ---- */

/* Writes the cost of the best guess, given the cost on the start with no cards, for each knowledge. */
static void before_guess(const lone_turn *turn, cost_row *before, bool must_swap) {
    static const float orders[] = {6, 2, 1, 1}; /* by the number of known guards */
    const master_knowledge *tables = turn->knowledge;
    for (int knowledge = 0; knowledge < MASTER_KNOWLEDGES; knowledge++) {
        float total = 0, sets = 0, saved[SPHINX_HANDS] = {0};
        for (int set = 0; set < MASTER_GUARD_SETS; set++) {
            int guards = tables->guard_set[set];
            if (!guards_fit(tables, knowledge, (unsigned)guards)) continue;
            int seen = tables->number[guards][tables->edges[knowledge]];
            float restart = turn->inputs[seen * turn->input_count + input_after_moves(0, must_swap)].of[0];
            float saving = restart / orders[set_size(tables->guards[knowledge])];
            total += restart;
            sets++;
            EACH_HAND if ((hand & guards) == guards && saving > saved[hand]) saved[hand] = saving;
        }
        EACH_HAND before[knowledge].of[hand] = (uint16_t)((total - saved[hand]) / sets + 0.5f);
    }
}

/* Turns the costs at the gate, for each knowledge, into those before the walk to it. */
SIMD_INLINE void walk_to_gate(const lone_turn *turn, cost_row *costs, const lone_walk *walk, bool may_look,
                              const holding_masks *masks) {
    cost_row *before = turn->spare + 4 * MASTER_KNOWLEDGES;
    const uint8_t *look = may_look ? memchr(walk->stops, LONE_LOOK, (size_t)walk->stop_count) : NULL;
    for (int i = walk->stop_count - 1; i >= 0; i--) {
        if (walk->stops[i] == LONE_LOOK && &walk->stops[i] != look) continue;
        for (int knowledge = 0; knowledge < MASTER_KNOWLEDGES; knowledge++) {
            if (walk->stops[i] == LONE_LOOK) {
                look_results results = list_look_results(turn->knowledge, knowledge);
                before_look(&before[knowledge], costs, 1, &results);
            } else {
                before_card(&before[knowledge], (const uint16_t *)(costs + knowledge), walk->stops[i], masks);
            }
        }
        memcpy(costs, before, MASTER_KNOWLEDGES * sizeof *costs);
    }
}

/* A swap that is owed can come before the walk to the gate, or after a wrong guess. */
SIMD_INLINE void write_entering(const lone_turn *turn, int square, bool may_look,
                                const holding_masks *masks) {
    const sphinx_board *board = turn->board;
    uint8_t dice[3] = {SPHINX_MAX_DIE, 0, 0};
    lone_walk walk = lone_play(board, square, dice, SPHINX_ENTER + SPHINX_MAX_DIE);
    cost_row *plain = turn->spare + 2 * MASTER_KNOWLEDGES, *owing = plain + MASTER_KNOWLEDGES, barred;
    memcpy(plain, turn->spare, 2 * MASTER_KNOWLEDGES * sizeof *plain);
    walk_to_gate(turn, plain, &walk, may_look, masks);
    walk_to_gate(turn, owing, &walk, may_look, masks);
    EACH_HAND barred.of[hand] = may_enter(board, square, (unsigned)hand) ? 0 : NEVER;
    for (int knowledge = 0; knowledge < MASTER_KNOWLEDGES; knowledge++) {
        cost_row *inputs = turn->inputs + knowledge * turn->input_count, swapped;
        before_swap(&swapped, plain, 1, turn->knowledge->after_swap[knowledge]);
        keep_least(&swapped, &owing[knowledge]);
        cost_row unswapped = plain[knowledge];
        EACH_HAND swapped.of[hand] |= barred.of[hand];
        EACH_HAND unswapped.of[hand] |= barred.of[hand];
        inputs[input_of_entering(board->gate, square, true, may_look)] = swapped;
        inputs[input_of_entering(board->gate, square, false, may_look)] = unswapped;
    }
}

/* A swap loses nothing by coming after the moves. */
SIMD_INLINE void write_inputs(const lone_turn *turn, const float *costs, float scale,
                              const holding_masks *masks) {
    int gate = turn->board->gate;
    for (int knowledge = 0; knowledge < MASTER_KNOWLEDGES; knowledge++) {
        for (int square = 0; square < gate; square++, costs += SPHINX_HANDS) {
            cost_row *row = turn->inputs + knowledge * turn->input_count + input_after_moves(square, false);
            EACH_HAND row->of[hand] = (uint16_t)(int)(costs[hand] * scale + 0.5f);
        }
    }
    for (int knowledge = 0; knowledge < MASTER_KNOWLEDGES; knowledge++)
        for (int square = 0; square < gate; square++)
            before_swap(turn->inputs + knowledge * turn->input_count + input_after_moves(square, true),
                        turn->inputs + input_after_moves(square, false), (size_t)turn->input_count,
                        turn->knowledge->after_swap[knowledge]);
    before_guess(turn, turn->spare, false);
    before_guess(turn, turn->spare + MASTER_KNOWLEDGES, true);
    for (int square = gate - 1; square >= 0 && square + turn->program.largest_die >= gate; square--) {
        write_entering(turn, square, false, masks);
        write_entering(turn, square, true, masks);
    }
}

/* ---- The pass ---- */

/* Runs the program for one knowledge. Those that a look leads to must have been run already. */
SIMD_INLINE void run_program(const lone_turn *turn, int knowledge, float *restrict totals,
                             const holding_masks *masks) {
    const turn_program *program = &turn->program;
    const look_results results = list_look_results(turn->knowledge, knowledge);
    const cost_row *inputs = turn->inputs + knowledge * turn->input_count;
    const int32_t *sources = program->sources.items;
    const size_t looks = (size_t)program->look_count;
    cost_row *rows = turn->rows, *after_looks = turn->after_looks;
    const row_step *end = program->steps.items + program->steps.count;
    for (const row_step *step = program->steps.items; step < end; sources += step++->source_count) {
        cost_row row;
        if (step->operation == ROW_CARD) {
            before_card(&row, (const uint16_t *)(rows + sources[0]), step->argument, masks);
        } else if (step->operation == ROW_LOOK) {
            copy_row(&after_looks[(size_t)knowledge * looks + (size_t)step->argument], &rows[sources[0]]);
            before_look(&row, after_looks + step->argument, looks, &results);
        } else if (step->operation == ROW_INPUT) {
            copy_row(&row, &inputs[step->argument]);
        } else {
            copy_row(&row, &rows[sources[0]]);
            for (int i = 1; i < step->source_count; i++) keep_least(&row, &rows[sources[i]]);
        }
        if (step->operation == ROW_ROLL) {
            float *total = totals + step->target * SPHINX_HANDS, ways = (float)step->argument;
#pragma GCC unroll 4
            EACH_HAND total[hand] += ways * (float)row.of[hand];
        } else {
            copy_row(&rows[step->target], &row);
        }
    }
}

SIMD_INLINE void play(const lone_turn *turn, float *costs) {
    size_t per_knowledge = (size_t)turn->board->gate * SPHINX_HANDS;
    holding_masks masks;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++)
        EACH_HAND masks.of_colour[colour].of[hand] = hand >> colour & 1 ? NEVER : 0;
    float largest_by_hand[SPHINX_HANDS] = {0}, largest = 1;
    for (const float *row = costs; row < costs + MASTER_KNOWLEDGES * per_knowledge; row += SPHINX_HANDS)
        EACH_HAND largest_by_hand[hand] =
            row[hand] > largest_by_hand[hand] ? row[hand] : largest_by_hand[hand];
    EACH_HAND largest = largest_by_hand[hand] > largest ? largest_by_hand[hand] : largest;

    write_inputs(turn, costs, LARGEST_COST / largest, &masks);
    float unit = largest / LARGEST_COST / (float)(36 * turn->board->face_count);
    for (int knowledge = MASTER_KNOWLEDGES - 1; knowledge >= 0; knowledge--) {
        float *totals = costs + (size_t)knowledge * per_knowledge;
        memset(totals, 0, per_knowledge * sizeof *totals);
        run_program(turn, knowledge, totals, &masks);
        for (float *row = totals; row < totals + per_knowledge; row += SPHINX_HANDS)
            EACH_HAND row[hand] *= unit;
    }
}

SIMD_AVX2 static void play_with_avx2(const lone_turn *turn, float *costs) { play(turn, costs); }

bool lone_turn_init(lone_turn *turn, const sphinx_board *board, const master_knowledge *knowledge) {
    *turn = (lone_turn){.board = board, .knowledge = knowledge, .avx2 = simd_has_avx2()};
    bool built = turn_program_build(&turn->program, board);
    turn->input_count = 2 * board->gate + 4 * turn->program.largest_die;
    return built;
}

void lone_turn_free(lone_turn *turn) {
    turn_program_free(&turn->program);
    free(turn->memory);
}

uint64_t lone_turn_bytes(const lone_turn *turn) {
    uint64_t per_knowledge = (uint64_t)(turn->input_count + turn->program.look_count + SPARE_TABLES);
    /* Two more rows leave room to align the first, and for before_card to read ahead of it. */
    return (per_knowledge * MASTER_KNOWLEDGES + (uint64_t)turn->program.row_count + 2) * sizeof(cost_row);
}

bool lone_turn_play(lone_turn *turn, float *costs) {
    if (!turn->memory) {
        turn->memory = calloc((size_t)lone_turn_bytes(turn), 1);
        if (!turn->memory) return false;
        size_t skipped = 2 * sizeof(cost_row) - (uintptr_t)turn->memory % sizeof(cost_row);
        turn->rows = (cost_row *)((char *)turn->memory + skipped);
        turn->spare = turn->rows + turn->program.row_count;
        turn->inputs = turn->spare + SPARE_TABLES * MASTER_KNOWLEDGES;
        turn->after_looks = turn->inputs + MASTER_KNOWLEDGES * turn->input_count;
    }
    if (turn->avx2)
        play_with_avx2(turn, costs);
    else
        play(turn, costs);
    return true;
}
