/* Keyed random numbers. A stream is a pure function of its keys (seed, purpose, step, example),
 * so it is the same on whichever rank draws it. The generator is SplitMix64. */
#ifndef RETAG_BASE_RANDOM_H
#define RETAG_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

/* An independent stream for `key`. */
static inline Random random_fork(Random parent, uint64_t key) {
    Random mixed = {random_next(&parent) ^ key};
    return (Random){random_next(&mixed)};
}

/* In [0, 1). */
static inline float random_uniform(Random *random) {
    return (float)(random_next(random) >> 40) * 0x1p-24F;
}

/* In [0, bound). */
static inline int random_below(Random *random, int bound) {
    return (int)(((random_next(random) >> 32) * (uint64_t)bound) >> 32);
}

static inline void random_shuffle(Random *random, int *items, int count) {
    for (int i = count - 1; i > 0; i--) {
        const int j = random_below(random, i + 1);
        const int item = items[i];
        items[i] = items[j];
        items[j] = item;
    }
}

#endif
