/* base/random.h: seeded random numbers (SplitMix64). Any value is a valid state. */
#pragma once

#include <math.h>
#include <stdint.h>

static inline uint64_t pt_random_next(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

/* From 0 to n - 1. */
static inline uint64_t pt_random_below(uint64_t *state, uint64_t n) {
    return pt_random_next(state) % n;
}

/* In [0, 1). */
static inline double pt_random_uniform(uint64_t *state) {
    return (double)(pt_random_next(state) >> 11) * 0x1p-53;
}

/* With mean 0 and variance 1. */
static inline double pt_random_normal(uint64_t *state) {
    double radius = sqrt(-2 * log(1 - pt_random_uniform(state)));
    return radius * cos(2 * M_PI * pt_random_uniform(state));
}
