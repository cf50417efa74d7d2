#include "turns_alone.h"

#include <stdlib.h>

#include "lone_walk.h"
#include "solver.h"

static master_solution *solution_from(const master_solver *solver, const sphinx_board *board) {
    master_reach_chances *reach = malloc((size_t)(board->gate * board->gate) * sizeof *reach);
    uint16_t *steps = malloc(SPHINX_HANDS * MASTER_KNOWLEDGES * sizeof *steps);
    master_solution *solution = NULL;
    if (reach && steps) {
        master_find_reach(board, reach);
        solution = master_solution_new(board, master_solver_is_wide(solver), (const float *)reach);
    }
    for (int channel = 0; solution && channel < MASTER_CHANNELS; channel++) {
        for (int square = 0; square < board->gate; square++) {
            master_solver_steps(solver, channel, square, steps);
            master_solution_load(solution, channel, square, steps);
        }
    }
    free(reach);
    free(steps);
    return solution;
}

sphinx_solution *sphinx_solve(const sphinx_board *board) {
    master_solver *solver = getenv("SPHINX_FAIR_PLAY") ? NULL : master_solver_new(board);
    if (!solver) return NULL;
    int passes_left;
    while ((passes_left = master_solver_pass(solver)) > 0) continue;
    master_solution *solution = passes_left == 0 ? solution_from(solver, board) : NULL;
    master_solver_free(solver);
    return solution;
}

void sphinx_solution_free(sphinx_solution *solution) { master_solution_free(solution); }

/* A wrong guess shows the guards, and leads back to the start with no cards. */
static float turns_at_gate(const master_solution *solution, unsigned hand, int knowledge) {
    const master_knowledge *tables = &solution->knowledge;
    float right = 0, total = 0, sets = 0;
    for (int set = 0; set < MASTER_GUARD_SETS; set++) {
        unsigned guards = tables->guard_set[set];
        if (!guards_fit(tables, knowledge, guards)) continue;
        if (!(guards & ~hand)) right = tables->guess_chance[knowledge];
        total += master_look_up_one(solution, 0, 0, tables->number[guards][tables->edges[knowledge]],
                                    MASTER_TURNS);
        sets++;
    }
    return (1 - right) * total / sets;
}

/* Returns the mean over the colours of the `open` slots, which the seat has seen beside these two sets. */
static float mean_turns(const master_solution *solution, int square, unsigned hand, unsigned guards,
                        unsigned edges, unsigned open) {
    if (!open) {
        int knowledge = solution->knowledge.number[guards][edges];
        return square == solution->board.gate
                   ? turns_at_gate(solution, hand, knowledge)
                   : master_look_up_one(solution, square, hand, knowledge, MASTER_TURNS);
    }
    unsigned unseen = MASTER_ALL_SIX & ~(guards | edges);
    bool is_guard = set_first(open) < SPHINX_GUARDS;
    float total = 0;
    for (unsigned colours = unseen; colours; colours &= colours - 1) {
        unsigned colour = 1u << set_first(colours);
        total += mean_turns(solution, square, hand, guards | (is_guard ? colour : 0),
                            edges | (is_guard ? 0 : colour), open & (open - 1));
    }
    return total / (float)set_size(unseen);
}

float sphinx_turns_alone(const sphinx_solution *solution, const sphinx_state *state, int seat) {
    unsigned guards = 0, edges = 0, open = 0;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        if (!(state->looked[seat] >> slot & 1)) continue;
        if (state->sphinxes[slot] == SPHINX_UNKNOWN)
            open |= 1u << slot;
        else
            *(slot < SPHINX_GUARDS ? &guards : &edges) |= 1u << state->sphinxes[slot];
    }
    return mean_turns(solution, state->at[seat], state->hands[seat], guards, edges, open);
}
