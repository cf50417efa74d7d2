#include "turn_program.h"

#include <stdlib.h>

/* While the program is built, a row is named by its step's number plus 1, and 0 means "not yet made". */
typedef struct {
    int32_t before[LONE_LOOK + 1]; /* the row of the cost before each kind of stop */
} row_links;

typedef struct {
    const sphinx_board *board;
    turn_program *program;
    TURN_ARRAY(row_links) links; /* by step */
    int32_t *inputs;             /* by input */
    int32_t *choices;            /* by the arguments of best_use, with at most two dice */
    bool failed;
} builder;

enum { MOST_OPTIONS = 7, DICE_PAIRS = 7 * (SPHINX_MAX_DIE + 1) };

static int32_t add_step(builder *build, row_operation operation, int argument, const int32_t *sources,
                        int count) {
    turn_program *program = build->program;
    if (!TURN_RESERVE(program->steps, 1) || !TURN_RESERVE(program->sources, count) ||
        !TURN_RESERVE(build->links, 1))
        build->failed = true;
    if (build->failed) return 0;
    for (int i = 0; i < count; i++) program->sources.items[program->sources.count++] = sources[i] - 1;
    build->links.items[build->links.count++] = (row_links){{0}};
    program->steps.items[program->steps.count++] =
        (row_step){(uint8_t)operation, (uint8_t)count, argument, 0};
    return program->steps.count;
}

static int32_t input_row(builder *build, int input) {
    if (!build->inputs[input]) build->inputs[input] = add_step(build, ROW_INPUT, input, NULL, 0);
    return build->inputs[input];
}

static int32_t before_stop(builder *build, int32_t after, int stop) {
    if (build->failed) return 0;
    int32_t row = build->links.items[after - 1].before[stop];
    if (row) return row;
    if (stop == LONE_LOOK)
        row = add_step(build, ROW_LOOK, build->program->look_count++, &after, 1);
    else
        row = add_step(build, ROW_CARD, stop, &after, 1);
    return build->links.items[after - 1].before[stop] = row;
}

static int32_t best_use(builder *build, int square, const uint8_t *dice, bool must_swap, bool may_look);

/* Returns the cost of a move. The player looks at the first mummy hand, as waiting gains nothing. */
static int32_t move_row(builder *build, int square, const uint8_t *dice, sphinx_action move, bool must_swap,
                        bool may_look) {
    uint8_t left[3] = {dice[0], dice[1], dice[2]};
    lone_walk walk = lone_play(build->board, square, left, move);
    const uint8_t *look = may_look ? memchr(walk.stops, LONE_LOOK, (size_t)walk.stop_count) : NULL;
    int32_t row = best_use(build, walk.landing, left, must_swap, may_look && !look);
    for (int i = walk.stop_count - 1; i >= 0; i--)
        if (walk.stops[i] != LONE_LOOK || &walk.stops[i] == look)
            row = before_stop(build, row, walk.stops[i]);
    return row;
}

/* Writes the cost of each way to use one of the dice, and returns how many there are. */
static int list_options(builder *build, int square, const uint8_t *dice, bool must_swap, bool may_look,
                        int32_t *options) {
    sphinx_action moves[MOST_OPTIONS];
    int count = lone_moves(build->board, square, dice, moves), gate = build->board->gate;
    for (int i = 0; i < count; i++) options[i] = move_row(build, square, dice, moves[i], must_swap, may_look);
    if (!count) options[count++] = input_row(build, input_after_moves(square, must_swap));
    int largest = dice[2] ? dice[2] : dice[1] ? dice[1] : dice[0];
    if (largest > build->program->largest_die) build->program->largest_die = largest;
    if (square + largest >= gate)
        options[count++] = input_row(build, input_of_entering(gate, square, must_swap, may_look));
    return count;
}

static int32_t best_use(builder *build, int square, const uint8_t *dice, bool must_swap, bool may_look) {
    if (!dice[0]) return input_row(build, input_after_moves(square, must_swap));
    /* Of two dice, the smaller is at most 6. */
    int pair = dice[1] ? dice[0] * (SPHINX_MAX_DIE + 1) + dice[1] : dice[0];
    int32_t *row = &build->choices[((pair * build->board->gate + square) * 2 + must_swap) * 2 + may_look];
    if (!*row) {
        int32_t options[MOST_OPTIONS];
        int count = list_options(build, square, dice, must_swap, may_look, options);
        *row = count == 1 ? options[0] : add_step(build, ROW_BEST, 0, options, count);
    }
    return *row;
}

static void add_rolls(builder *build) {
    master_roll rolls[MASTER_MAX_ROLLS];
    int roll_count = lone_rolls(build->board, rolls);
    for (int square = 0; square < build->board->gate; square++) {
        for (int i = 0; i < roll_count; i++) {
            int32_t options[MOST_OPTIONS];
            int count = list_options(build, square, rolls[i].dice, rolls[i].must_swap, true, options);
            int32_t row = add_step(build, ROW_ROLL, rolls[i].ways, options, count);
            if (row) build->program->steps.items[row - 1].target = square;
        }
    }
}

/* Gives each step a row, and reuses a row after its last reader, so that the rows stay in the cache. */
static bool assign_rows(turn_program *program) {
    size_t step_count = (size_t)program->steps.count;
    int32_t *readers = calloc(2 * step_count, sizeof *readers);
    if (!readers) return false;
    int32_t *free_rows = readers + step_count, *source = program->sources.items;
    int free_count = 0;
    for (int i = 0; i < program->sources.count; i++) readers[source[i]]++;
    for (row_step *step = program->steps.items; step < program->steps.items + step_count; step++) {
        if (step->operation != ROW_ROLL)
            step->target = free_count ? free_rows[--free_count] : program->row_count++;
        for (int i = 0; i < step->source_count; i++, source++) {
            int32_t row = program->steps.items[*source].target;
            if (--readers[*source] == 0) free_rows[free_count++] = row;
            *source = row;
        }
    }
    free(readers);
    return true;
}

bool turn_program_build(turn_program *program, const sphinx_board *board) {
    size_t gate = (size_t)board->gate;
    *program = (turn_program){0};
    builder build = {.board = board, .program = program};
    build.inputs = calloc(6 * gate, sizeof *build.inputs);
    build.choices = calloc(DICE_PAIRS * gate * 4, sizeof *build.choices);
    build.failed = !build.inputs || !build.choices;
    if (!build.failed) add_rolls(&build);
    free(build.inputs);
    free(build.choices);
    free(build.links.items);
    return !build.failed && assign_rows(program);
}

void turn_program_free(turn_program *program) {
    free(program->steps.items);
    free(program->sources.items);
}
