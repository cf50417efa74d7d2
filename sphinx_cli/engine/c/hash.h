/* The hash of a state and the random number generator, inline for the inner loops. */
#ifndef SPHINX_HASH_H
#define SPHINX_HASH_H

#include <string.h>

#include "sphinx.h"

static inline uint64_t hash_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* Hashes the first 32 bytes of a state, which hold all that changes within a turn. Its high bits are the
 * best. */
static inline uint64_t hash_turn(const sphinx_state *state) {
    uint64_t words[4];
    memcpy(words, state, sizeof words);
    uint64_t sum = words[0] * 0x9e3779b97f4a7c15u + words[1] * 0xc2b2ae3d27d4eb4fu +
                   words[2] * 0xd6e8feb86659fd93u + words[3] * 0xa0761d6478bd642fu;
    return (sum ^ sum >> 29) * 0xbf58476d1ce4e5b9u;
}

static inline uint32_t random_below(sphinx_random *random, uint32_t bound) {
    random->seed += 0x9e3779b97f4a7c15u;
    return (uint32_t)((hash_mix(random->seed) >> 32) * bound >> 32);
}

#endif
