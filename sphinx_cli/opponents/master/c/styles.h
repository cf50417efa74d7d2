/* Models of how a player chooses.
 *
 * A *style* is a softmax policy on one of the search's tables, mixed with a chance epsilon of any choice at
 * all. It first picks a look, or an end without one, and after a look it picks an end.
 */
#ifndef MASTER_STYLES_H
#define MASTER_STYLES_H

#include "exponential.h"
#include "search.h"

enum { STYLES = 16, BLIND = SPHINX_NONE };

/* With two seats, this style hides and bluffs, as master does. Its turns are taken to say nothing of the
 * colours, so no inference becomes certain. */
enum { SECRETIVE_STYLE = 14 };

typedef struct {
    int inference;     /* its own, up to MASTER_INFER_FROM_NETWORKS */
    int table;         /* by which it chooses, or BLIND */
    float temperature; /* in turns, or in the chance to win of an even game */
    float epsilon;
    float prior; /* its odds before any turn is seen */
} master_style;

/* Ordered by their inference, and then by their table. */
extern const master_style STYLE[STYLES];

/* Returns the inference that the opponents of a player with this inference may have. */
static inline int inference_of_opponents(int inference) {
    return inference < MASTER_INFER_FROM_READERS ? MASTER_INFER_NOTHING : inference - 2;
}

/* Returns whether a player with this inference allows for a style. */
bool style_is_used(int style, int inference);

/* Returns all such styles, with a bit for each. */
typedef uint32_t style_set;
style_set styles_used(int inference);

/* Fills the tables by which those styles choose, after search_believe. */
void styles_search(master_search *search, const master_settings *settings);

/* Returns what a lookahead adds to the temperature of the network's styles, in the turn just searched. */
float styles_lookahead_temperature(master_search *search, const master_settings *settings);

/* A style in one turn, after search_back_up of its table. */
typedef struct {
    const master_search *search;
    int table;
    float best, temperature;
} style_policy;

style_policy style_policy_of(const master_search *search, int style, float best, float lookahead_temperature);

/* A choice that is this many temperatures behind the best is left to epsilon. */
#define STYLE_NEGLIGIBLE 9

/* Returns the odds of a choice with this value, where the best has the odds 1. */
static inline float policy_odds(const style_policy *policy, float value, float best) {
    float behind = (best - value) / policy->temperature;
    return behind < STYLE_NEGLIGIBLE ? portable_exp(-behind) : 0;
}

/* Returns the summed odds of a branch's leaves after a sighting. */
float policy_odds_of_leaves(const style_policy *policy, int branch, int sighting, float best);

/* Returns the chance of one leaf of a look, in a choice that is made blindly. */
static inline float blind_chance(const master_search *search, int look) {
    return 1 / (float)(search->end_count * search->outlooks.looks[look].swap_count);
}

#endif
