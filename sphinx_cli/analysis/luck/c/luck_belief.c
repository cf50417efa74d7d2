#include "luck_belief.h"

/* Added to each chance, so that no sum of them is zero. */
static const float LEAST_CHANCE = 1e-4f;

luck_opinion luck_opinion_of(const master_knowledge *tables, const master_belief *inferred) {
    luck_opinion opinion = {0};
    for (int i = 0; i < inferred->count; i++)
        for (int slot = 0; slot < SPHINX_SLOTS; slot++)
            opinion.chance[slot][tables->colours[inferred->arrangements[i]][slot]] += inferred->chances[i];
    return opinion;
}

void luck_styles_of(const master_evidence *evidence, const master_belief *possible, float *styles) {
    _Static_assert(STYLES == 16, "the numbers below are rows of the table STYLE in master's inference.c");
    float odds[STYLES] = {0}, total = 0;
    for (int i = 0; i < possible->count; i++)
        for (int style = 0; style < STYLES; style++)
            odds[style] += evidence->odds[possible->arrangements[i]][style];
    for (int style = 0; style < STYLES; style++) total += odds[style];
    styles[LUCK_BLIND] = odds[0] / total;
    styles[LUCK_RACER] = odds[1] / total;
    styles[LUCK_CARELESS_RACER] = (odds[2] + odds[3]) / total;
    styles[LUCK_CARELESS_MASTER] = (odds[6] + odds[14]) / total;
}

luck_opinion luck_opinion_after_swap(luck_opinion opinion, int swap) {
    luck_opinion after = opinion;
    memcpy(after.chance[swap_guard(swap)], opinion.chance[swap_edge(swap)], sizeof *opinion.chance);
    memcpy(after.chance[swap_edge(swap)], opinion.chance[swap_guard(swap)], sizeof *opinion.chance);
    return after;
}

/* Adds a world, or adds its weight to one in which every seat has seen the same. */
static void add_world(luck_belief *belief, unsigned revealed, const uint8_t *colours) {
    int world = 0;
    for (; world < belief->world_count; world++) {
        unsigned differ = 0;
        for (int slot = 0; slot < SPHINX_SLOTS; slot++)
            differ |= (unsigned)(belief->worlds[world][slot] != colours[slot]) << slot;
        if (!(differ & revealed)) break;
    }
    if (world == belief->world_count) memcpy(belief->worlds[belief->world_count++], colours, SPHINX_SLOTS);
    belief->weights[world] += 1.0f / LUCK_WORLDS;
}

void luck_believe(const master_knowledge *tables, const sphinx_state *state, const master_belief *inferred,
                  luck_belief *belief) {
    *belief = (luck_belief){.opinion = luck_opinion_of(tables, inferred)};
    /* The worlds are taken at even steps through the running sum of the chances. */
    float sum = 0;
    for (int i = 0, taken = 0; i < inferred->count; i++) {
        sum += inferred->chances[i];
        for (; taken < LUCK_WORLDS && (float)taken + 0.5f < sum * LUCK_WORLDS; taken++)
            add_world(belief, luck_revealed(state), tables->colours[inferred->arrangements[i]]);
    }
}

luck_hunch luck_hunch_of(const sphinx_state *state, int seat, const luck_opinion *opinion) {
    unsigned looked = state->looked[seat], unseen_colours = MASTER_ALL_SIX;
    for (unsigned slots = looked; slots; slots &= slots - 1)
        unseen_colours &= ~(1u << state->sphinxes[set_first(slots)]);
    luck_hunch hunch = {1, 0, 0, 0};
    for (unsigned secrets = luck_revealed(state) & ~looked; secrets; secrets &= secrets - 1) {
        int slot = set_first(secrets), truth = state->sphinxes[slot];
        float total = 0, most_wrong = 0;
        for (unsigned colours = unseen_colours; colours; colours &= colours - 1) {
            float chance = opinion->chance[slot][set_first(colours)] + LEAST_CHANCE;
            total += chance;
            if (set_first(colours) != truth && chance > most_wrong) most_wrong = chance;
        }
        float right = (opinion->chance[slot][truth] + LEAST_CHANCE) / total;
        hunch[slot < SPHINX_GUARDS ? LUCK_GUARD_GAIN : LUCK_EDGE_GAIN] +=
            right - 1 / (float)set_size(unseen_colours);
        if (slot >= SPHINX_GUARDS) continue;
        hunch[LUCK_ALL_RIGHT] *= right;
        if (most_wrong / total > hunch[LUCK_MOST_WRONG]) hunch[LUCK_MOST_WRONG] = most_wrong / total;
    }
    return hunch;
}
