/* core/pretrain/draw.h: the random numbers of simulated markets.
 *
 * C leaves the order within an expression open, so no expression may draw twice. */
#pragma once

#include <stdbool.h>

#include "base/random.h"

static inline double pt_draw_between(uint64_t *random, double low, double high) {
    return low + (high - low) * pt_random_uniform(random);
}

static inline int pt_draw_below(uint64_t *random, int end) {
    return (int)pt_random_below(random, (uint64_t)end);
}

static inline bool pt_draw_chance(uint64_t *random, double chance) {
    return chance > 0 && pt_random_uniform(random) < chance;
}

/* With mean 1. */
static inline double pt_draw_exponential(uint64_t *random) {
    return -log(1 - pt_random_uniform(random));
}

/* A positive factor whose square has mean 1, and whose log has this deviation. */
static inline double pt_draw_factor(uint64_t *random, double deviation) {
    return exp(deviation * (pt_random_normal(random) - deviation));
}

/* With variance 1, and tails that grow with `heaviness`. */
static inline double pt_draw_heavy(uint64_t *random, double heaviness) {
    double size = pt_draw_factor(random, heaviness);
    return size * pt_random_normal(random);
}

/* The next value of a process with this deviation, which keeps a share of the last. */
static inline double pt_draw_wander(uint64_t *random, double last, double keep, double deviation) {
    return keep * last + deviation * sqrt(1 - keep * keep) * pt_random_normal(random);
}
