/* Turns a chance to win into expected points, when the game may end in a draw at the round limit.
 *
 * The network knows no limit. So the seats' chances to finish within each number of turns are raced against
 * each other, once up to the limit and once without it. The first race gives the chance of a draw and the
 * seat's share of the other games. The second shows what the network sees that a mere race does not.
 */
#include <math.h>

#include "exponential.h"
#include "search.h"

/* No game is likely to last this many times a lone player's. */
static const float LONGEST_GAME = 3;
/* Rough figures for games between masters: the share of a lone player's chance to finish in two or three
 * turns that opponents leave, and the deviation of the turns needed, over the root of their mean. */
static const float UNHINDERED_SHARE = 0.85f, TURNS_DEVIATION = 0.65f;
static const float LOGISTIC_PER_DEVIATION = 1.7f; /* makes a logistic curve close to a normal one */

static int longest_game(const master_search *search) {
    return (int)(LONGEST_GAME * master_solution_turns(search->model->solution));
}

bool search_nears_round_limit(const master_search *search) {
    return search->opponent_count && search->root.rounds - search->root.round < longest_game(search);
}

static float chance_within(const master_prospects *prospects, int turns) {
    float chance = prospects->of[MASTER_IN_ONE] / MASTER_CERTAIN;
    if (turns == 1) return chance;
    int channel = turns == 2 ? MASTER_IN_TWO : MASTER_IN_THREE;
    chance = larger(chance, UNHINDERED_SHARE * prospects->of[channel] / MASTER_CERTAIN);
    if (turns <= 3) return chance;
    float mean = prospects->of[MASTER_HINDERED];
    float deviations = ((float)turns + 0.5f - mean) / (TURNS_DEVIATION * sqrtf(mean));
    return larger(chance, 1 / (1 + portable_exp(-LOGISTIC_PER_DEVIATION * deviations)));
}

typedef struct {
    float won, undecided;
} race_result;

/* Races the seats for this many more rounds. The seat itself comes last in `prospects`. */
static race_result race(const master_search *search, const master_prospects *prospects, int rounds) {
    int own = search->opponent_count;
    float unfinished[SPHINX_MAX_SEATS] = {1, 1, 1, 1};
    race_result result = {0, 1};
    for (int turn = 1; turn <= rounds + 1 && result.undecided > 0; turn++) {
        for (int i = 0; i <= own && result.undecided > 0; i++) {
            bool is_still_to_play = i < own && search->opponents[i] > search->root.seat;
            if (turn > rounds + is_still_to_play) break;
            float left = 1 - chance_within(&prospects[i], turn);
            float finishing = result.undecided * (1 - left / unfinished[i]);
            if (i == own) result.won += finishing;
            result.undecided -= finishing;
            unfinished[i] = left;
        }
    }
    return result;
}

float search_points_before_limit(const master_search *search, const master_prospects *prospects,
                                 float chance) {
    const float small = 0.01f; /* keeps the odds within bounds */
    race_result limited = race(search, prospects, search->root.rounds - search->root.round);
    float decided = 1 - limited.undecided, points = limited.undecided / (float)(search->opponent_count + 1);
    if (limited.won <= 0) return points;
    race_result open = race(search, prospects, longest_game(search));
    float by_race = open.won + open.undecided / (float)(search->opponent_count + 1);
    float insight = (chance + small) / (1 - chance + small) * (1 - by_race + small) / (by_race + small);
    float won = limited.won * portable_exp(decided * portable_log(insight));
    return points + decided * won / (won + larger(decided - limited.won, 0));
}
