#include "secrecy.h"

#include <stdlib.h>

/* An edge matters only if it is swapped, so its secret is taken to be worth this share of a guard's. */
static const float EDGE_WEIGHT = 0.3f;
/* A hypothesis with less than this share of the opponent's belief is not searched. */
static const float LEAST_SHARE = 0.015f;
/* The leaves that all the searches of one turn may have together, for each position of the limit. */
enum { SECRECY_LEAVES_PER_POSITION = 2 };

/* Something that the opponent thinks the player may know. */
typedef struct {
    int key, arrangement; /* one that fits */
    float odds, style_odds[STYLES];
    float right_odds[SPHINX_SLOTS]; /* the part of `odds` with the true colour in a slot */
} hypothesis;

/* What is the same for all the ends of a column. */
typedef struct {
    float look_weight;
    bool look_is_shared; /* the opponent has seen that slot, and so knows what the look shows */
    secrecy_cell prior[SPHINX_COLOURS]; /* before the opponent has seen the play */
} column_facts;

typedef struct {
    master_secrecy *secrecy;
    master_search *search;
    const master_settings *settings;
    unsigned secrets;  /* the slots that only the player has seen */
    unsigned its_seen; /* the slots that the opponent has */
    column_facts columns[MOST_COLUMNS];
    /* About the present hypothesis: */
    float *likelihoods; /* by cell; they are odds until the hypothesis is done */
} exposure_inquiry;

void secrecy_free(master_secrecy *secrecy) {
    free(secrecy->ends.items);
    free(secrecy->cells.items);
    free(secrecy->likelihoods.items);
}

static int cell_count(const master_secrecy *secrecy) {
    return secrecy->ends.count * secrecy->column_count * SPHINX_COLOURS;
}

void secrecy_copy(master_secrecy *to, const master_secrecy *from) {
    int cells = cell_count(from), likelihoods = cells * from->hypothesis_count;
    to->is_current = from->is_current;
    to->price = from->price;
    to->ends.count = 0;
    if (!cells || !TURN_RESERVE(to->cells, cells) || !TURN_RESERVE(to->ends, from->ends.count) ||
        !TURN_RESERVE(to->likelihoods, likelihoods))
        return;
    to->ends.count = from->ends.count;
    to->column_count = from->column_count;
    to->hypothesis_count = from->hypothesis_count;
    memcpy(to->columns, from->columns, sizeof to->columns);
    memcpy(to->keys, from->keys, sizeof to->keys);
    memcpy(to->ends.items, from->ends.items, (size_t)to->ends.count * sizeof *to->ends.items);
    memcpy(to->cells.items, from->cells.items, (size_t)cells * sizeof *to->cells.items);
    memcpy(to->likelihoods.items, from->likelihoods.items,
           (size_t)likelihoods * sizeof *to->likelihoods.items);
}

static float weight_of_slot(int slot, int swap) {
    return slot_across_swap(slot, swap) < SPHINX_GUARDS ? 1 : EDGE_WEIGHT;
}

/* Without a swap, only the sets of colours under the guards and under the edges matter to the player. */
static int key_of(const master_knowledge *tables, const sphinx_state *start, int arrangement) {
    unsigned looked = with_deduction(start->looked[start->seat]);
    if (!start->must_swap) return tables->of_looks[looked][arrangement];
    int key = 0;
    for (; looked; looked &= looked - 1)
        key = key * SPHINX_COLOURS + tables->colours[arrangement][set_first(looked)];
    return key;
}

static int by_falling_odds(const void *one, const void *other) {
    const hypothesis *first = one, *second = other;
    return first->odds != second->odds ? (first->odds < second->odds ? 1 : -1) : first->key - second->key;
}

/* Writes the truth first, and then the other hypotheses by falling odds. Returns how many there are. */
static int list_hypotheses(const master_knowledge *tables, const sphinx_state *start,
                           const master_evidence *given_away, hypothesis *list) {
    master_belief belief;
    unsigned looked = start->looked[start->seat];
    belief_from_looks(&belief, tables, start->sphinxes, looked, NULL);
    const uint8_t *truth = tables->colours[belief.arrangements[0]];
    list[0] = (hypothesis){.key = key_of(tables, start, belief.arrangements[0]),
                           .arrangement = belief.arrangements[0]};
    int count = 1;
    belief_from_looks(&belief, tables, start->sphinxes, looked & start->looked[1 - start->seat], NULL);
    for (int i = 0; i < belief.count; i++) {
        int arrangement = belief.arrangements[i], key = key_of(tables, start, arrangement),
            number = count - 1;
        while (number >= 0 && list[number].key != key) number--;
        if (number < 0) list[number = count++] = (hypothesis){.key = key, .arrangement = arrangement};
        float odds = 0;
        for (int style = 0; style < STYLES; style++) {
            list[number].style_odds[style] += given_away->odds[arrangement][style];
            odds += given_away->odds[arrangement][style];
        }
        list[number].odds += odds;
        for (int slot = 0; slot < SPHINX_SLOTS; slot++)
            if (tables->colours[arrangement][slot] == truth[slot]) list[number].right_odds[slot] += odds;
    }
    qsort(list + 1, (size_t)count - 1, sizeof *list, by_falling_odds);
    return count;
}

/* `right` is the weight of the older secrets that are as they truly are. */
static void add_odds(secrecy_cell *cell, float odds, float right) {
    cell->odds += odds;
    cell->right_odds += odds * right;
}

static int place_of(const master_secrecy *secrecy, int end, int column) {
    return (end * secrecy->column_count + column) * SPHINX_COLOURS;
}

static int colour_of(const master_sighting *seen) { return seen->colour == SPHINX_NONE ? 0 : seen->colour; }

/* Shares out `odds` among the leaves of a branch after a sighting. */
static void add_leaves(const exposure_inquiry *inquiry, const style_policy *policy, int branch, int sighting,
                       int first_column, float odds) {
    const master_search *search = inquiry->search;
    const master_sighting *seen = &search->outlooks.sightings[sighting];
    float best = search->branch_best[branch * search->outlooks.sighting_count + sighting];
    odds *= seen->chance / policy_odds_of_leaves(policy, branch, sighting, best);
    for (int i = 0; i < search->branches[branch].count; i++) {
        int end = search->branches[branch].ends[i];
        const float *values = search_row(search, policy->table, end) + seen->first_outlook;
        for (int swap = 0, column = first_column; swap < seen->outlook_count; swap++, column++)
            if (values[swap] > best - STYLE_NEGLIGIBLE * policy->temperature)
                inquiry->likelihoods[place_of(inquiry->secrecy, end, column) + colour_of(seen)] +=
                    odds * policy_odds(policy, values[swap], best);
    }
}

/* Adds how a style plays. As in the inference, the slot of a look is taken as given, and not as a clue. */
static void add_style(const exposure_inquiry *inquiry, style_policy policy, float odds) {
    const master_search *search = inquiry->search;
    const master_outlooks *outlooks = &search->outlooks;
    float without_look = policy_odds_of_leaves(&policy, 0, 0, policy.best), with_any_look = 0;
    for (int look = 1, column = outlooks->looks[0].swap_count; look < outlooks->look_count;
         column += outlooks->looks[look++].swap_count) {
        float best = search->branch_best[0], total;
        for (int branch = 1; branch < search->branch_count; branch++) {
            float value = search_look_value(search, look, branch);
            best = value > best ? value : best;
        }
        if (best == SEARCH_NEVER) continue;
        total = policy_odds_of_leaves(&policy, 0, 0, best);
        for (int branch = 1; branch < search->branch_count; branch++)
            total += policy_odds(&policy, search_look_value(search, look, branch), best);
        for (int branch = 1; branch < search->branch_count; branch++) {
            float chosen = policy_odds(&policy, search_look_value(search, look, branch), best);
            with_any_look += chosen * policy_odds(&policy, best, policy.best);
            for (int i = 0; chosen > 0 && i < outlooks->looks[look].sighting_count; i++)
                add_leaves(inquiry, &policy, branch, outlooks->looks[look].first_sighting + i, column,
                           odds * chosen / total);
        }
    }
    if (without_look > 0)
        add_leaves(inquiry, &policy, 0, 0, 0, odds * without_look / (without_look + with_any_look));
}

/* Adds to the cells how the styles played under a hypothesis, and their chance epsilon of any play. */
static void add_plays(exposure_inquiry *inquiry, const hypothesis *supposed) {
    master_secrecy *secrecy = inquiry->secrecy;
    const master_outlooks *outlooks = &inquiry->search->outlooks;
    float blind_odds = 0;
    for (int style = 0; style < STYLES; style++)
        blind_odds += supposed->style_odds[style] * STYLE[style].epsilon;
    for (int number = 0, column = 0; number < outlooks->look_count; number++) {
        const master_look *look = &outlooks->looks[number];
        for (int swap = 0; swap < look->swap_count; swap++, column++) {
            float right_odds = 0;
            for (unsigned slots = inquiry->secrets; slots; slots &= slots - 1)
                right_odds += supposed->right_odds[set_first(slots)] *
                              weight_of_slot(set_first(slots), look->swaps[swap]);
            float right = right_odds / supposed->odds;
            for (int i = 0; i < look->sighting_count; i++) {
                const master_sighting *seen = &outlooks->sightings[look->first_sighting + i];
                float blindly = blind_odds * seen->chance * blind_chance(inquiry->search, number);
                add_odds(&inquiry->columns[column].prior[colour_of(seen)], supposed->odds * seen->chance,
                         right);
                for (int end = 0; end < secrecy->ends.count; end++) {
                    int cell = place_of(secrecy, end, column) + colour_of(seen);
                    float odds = inquiry->likelihoods[cell];
                    if (secrecy->hypothesis_count == 0) secrecy->cells.items[cell].true_odds = odds;
                    add_odds(&secrecy->cells.items[cell], odds + blindly, right);
                    inquiry->likelihoods[cell] = (odds + blindly) / supposed->odds;
                }
            }
        }
    }
}

/* Adds what the player would do under the hypothesis that the search has just been told to believe. Returns
 * false if there is no memory. */
static bool add_hypothesis(exposure_inquiry *inquiry, const hypothesis *supposed) {
    master_secrecy *secrecy = inquiry->secrecy;
    master_search *search = inquiry->search;
    int cells = cell_count(secrecy);
    if (!TURN_RESERVE(secrecy->likelihoods, (secrecy->hypothesis_count + 1) * cells)) return false;
    inquiry->likelihoods = secrecy->likelihoods.items + secrecy->hypothesis_count * cells;
    memset(inquiry->likelihoods, 0, (size_t)cells * sizeof *inquiry->likelihoods);
    styles_search(search, inquiry->settings);
    float best = 0, lookahead_temperature = styles_lookahead_temperature(search, inquiry->settings);
    for (int style = 0, table = BLIND; style < STYLES; style++) {
        if (STYLE[style].table == BLIND || !style_is_used(style, inquiry->settings->inference)) continue;
        if (STYLE[style].table != table) best = search_best(search, table = STYLE[style].table).value;
        add_style(inquiry, style_policy_of(search, style, best, lookahead_temperature),
                  supposed->style_odds[style] * (1 - STYLE[style].epsilon));
    }
    add_plays(inquiry, supposed);
    secrecy->keys[secrecy->hypothesis_count++] = supposed->key;
    return true;
}

/* Makes room for the ends and the columns of the first search. Returns false if there is no memory. */
static bool lay_out(exposure_inquiry *inquiry, const seen_turn *turn) {
    master_secrecy *secrecy = inquiry->secrecy;
    const master_search *search = inquiry->search;
    const master_outlooks *outlooks = &search->outlooks;
    secrecy->column_count = 0;
    for (const master_look *look = outlooks->looks; look < outlooks->looks + outlooks->look_count; look++) {
        for (int swap = 0; swap < look->swap_count; swap++) {
            bool is_shared = look->slot != SPHINX_NONE && inquiry->its_seen >> look->slot & 1;
            float weight =
                look->slot == SPHINX_NONE || is_shared ? 0 : weight_of_slot(look->slot, look->swaps[swap]);
            inquiry->columns[secrecy->column_count] =
                (column_facts){.look_weight = weight, .look_is_shared = is_shared};
            int outlook = outlooks->sightings[look->first_sighting].first_outlook + swap;
            secrecy->columns[secrecy->column_count++] = name_of_outlook(search, turn, outlook);
        }
    }
    int cells = search->end_count * secrecy->column_count * SPHINX_COLOURS;
    if (!TURN_RESERVE(secrecy->cells, cells) || !TURN_RESERVE(secrecy->ends, search->end_count)) return false;
    memset(secrecy->cells.items, 0, (size_t)cells * sizeof *secrecy->cells.items);
    for (int end = 0; end < search->end_count; end++)
        secrecy->ends.items[secrecy->ends.count++] = name_of_end(search, end);
    return true;
}

/* Sets the exposure in the cells of each colour, from their odds. */
static void expose(const column_facts *facts, secrecy_cell *cells) {
    float odds = 0, right_odds = 0;
    for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
        odds += cells[colour].odds;
        right_odds += cells[colour].right_odds;
    }
    for (secrecy_cell *cell = cells; cell < cells + SPHINX_COLOURS; cell++) {
        if (cell->odds == 0) continue;
        cell->exposure = facts->look_is_shared ? cell->right_odds / cell->odds
                                               : (right_odds + facts->look_weight * cell->odds) / odds;
    }
}

static void find_exposures(exposure_inquiry *inquiry) {
    master_secrecy *secrecy = inquiry->secrecy;
    double usual = 0, true_odds = 0;
    for (int column = 0; column < secrecy->column_count; column++) {
        column_facts *facts = &inquiry->columns[column];
        expose(facts, facts->prior);
        for (int end = 0; end < secrecy->ends.count; end++) {
            secrecy_cell *cells = secrecy->cells.items + place_of(secrecy, end, column);
            expose(facts, cells);
            for (int colour = 0; colour < SPHINX_COLOURS; colour++) {
                cells[colour].exposure -= facts->prior[colour].exposure;
                usual += cells[colour].true_odds * cells[colour].exposure;
                true_odds += cells[colour].true_odds;
            }
        }
    }
    /* The network has learnt from games in which the usual was given away. */
    float mean = true_odds > 0 ? (float)(usual / true_odds) : 0;
    for (int i = 0; i < cell_count(secrecy); i++) secrecy->cells.items[i].exposure -= mean;
}

void secrecy_weigh(master_secrecy *secrecy, master_search *search, const master_model *model,
                   const master_settings *settings, const sphinx_state *start,
                   const master_evidence *given_away) {
    const master_knowledge *tables = &model->solution->knowledge;
    unsigned looked = with_deduction(start->looked[start->seat]),
             its_seen = with_deduction(start->looked[1 - start->seat]);
    secrecy->is_current = true;
    secrecy->ends.count = secrecy->hypothesis_count = 0;
    /* A swap may bring a secret to an opponent who has seen every guard. */
    if (!((start->must_swap ? MASTER_ALL_SIX : GUARD_SLOTS) & ~its_seen) ||
        !search_moves(search, model, start, settings->limit))
        return;
    if (!(looked & ~its_seen) && search->branch_count == 1) return;

    exposure_inquiry inquiry = {.secrecy = secrecy,
                                .search = search,
                                .settings = settings,
                                .secrets = looked & ~its_seen,
                                .its_seen = its_seen};
    hypothesis hypotheses[SPHINX_ARRANGEMENTS];
    int count = list_hypotheses(tables, start, given_away, hypotheses);
    float total = 0;
    for (int i = 0; i < count; i++) total += hypotheses[i].odds;
    int64_t leaves_left = (int64_t)settings->limit * SECRECY_LEAVES_PER_POSITION;
    for (int i = 0; i < count && i < MOST_SECRETS && leaves_left > 0; i++) {
        if (i > 1 && hypotheses[i].odds < LEAST_SHARE * total) break;
        master_belief belief;
        belief_from_looks(&belief, tables, tables->colours[hypotheses[i].arrangement], looked, NULL);
        if (!search_believe(search, &belief, MASTER_ALL_SIX, 0)) break;
        if (i == 0 &&
            !lay_out(&inquiry, &(seen_turn){.start = *start, .slot = SPHINX_NONE, .swap = SPHINX_NONE}))
            return;
        if (!add_hypothesis(&inquiry, &hypotheses[i])) break;
        leaves_left -= search->end_count * search->outlooks.count;
    }
    if (!secrecy->hypothesis_count) secrecy->ends.count = 0;
    if (secrecy->ends.count) find_exposures(&inquiry);
}

static int find_column(const master_secrecy *secrecy, outlook_name name) {
    for (int column = 0; column < secrecy->column_count; column++) {
        const outlook_name *other = &secrecy->columns[column];
        if (other->slot == name.slot && other->guard == name.guard && other->edge == name.edge) return column;
    }
    return SPHINX_NONE;
}

/* Returns the number of a search's end, or SPHINX_NONE. After a guess, secrets no longer count. */
static int find_end(const master_secrecy *secrecy, const master_search *search, int end) {
    end_name name = name_of_end(search, end);
    for (int known = 0; known < secrecy->ends.count && !search_at_gate(search, end); known++)
        if (memcmp(&secrecy->ends.items[known], &name, sizeof name) == 0) return known;
    return SPHINX_NONE;
}

int secrecy_place(const master_secrecy *secrecy, const master_search *search, const seen_turn *turn, int end,
                  int outlook) {
    int known = find_end(secrecy, search, end);
    int column =
        known == SPHINX_NONE ? SPHINX_NONE : find_column(secrecy, name_of_outlook(search, turn, outlook));
    return column == SPHINX_NONE ? SPHINX_NONE : place_of(secrecy, known, column);
}

float secrecy_likelihood(const master_secrecy *secrecy, const master_knowledge *tables,
                         const sphinx_state *start, int place, int arrangement, int colour) {
    const float *likelihoods = secrecy->likelihoods.items + place;
    int key = key_of(tables, start, arrangement), cells = cell_count(secrecy);
    for (int i = 0; i < secrecy->hypothesis_count; i++)
        if (secrecy->keys[i] == key) return likelihoods[i * cells + colour];
    /* A hypothesis that was too unlikely to search gets the mean of the others. */
    float total = 0;
    for (int i = 0; i < secrecy->hypothesis_count; i++) total += likelihoods[i * cells + colour];
    return total / (float)secrecy->hypothesis_count;
}

void secrecy_apply(const master_secrecy *secrecy, master_search *search, const seen_turn *turn) {
    if (!secrecy->ends.count) return;
    int columns[MOST_OUTLOOKS], colours[MOST_OUTLOOKS], count = search->outlooks.count - 1;
    for (int outlook = 0; outlook < count; outlook++) {
        outlook_name name = name_of_outlook(search, turn, outlook);
        columns[outlook] = find_column(secrecy, name);
        colours[outlook] = name.colour == SPHINX_NONE ? 0 : name.colour;
    }
    for (int end = 0; end < search->end_count; end++) {
        int known = find_end(secrecy, search, end);
        float *row = search_row(search, BY_NETWORK, end);
        for (int outlook = 0; known != SPHINX_NONE && outlook < count; outlook++) {
            if (columns[outlook] == SPHINX_NONE) continue;
            int cell = place_of(secrecy, known, columns[outlook]) + colours[outlook];
            row[outlook] -= secrecy_cost(secrecy->price, row[outlook], secrecy->cells.items[cell].exposure);
        }
    }
}
