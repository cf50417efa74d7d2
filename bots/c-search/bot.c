/* A Sphinx bot that searches its whole turn. To make it stronger, improve `score`.
 *
 * The engine lists every way in which the turn can end, and the bot heads for the best one.
 * engine/sphinx.h describes the engine. Debug output goes to stderr.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/sphinx.h"

enum { WIN = 1000, MAX_LINE = 16384, MAX_POSITIONS = 500000 };

/* What things are worth, in steps along the corridor. `sphinx tune` can find better values. */
enum { GUARD, CARD, MUMMY, OPTION_COUNT };
static struct {
    const char *name;
    double value, max;
} options[OPTION_COUNT] = {
    [GUARD] = {"Guard", 30, 80}, /* having seen a guard */
    [CARD] = {"Card", 4, 20},    /* a card in hand, while it may still be needed */
    [MUMMY] = {"Mummy", 1, 4},   /* a step nearer to a mummy hand, while a guard is unseen */
};

static int count(unsigned set) { return set ? (int)(set & 1) + count(set >> 1) : 0; }

/* Returns the steps to the nearest mummy hand, or -1 if the board has none. */
static int steps_to_mummy(const sphinx_board *board, int from) {
    for (int steps = 0; steps < board->gate; steps++) {
        if (from >= steps && board->mummy[from - steps]) return steps;
        if (from + steps < board->gate && board->mummy[from + steps]) return steps;
    }
    return -1;
}

/* Returns how good it is for seat `me` to end the turn like this. Higher is better. */
static double score(const sphinx_board *board, const sphinx_state *end, int me) {
    int square = end->at[me], unseen = 3 - count(end->looked[me] & 7),
        to_mummy = steps_to_mummy(board, square);
    unsigned guards = 0; /* their known colours, as a set */
    for (int slot = 0; slot < SPHINX_GUARDS; slot++)
        if (end->sphinxes[slot] != SPHINX_UNKNOWN) guards |= 1u << end->sphinxes[slot];
    if (square == board->gate) {
        /* On a board without mummy hands, only a guess can show the guards. */
        bool is_ready = !unseen || to_mummy < 0;
        return is_ready && !(guards & ~end->hands[me]) ? WIN : -WIN;
    }

    /* A card is lost at the next square of its colour, so it is safe only behind the last one. */
    unsigned safe = end->hands[me] & ~board->cards_ahead[square];
    int first_stop = square;
    for (int card = board->gate; card > 0; card--)
        if (board->card[card] & guards & ~safe & ~board->cards_ahead[card]) first_stop = card;
    double value = -abs(first_stop - square) - (board->gate - first_stop);

    if (count(guards) < 3) value += options[CARD].value * count(safe);
    if (unseen && to_mummy >= 0) value -= options[GUARD].value * unseen + options[MUMMY].value * to_mummy;
    return value;
}

/* Returns the legal guess that matches the most guards. */
static sphinx_action best_guess(const sphinx_board *board, const sphinx_state *state) {
    sphinx_action legal[SPHINX_MAX_LEGAL], best = SPHINX_NONE;
    int most = -1;
    for (int i = 0, guesses = sphinx_legal(board, state, legal); i < guesses; i++) {
        int laid = legal[i] - SPHINX_GUESS;
        int matches = (laid / 36 == state->sphinxes[0]) + (laid / 6 % 6 == state->sphinxes[1]) +
                      (laid % 6 == state->sphinxes[2]);
        if (matches > most) most = matches, best = legal[i];
    }
    return best;
}

/* Returns the first action on the way to the best end of the turn. */
static sphinx_action choose(const sphinx_board *board, const sphinx_state *state, sphinx_turn *turn) {
    if (state->phase == SPHINX_PHASE_GUESS) return best_guess(board, state);
    /* Trying one look in place of six keeps the search quick: the first slot that is unseen. */
    int me = state->seat, best = 0;
    unsigned peeks = ~state->looked[me] & (state->looked[me] + 1);
    int ends = sphinx_turn_search(turn, board, state, peeks, SPHINX_ALL_SWAPS, false, MAX_POSITIONS);
    sphinx_action path[SPHINX_MAX_PATH];
    if (ends == SPHINX_NONE) {
        fputs("the turn is too large to search\n", stderr);
        sphinx_legal(board, state, path);
        return path[0];
    }
    double best_score = score(board, sphinx_turn_end(turn, 0), me);
    for (int end = 1; end < ends; end++) {
        double value = score(board, sphinx_turn_end(turn, end), me);
        if (value > best_score) best_score = value, best = end;
    }
    sphinx_turn_path(turn, best, path);
    return path[0];
}

int main(void) {
    static sphinx_game game;
    static char line[MAX_LINE];
    sphinx_turn *turn = sphinx_turn_new();
    while (turn && fgets(line, sizeof line, stdin)) {
        char command[16] = "", name[16], word[SPHINX_ACTION_TEXT];
        double value;
        sscanf(line, "%15s", command);
        if (sphinx_game_read(&game, line)) {
            printf("bestmove %s\n", sphinx_action_text(choose(&game.board, &game.state, turn), word));
        } else if (!strcmp(command, "sphinx")) {
            for (int i = 0; i < OPTION_COUNT; i++)
                printf("option name %s type float default %g min 0 max %g\n", options[i].name,
                       options[i].value, options[i].max);
            puts("sphinxok");
        } else if (sscanf(line, "setoption name %15s value %lf", name, &value) == 2) {
            for (int i = 0; i < OPTION_COUNT; i++)
                if (!strcmp(name, options[i].name)) options[i].value = value;
        } else if (!strcmp(command, "isready")) {
            puts("readyok");
        } else if (!strcmp(command, "quit")) {
            break;
        }
        fflush(stdout);
    }
    sphinx_turn_free(turn);
    return 0;
}
