#include "luck_value.h"

#include <stdlib.h>

/* clang-format off */
/* The network reads master's basic features with the true colours, and these further ones. */
#define INFORMED_FEATURES(ONE) \
    ONE(its_informed_turns) ONE(its_informed_in_one) ONE(its_informed_in_two) ONE(its_gamble_in_one) \
    ONE(its_informed_steal_in_one) ONE(its_informed_steal_in_two) \
    ONE(own_guard_cards) ONE(its_guard_cards) ONE(exposed_guard_cards) ONE(wanted_guard_cards) \
    ONE(log_odds_of_race) ONE(its_place_in_order) ONE(its_lead_on_others)

/* It reads these of master's features with the mover's belief. */
#define BELIEVED_FEATURES(ONE) \
    ONE(informed_turns) ONE(informed_in_one) ONE(informed_in_two) ONE(belief_adds_turns) ONE(likeliest_set) \
    ONE(hunch) ONE(hunch_turns) ONE(log_it_misses) ONE(log_odds_of_race) ONE(exposed_guard_cards)

/* It reads these of the mover, and again of the opponent. */
#define SEAT_FEATURES(ONE, MANY) \
    ONE(careless) ONE(racer) ONE(careless_master) \
    ONE(believes_true_cards) ONE(right_with_true_cards) ONE(best_guess) ONE(best_guess_truly) \
    ONE(belief_adds_turns) ONE(belief_adds_in_two) \
    ONE(gamble_in_two) ONE(right_gamble_in_two) ONE(wrong_gamble_in_two) \
    ONE(sure_win) ONE(unsure_win) ONE(unsure_win_by_swap) ONE(true_cards) ONE(true_cards_after_look) \
    MANY(right_gamble, NERVES) MANY(wrong_gamble, NERVES) ONE(log_misses)
/* clang-format on */

/* The least chances on which a careful, a usual and a desperate seat gamble. */
enum { CAREFUL, USUAL, DESPERATE, NERVES };
static const float LEAST_GAMBLE[NERVES] = {0.65f, 0.4f, 0.2f};

typedef struct {
    SEAT_FEATURES(FEATURE_FIELD, FEATURE_ARRAY)
} seat_features;

typedef struct {
    float basic[MASTER_BASIC_FEATURES];
    float informed_log_odds, believed_log_odds; /* by master's network */
    struct {
        INFORMED_FEATURES(FEATURE_FIELD)
    } informed;
    struct {
        BELIEVED_FEATURES(FEATURE_FIELD)
    } believed;
    seat_features own, its;
} luck_features;

_Static_assert(sizeof(luck_features) == MASTER_FEATURES * sizeof(float),
               "the features fill a network's input");

const char *luck_layout(void) {
#define NAME(name) #name " "
#define NAMES(name, count) #name " "
    return BASIC_FEATURES(NAME, NAMES) "informed_log_odds believed_log_odds " INFORMED_FEATURES(NAME)
        BELIEVED_FEATURES(NAME) SEAT_FEATURES(NAME, NAMES);
}

/* The rolls with which a seat can bring the same hands to the gate in its next turn. */
typedef struct {
    hand_set any_way, past_mummy;
    int roll; /* one of them */
    float chance;
} finish;

/* Further finishes of one seat are left out. */
enum { MOST_FINISHES = 24, CACHED_ENDS = 256 };

/* The finishes of one seat after one end. */
typedef struct {
    int end, count;
    finish items[MOST_FINISHES];
} finish_list;

struct luck_leaves {
    const luck_position *position;
    master_search *believed;
    master_search informed;                /* the same search, with the colours that are truly possible */
    int informed_sighting[MOST_SIGHTINGS]; /* by believed sighting, or SPHINX_NONE if it cannot occur */
    bool has_guesses[MOST_OUTLOOKS];
    luck_guesses guesses[MOST_OUTLOOKS][SPHINX_MAX_SEATS];
    bool has_orders[MOST_SWAPS];
    luck_orders orders[MOST_SWAPS][SPHINX_MAX_SEATS]; /* as the opponents believe, by the swap's offset + 1 */
    finish_list finish_lists[CACHED_ENDS][SPHINX_MAX_SEATS];
    endgame_finishes by_roll; /* working memory */
};

luck_leaves *luck_leaves_new(void) { return calloc(1, sizeof(luck_leaves)); }

void luck_leaves_free(luck_leaves *leaves) {
    if (!leaves) return;
    free(leaves->informed.memory.items);
    free(leaves);
}

bool luck_leaves_start(luck_leaves *leaves, const luck_position *position, master_search *search) {
    leaves->position = position;
    leaves->believed = search;
    /* The fields before the outlooks describe the turn's graph, which the two searches share. */
    memcpy(&leaves->informed, search, offsetof(master_search, outlooks));
    if (!search_believe(&leaves->informed, &position->possible, MASTER_ALL_SIX, 0)) return false;
    for (int end = 0; end < CACHED_ENDS && end < search->end_count; end++)
        for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) leaves->finish_lists[end][seat].end = SPHINX_NONE;
    memset(leaves->has_guesses, 0, sizeof leaves->has_guesses);
    memset(leaves->has_orders, 0, sizeof leaves->has_orders);
    /* Both list their sightings in the same order, and a belief allows for all that is possible. */
    const master_outlooks *informed = &leaves->informed.outlooks;
    for (int sighting = 0, next = 0; sighting < search->outlooks.sighting_count; sighting++) {
        const master_sighting *one = &search->outlooks.sightings[sighting],
                              *other = &informed->sightings[next];
        bool is_same =
            next < informed->sighting_count && one->slot == other->slot && one->colour == other->colour;
        leaves->informed_sighting[sighting] = is_same ? next++ : SPHINX_NONE;
    }
    return true;
}

float luck_sighting_chance(const luck_leaves *leaves, int sighting) {
    int informed = leaves->informed_sighting[sighting];
    return informed == SPHINX_NONE ? 0 : leaves->informed.outlooks.sightings[informed].chance;
}

static int wrong_guess_of(const master_search *search) { return search->outlooks.count - 1; }

static int informed_outlook(const luck_leaves *leaves, int outlook) {
    if (outlook == wrong_guess_of(leaves->believed)) return wrong_guess_of(&leaves->informed);
    const master_outlooks *outlooks = &leaves->believed->outlooks;
    int sighting = outlooks->items[outlook].sighting,
        swap = outlook - outlooks->sightings[sighting].first_outlook;
    return leaves->informed.outlooks.sightings[leaves->informed_sighting[sighting]].first_outlook + swap;
}

/* Returns the guesses under an outlook, by seat. */
static const luck_guesses *guesses_of(luck_leaves *leaves, int outlook) {
    luck_guesses *guesses = leaves->guesses[outlook];
    if (leaves->has_guesses[outlook]) return guesses;
    leaves->has_guesses[outlook] = true;
    const master_search *search = leaves->believed;
    const master_knowledge *tables = search->outlooks.tables;
    const luck_orders truly =
        luck_orders_of_outlook(&leaves->informed.outlooks, informed_outlook(leaves, outlook));
    const luck_orders own =
        outlook == wrong_guess_of(search) ? truly : luck_orders_of_outlook(&search->outlooks, outlook);
    luck_list_guesses(&guesses[search->root.seat], tables, &own, &truly);
    int swap = search->outlooks.items[outlook].swap;
    for (int i = 0; i < search->opponent_count; i++) {
        int seat = search->opponents[i];
        luck_orders *its = &leaves->orders[swap + 1][seat];
        if (!leaves->has_orders[swap + 1])
            *its = luck_orders_of_belief(tables, &leaves->position->beliefs[seat], swap);
        luck_list_guesses(&guesses[seat], tables, its, &truly);
    }
    leaves->has_orders[swap + 1] = true;
    return guesses;
}

/* Returns the state after an end, where one at the gate stands for a wrong guess. */
static sphinx_state state_after(const master_search *search, int end) {
    sphinx_state state = *search_end(search, end);
    if (search_at_gate(search, end)) state.at[state.seat] = state.hands[state.seat] = 0;
    return state;
}

/* Works out a seat's next turn exactly, and merges the rolls that are as good as each other. */
static const finish_list *finishes_of(luck_leaves *leaves, int end, int seat) {
    finish_list *list = &leaves->finish_lists[end % CACHED_ENDS][seat];
    if (list->end == end) return list;
    list->end = end;
    list->count = 0;
    const master_solution *solution = leaves->position->model->solution;
    const sphinx_state state = state_after(leaves->believed, end);
    endgame_find(&leaves->by_roll, solution, &state, seat);
    for (int roll = 0; leaves->by_roll.any && roll < solution->roll_count; roll++) {
        finish found = {leaves->by_roll.by_roll[roll].any_way, leaves->by_roll.by_roll[roll].past_mummy, roll,
                        0};
        if (!found.any_way) continue;
        finish *same = list->items;
        while (same < list->items + list->count &&
               (same->any_way != found.any_way || same->past_mummy != found.past_mummy ||
                solution->rolls[same->roll].must_swap != solution->rolls[roll].must_swap))
            same++;
        if (same == list->items + MOST_FINISHES) continue;
        if (same == list->items + list->count) list->items[list->count++] = found;
        same->chance += (float)solution->rolls[roll].ways / (float)(36 * solution->board.face_count);
    }
    return list;
}

/* A seat's next turn: the wins that it is sure of, and how its gambles would end. */
static void describe_next_turn(luck_leaves *leaves, const finish_list *list, const luck_guesses *guesses,
                               int knowledge, seat_features *out) {
    const float small = 0.05f; /* keeps the logarithm within bounds */
    const master_solution *solution = leaves->position->model->solution;
    for (const finish *way = list->items; way < list->items + list->count; way++) {
        leaves->by_roll.any = true;
        leaves->by_roll.by_roll[way->roll].any_way = way->any_way;
        leaves->by_roll.by_roll[way->roll].past_mummy = way->past_mummy;
        float by_looks = endgame_chance_with_roll(&leaves->by_roll, solution, way->roll, knowledge);
        if (by_looks > 0.999f) {
            out->sure_win += way->chance;
            continue;
        }
        luck_guess guess = luck_guess_with(guesses, &solution->knowledge, way->any_way);
        out->unsure_win += way->chance * by_looks;
        out->unsure_win_by_swap +=
            way->chance * larger(by_looks - guess.believed, 0) * solution->rolls[way->roll].must_swap;
        out->true_cards += way->chance * guess.has_cards;
        if (way->past_mummy)
            out->true_cards_after_look +=
                way->chance * by_looks *
                luck_guess_with(guesses, &solution->knowledge, way->past_mummy).has_cards;
        for (int nerve = 0; nerve < NERVES; nerve++) {
            if (guess.believed < LEAST_GAMBLE[nerve]) continue;
            out->right_gamble[nerve] += way->chance * guess.truly;
            out->wrong_gamble[nerve] += way->chance * (1 - guess.truly);
        }
    }
    out->log_misses = portable_log(1 + small - out->sure_win - out->right_gamble[USUAL]);
}

/* How far a seat's belief is from the truth, and where it leads the seat within two turns. */
static void describe_belief(const master_solution *solution, const luck_guesses *guesses, int square,
                            unsigned hand, seat_features *out) {
    for (const luck_card_set *set = guesses->sets; set < guesses->sets + guesses->count; set++) {
        four_floats if_known =
            master_look_up_four(solution, square, hand, solution->knowledge.knows_all[set->set]);
        float in_two = if_known[MASTER_IN_TWO] / MASTER_CERTAIN, right = luck_chance_right(set);
        out->believes_true_cards += set->believed * set->truly;
        out->right_with_true_cards += right;
        out->belief_adds_turns += (set->believed - set->truly) * if_known[MASTER_TURNS];
        out->belief_adds_in_two += (set->believed - set->truly) * in_two;
        float gamble = set->likeliest_believed * in_two;
        out->gamble_in_two = larger(out->gamble_in_two, gamble);
        out->right_gamble_in_two += gamble * right;
        out->wrong_gamble_in_two = larger(out->wrong_gamble_in_two, gamble * (1 - right));
    }
    luck_guess best = luck_guess_with(guesses, &solution->knowledge, ~(hand_set)0);
    out->best_guess = best.believed;
    out->best_guess_truly = best.truly;
}

static seat_features describe_seat(luck_leaves *leaves, int end, int outlook, int seat) {
    const float *styles = leaves->position->styles[seat];
    seat_features out = {.careless = styles[STYLE_BLIND] + styles[STYLE_CARELESS_RACER],
                         .racer = styles[STYLE_RACER],
                         .careless_master = styles[STYLE_CARELESS_MASTER]};
    const sphinx_state state = state_after(leaves->believed, end);
    const luck_guesses *guesses = &guesses_of(leaves, outlook)[seat];
    master_outlooks *informed = &leaves->informed.outlooks;
    int known = informed_outlook(leaves, outlook);
    int knowledge = seat == state.seat ? informed->items[known].knowledge
                                       : outlook_opponent(informed, known, seat)->knowledges[0];
    describe_belief(leaves->position->model->solution, guesses, state.at[seat], state.hands[seat], &out);
    describe_next_turn(leaves, finishes_of(leaves, end, seat), guesses, knowledge, &out);
    return out;
}

/* Returns what the mover's belief adds to the log-odds against each opponent that the true colours give. */
static float log_odds_of_belief(const master_search *search, int end, int outlook, const float *informed) {
    const float least = 0.002f;
    /* There the search's values include draws. */
    if (search_nears_round_limit(search)) return 0;
    float chance = smaller(larger(search_row(search, BY_NETWORK, end)[outlook], least), 1 - least),
          against = 0;
    for (int i = 0; i < search->opponent_count; i++) against += portable_exp(-informed[i]);
    return portable_log(against * chance / (1 - chance));
}

void luck_leaf_inputs(luck_leaves *leaves, int end, int outlook, master_input *inputs) {
    const float most_log_odds = 6;
    master_search *search = leaves->believed;
    float log_odds[SPHINX_MAX_SEATS - 1];
    for (int i = 0; i < search->opponent_count; i++)
        search_describe(&leaves->informed, end, informed_outlook(leaves, outlook), i, MASTER_FEATURES,
                        &inputs[i]);
    search_log_odds(search->model->network, inputs, search->opponent_count, log_odds);
    for (int i = 0; i < search->opponent_count; i++)
        log_odds[i] = smaller(larger(log_odds[i], -most_log_odds), most_log_odds);
    float by_belief = log_odds_of_belief(search, end, outlook, log_odds);
    luck_features out = {.own = describe_seat(leaves, end, outlook, search->root.seat)};
    for (int i = 0; i < search->opponent_count; i++) {
        master_input believed;
        search_describe(search, end, outlook, i, MASTER_FEATURES, &believed);
        memcpy(out.basic, inputs[i].features, sizeof out.basic);
        out.informed_log_odds = log_odds[i];
        out.believed_log_odds = log_odds[i] + by_belief;
#define COPY_INFORMED(name) out.informed.name = features_of(&inputs[i])->name;
#define COPY_BELIEVED(name) out.believed.name = features_of(&believed)->name;
        INFORMED_FEATURES(COPY_INFORMED)
        BELIEVED_FEATURES(COPY_BELIEVED)
        out.its = describe_seat(leaves, end, outlook, search->opponents[i]);
        memcpy(inputs[i].features, &out, sizeof out);
    }
}

/* Returns the mover's expected points near the round limit, from its chance in a game without one. */
static float points_before_limit(const master_search *search, master_input *inputs, float chance) {
    master_prospects prospects[SPHINX_MAX_SEATS];
    for (int i = 0; i < search->opponent_count; i++)
        memcpy(&prospects[i], features_of(&inputs[i])->its_prospects, sizeof *prospects);
    memcpy(&prospects[search->opponent_count], features_of(inputs)->own_prospects, sizeof *prospects);
    return search_points_before_limit(search, prospects, chance);
}

static void chances_after_turn(luck_leaves *leaves, int end, int outlook, float *chances) {
    const master_search *search = leaves->believed;
    master_input inputs[SPHINX_MAX_SEATS - 1];
    float odds[SPHINX_MAX_SEATS - 1], against = 0;
    luck_leaf_inputs(leaves, end, outlook, inputs);
    master_network_run(leaves->position->model->network, inputs, search->opponent_count, odds);
    /* The odds of losing to each opponent add up. */
    for (int i = 0; i < search->opponent_count; i++) against += odds[i] = portable_exp(-odds[i]);
    float own = 1 / (1 + against);
    if (search_nears_round_limit(search)) own = points_before_limit(search, inputs, own);
    memset(chances, 0, SPHINX_MAX_SEATS * sizeof *chances);
    chances[search->root.seat] = own;
    for (int i = 0; i < search->opponent_count; i++)
        chances[search->opponents[i]] = (1 - own) * (odds[i] / against);
}

void luck_leaf_chances(luck_leaves *leaves, int end, int outlook, float *chances) {
    const master_search *search = leaves->believed;
    if (!search_at_gate(search, end)) {
        chances_after_turn(leaves, end, outlook, chances);
        return;
    }
    int mover = search->root.seat;
    hand_set hands = luck_parts_of(search_end(search, end)->hands[mover]);
    float right = luck_guess_with(&guesses_of(leaves, outlook)[mover], search->outlooks.tables, hands).truly;
    memset(chances, 0, SPHINX_MAX_SEATS * sizeof *chances);
    if (right < 1) chances_after_turn(leaves, end, wrong_guess_of(search), chances);
    for (int seat = 0; seat < SPHINX_MAX_SEATS; seat++) chances[seat] *= 1 - right;
    chances[mover] += right;
}
