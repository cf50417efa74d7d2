#include "luck_belief.h"

#include "steps.h"

float luck_tunable[16] SPHINX_API = {1.0f, 0.5f, 0.15f, 0.06f, 2.0f, 1.5f, 0.0f, 0.1f};
/* By how much each further turn that an opponent would need makes an arrangement less likely. */
#define INFERENCE_PER_TURN luck_tunable[0]
/* The extra weight of the true colours. Good players infer more than this model does. */
#define HUNCH luck_tunable[1]

/* The ways in which colours can lie under the slots that only opponents have seen. */
typedef struct {
    const luck_model *model;
    const sphinx_state *state;
    uint8_t colours[SPHINX_ARRANGEMENTS][SPHINX_SLOTS];
    float weights[SPHINX_ARRANGEMENTS];
    float total;
    int count;
} candidates;

/* Returns the turns that the opponents need in all, if they have seen these colours. */
static float opponents_turns(const luck_model *model, const sphinx_state *state, const uint8_t *colours) {
    float turns = 0;
    for (int seat = 0; seat < state->players; seat++) {
        if (seat == state->seat || state->at[seat] == SPHINX_NONE) continue;
        int knowledge = luck_knowledge(model, colours, state->looked[seat]);
        turns -= luck_outlook_of(model, state->at[seat], state->hands[seat], knowledge)[LUCK_TURNS];
    }
    return turns;
}

/* Lists every way to put `unused` colours under the `open` slots, with the opponents' turns as weight. */
static void list_candidates(candidates *list, uint8_t *colours, unsigned open, unsigned unused) {
    if (!open) {
        memcpy(list->colours[list->count], colours, SPHINX_SLOTS);
        list->weights[list->count++] = opponents_turns(list->model, list->state, colours);
        return;
    }
    for (unsigned rest = unused; rest; rest &= rest - 1) {
        int colour = set_first(rest);
        colours[set_first(open)] = (uint8_t)colour;
        list_candidates(list, colours, open & (open - 1), unused ^ 1u << colour);
    }
}

static void weigh_candidates(candidates *list) {
    float fewest = list->weights[0];
    for (int i = 1; i < list->count; i++) fewest = list->weights[i] < fewest ? list->weights[i] : fewest;
    list->total = 0;
    for (int i = 0; i < list->count; i++) {
        float hunch = 0;
        for (int slot = 0; slot < SPHINX_SLOTS; slot++)
            hunch += list->colours[i][slot] == list->state->sphinxes[slot] ? 0 : -HUNCH;
        list->weights[i] = luck_exp(hunch + INFERENCE_PER_TURN * (fewest - list->weights[i]));
        list->total += list->weights[i];
    }
}

/* Returns the colours that lie under none of the slots. */
static unsigned unused_colours(const uint8_t *colours) {
    unsigned unused = SPHINX_HANDS - 1;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) unused &= ~(1u << colours[slot]);
    return unused;
}

static void add_chances(luck_belief *belief, const uint8_t *colours, float weight) {
    unsigned unused = unused_colours(colours);
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        unsigned possible = colours[slot] == SPHINX_UNKNOWN ? unused : 1u << colours[slot];
        float share = weight / (float)set_size(possible);
        for (; possible; possible &= possible - 1) belief->chance[slot][set_first(possible)] += share;
    }
}

/* Adds a world. The slots that nobody has seen get the remaining colours, in an order that varies. */
static void add_world(luck_belief *belief, const uint8_t *colours, float weight) {
    uint8_t *world = belief->worlds[belief->world_count];
    unsigned unused = unused_colours(colours);
    int next = belief->world_count;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        world[slot] = colours[slot];
        if (colours[slot] != SPHINX_UNKNOWN) continue;
        do next = (next + 1) % SPHINX_COLOURS;
        while (!(unused >> next & 1));
        world[slot] = (uint8_t)next;
    }
    belief->weights[belief->world_count++] = weight;
}

void luck_believe(const luck_model *model, const sphinx_state *state, luck_belief *belief) {
    sphinx_state own = *state;
    sphinx_state_hide(&own, state->seat);
    candidates list;
    list.model = model;
    list.state = state;
    list.count = 0;
    unsigned open = luck_revealed(state) & ~(unsigned)state->looked[state->seat];
    list_candidates(&list, own.sphinxes, open, unused_colours(own.sphinxes));
    weigh_candidates(&list);

    memset(belief, 0, sizeof *belief);
    /* If there are too many, the worlds are taken at even steps through the running sum of weights. */
    float sum = 0;
    int taken = 0;
    for (int i = 0; i < list.count; i++) {
        float weight = list.weights[i] / list.total;
        add_chances(belief, list.colours[i], weight);
        sum += weight;
        int hits = 0;
        for (; taken < LUCK_WORLDS && (float)taken + 0.5f < sum * LUCK_WORLDS; taken++) hits++;
        if (list.count <= LUCK_WORLDS) add_world(belief, list.colours[i], weight);
        else if (hits) add_world(belief, list.colours[i], (float)hits / LUCK_WORLDS);
    }
}
