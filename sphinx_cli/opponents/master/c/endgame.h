/* The last turn of a game, worked out: a seat's chance to win in its next turn, for every roll.
 *
 * A win takes at most two moves and then `enter`, so there are few ways to the gate. Each is walked with all
 * the hands that the seat can have on it at once, as the bits of one number. The steals, the blocked squares
 * and the pawns that doors carry are those of the rules. What the seat knows comes in only afterwards: its
 * best look, its best swap, and the chance of its best guess.
 */
#ifndef MASTER_ENDGAME_H
#define MASTER_ENDGAME_H

#include "solution.h"

/* A set of hands, with a bit for each. */
typedef uint64_t hand_set;

/* The cards that each of the solution's rolls can bring to the gate. A set holds every part of its hands. */
typedef struct {
    bool any; /* unless it is set, the rest is not filled in */
    struct {
        hand_set any_way, past_mummy;
    } by_roll[MASTER_MAX_ROLLS];
} endgame_finishes;

/* Works out a seat's next turn, with all pawns and hands as in a state between two turns. */
void endgame_find(endgame_finishes *finishes, const master_solution *solution, const sphinx_state *state,
                  int seat);

/* Returns the best chance to win with one roll, for a seat with this knowledge. It is exact, but that a seat
 * which looks on its way is taken to have chosen that way with the colour in mind. */
float endgame_chance_with_roll(const endgame_finishes *finishes, const master_solution *solution, int roll,
                               int knowledge);

/* Returns whether a roll wins whatever the colours that the seat has not seen, and without a look. */
bool endgame_is_sure_win(const endgame_finishes *finishes, const master_solution *solution, int roll,
                         int knowledge);

/* Returns the mean of endgame_chance_with_roll over the rolls. */
float endgame_chance(const endgame_finishes *finishes, const master_solution *solution, int knowledge);

#endif
