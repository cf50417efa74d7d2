#include "styles.h"

#include <math.h>

/* The temperatures span the players that we have, from exact to careless. The priors are near those that best
 * foretell the guards against a mix of them, and take a careful player to be likelier to infer. */
const master_style STYLE[STYLES] = {
    {MASTER_INFER_NOTHING, BLIND, 0, 1, 0.015f},
    {MASTER_INFER_NOTHING, BY_TURNS, 0.015f, 0.003f, 0.035f},
    {MASTER_INFER_NOTHING, BY_TURNS, 0.12f, 0.03f, 0.06f},
    {MASTER_INFER_NOTHING, BY_TURNS, 0.3f, 0.03f, 0.08f},
    {MASTER_INFER_NOTHING, BY_NETWORK, 0.001f, 0.01f, 0.02f},
    {MASTER_INFER_NOTHING, BY_NETWORK, 0.004f, 0.02f, 0.06f},
    {MASTER_INFER_NOTHING, BY_NETWORK, 0.015f, 0.04f, 0.13f},
    {MASTER_INFER_NOTHING, BY_LEAD, 0.004f, 0.02f, 0.03f},
    {MASTER_INFER_NOTHING, BY_LEAD, 0.02f, 0.04f, 0.06f},
    {MASTER_INFER_FROM_RACERS, BY_NETWORK, 0.004f, 0.02f, 0.08f},
    {MASTER_INFER_FROM_RACERS, BY_NETWORK, 0.015f, 0.04f, 0.06f},
    {MASTER_INFER_FROM_RACERS, BY_LEAD, 0.015f, 0.04f, 0.04f},
    {MASTER_INFER_FROM_NETWORKS, BY_NETWORK, 0.001f, 0.02f, 0.13f},
    {MASTER_INFER_FROM_NETWORKS, BY_NETWORK, 0.004f, 0.02f, 0.13f},
    [SECRETIVE_STYLE] = {MASTER_INFER_FROM_NETWORKS, BY_NETWORK, 0.015f, 0.04f, 0.15f},
    {MASTER_INFER_FROM_NETWORKS, BY_NETWORK, 0.04f, 0.04f, 0.02f},
};

/* For the searches of the network's styles, in turns. */
static const float STYLE_MARGIN = 0.45f;
/* A player who looks ahead departs from the network's best, once the network's error is above EARLY_ERROR.
 * It gives up about this share of that error. Without this allowance, its bluffs would be believed. */
static const float LOOKAHEAD_SHARE = 0.5f, EARLY_ERROR = 0.02f;
/* Chances differ less in a decided game, so there the temperature falls to this share. */
static const float DECIDED_SHARE = 0.1f;

bool style_is_used(int style, int inference) {
    if (STYLE[style].inference > inference_of_opponents(inference)) return false;
    return STYLE[style].table <= BY_TURNS || inference >= MASTER_INFER_FROM_NETWORKS;
}

style_set styles_used(int inference) {
    style_set styles = 0;
    for (int style = 0; style < STYLES; style++)
        styles |= (style_set)style_is_used(style, inference) << style;
    return styles;
}

void styles_search(master_search *search, const master_settings *settings) {
    search_by_turns(search);
    if (settings->inference >= MASTER_INFER_FROM_NETWORKS)
        search_by_network(search, STYLE_MARGIN, settings->haste, true);
}

/* A player who looks ahead expects the same of a lone opponent who plays by its network. */
float styles_lookahead_temperature(master_search *search, const master_settings *settings) {
    if (!settings->samples || settings->inference < MASTER_INFER_FROM_NETWORKS || search->opponent_count > 1)
        return 0;
    float error = search_network_error(search);
    return error > EARLY_ERROR ? LOOKAHEAD_SHARE * error : 0;
}

style_policy style_policy_of(const master_search *search, int style, float best,
                             float lookahead_temperature) {
    style_policy policy = {search, STYLE[style].table, best, STYLE[style].temperature};
    if (policy.table != BY_TURNS) policy.temperature *= DECIDED_SHARE + (1 - DECIDED_SHARE) * openness(best);
    if (policy.table == BY_NETWORK) policy.temperature += lookahead_temperature;
    return policy;
}

float policy_odds_of_leaves(const style_policy *policy, int branch, int sighting, float best) {
    const master_search *search = policy->search;
    const master_sighting *seen = &search->outlooks.sightings[sighting];
    float total = 0, least = best - STYLE_NEGLIGIBLE * policy->temperature;
    for (int i = 0; i < search->branches[branch].count; i++) {
        int end = search->branches[branch].ends[i];
        if (search->end_best[end * search->outlooks.sighting_count + sighting] < least) continue;
        const float *values = search_row(search, policy->table, end) + seen->first_outlook;
        for (int swap = 0; swap < seen->outlook_count; swap++)
            total += policy_odds(policy, values[swap], best);
    }
    return total;
}
