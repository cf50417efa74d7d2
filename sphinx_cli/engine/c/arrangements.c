/* The orders in which the colours may lie, and sets of them. */
#include "steps.h"

void sphinx_arrangement_colours(int number, uint8_t *colours) {
    static const int block_sizes[SPHINX_SLOTS] = {120, 24, 6, 2, 1, 1};
    unsigned unused = SPHINX_HANDS - 1;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        unsigned candidates = unused;
        for (; number >= block_sizes[slot]; number -= block_sizes[slot]) candidates &= candidates - 1;
        colours[slot] = (uint8_t)set_first(candidates);
        unused ^= 1u << colours[slot];
    }
}

int sphinx_arrangement_number(const uint8_t *colours) {
    unsigned unused = SPHINX_HANDS - 1;
    int number = 0;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) {
        unsigned colour = 1u << colours[slot];
        number = number * (SPHINX_SLOTS - slot) + set_size(unused & (colour - 1));
        unused ^= colour;
    }
    return number;
}

static void remove_arrangement(sphinx_arrangements *set, int number) {
    set->bits[number / 64] &= ~((uint64_t)1 << number % 64);
}

void sphinx_arrangements_init(sphinx_arrangements *set) { memset(set, 0xff, sizeof *set); }

bool sphinx_arrangements_has(const sphinx_arrangements *set, int number) {
    return number >= 0 && number < SPHINX_ARRANGEMENTS && set->bits[number / 64] >> number % 64 & 1;
}

/* Lists every way to fill in the unknown colours from `slot` on, in ascending order. */
static int complete(uint8_t *colours, int slot, unsigned unused, uint16_t *numbers) {
    if (!unused) {
        numbers[0] = (uint16_t)sphinx_arrangement_number(colours);
        return 1;
    }
    while (colours[slot] != SPHINX_UNKNOWN) slot++;
    int count = 0;
    for (unsigned rest = unused; rest; rest &= rest - 1) {
        colours[slot] = (uint8_t)set_first(rest);
        count += complete(colours, slot + 1, unused ^ 1u << colours[slot], numbers + count);
    }
    colours[slot] = SPHINX_UNKNOWN;
    return count;
}

static int list_completions(uint8_t *colours, uint16_t *numbers) {
    unsigned unused = SPHINX_HANDS - 1;
    for (int slot = 0; slot < SPHINX_SLOTS; slot++) unused &= ~(1u << colours[slot]);
    return complete(colours, 0, unused, numbers);
}

void sphinx_arrangements_exclude(sphinx_arrangements *set, const uint8_t *slots, const uint8_t *colours) {
    uint8_t partial[SPHINX_SLOTS];
    uint16_t numbers[6];
    memset(partial, SPHINX_UNKNOWN, sizeof partial);
    for (int i = 0; i < SPHINX_GUARDS; i++) partial[slots[i]] = colours[i];
    int count = list_completions(partial, numbers);
    for (int i = 0; i < count; i++) remove_arrangement(set, numbers[i]);
}

/* Few arrangements are ever excluded, so it is those that are moved. */
static void follow_swap(sphinx_arrangements *set, int swap) {
    sphinx_arrangements before = *set;
    sphinx_arrangements_init(set);
    for (int number = 0; number < SPHINX_ARRANGEMENTS; number++) {
        if (before.bits[number / 64] == UINT64_MAX) {
            number += 63;
        } else if (!sphinx_arrangements_has(&before, number)) {
            uint8_t colours[SPHINX_SLOTS];
            sphinx_arrangement_colours(number, colours);
            swap_colours(colours, swap);
            remove_arrangement(set, sphinx_arrangement_number(colours));
        }
    }
}

void sphinx_arrangements_follow(sphinx_arrangements *set, sphinx_action action) {
    if (action >= SPHINX_SWAP && action < SPHINX_PEEK) {
        follow_swap(set, action - SPHINX_SWAP);
    } else if (action >= SPHINX_GUESS && action < SPHINX_FORWARD) {
        uint8_t guards[SPHINX_GUARDS] = {0, 1, 2}, colours[SPHINX_GUARDS];
        guess_colours(action - SPHINX_GUESS, colours);
        sphinx_arrangements_exclude(set, guards, colours);
    }
}

int sphinx_arrangements_list(const sphinx_arrangements *set, const sphinx_state *state, int seat,
                             uint16_t *numbers) {
    sphinx_state known = *state;
    sphinx_state_hide(&known, seat);
    int fitting = list_completions(known.sphinxes, numbers), count = 0;
    for (int i = 0; i < fitting; i++)
        if (sphinx_arrangements_has(set, numbers[i])) numbers[count++] = numbers[i];
    return count;
}
