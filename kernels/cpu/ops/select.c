#include "kernels/cpu/ops/select.h"

#include <float.h>

enum { MOST_RANKS = 16, FIRST_AIMED_ROUND = 2, FIRST_EXACT_ROUND = 7 };

/* One vector of scores for each key. */
typedef struct {
    const float *at;
    size_t keys, stride;
} column;

INLINE vec score_of(column scores, size_t key) { return load(scores.at + key * scores.stride); }

INLINE void order(vec *high, vec *low) {
    const vec lower = vmin(*high, *low);
    *high = vmax(*high, *low);
    *low = lower;
}

/* The scores of four keys, highest first. Of those, `count` exist. */
INLINE void sort_four(vec *four, column scores, size_t key, size_t count) {
    UNROLLED for (size_t i = 0; i < 4; i++) {
        four[i] = i < count ? score_of(scores, key + i) : splat(-FLT_MAX);
    }
    order(four, four + 1), order(four + 2, four + 3);
    order(four, four + 2), order(four + 1, four + 3);
    order(four + 1, four + 2);
}

/* Keeps the highest scores so far in registers, in order, and merges four more at a time into them
 * with a bitonic sorting network. ranks is a power of two. */
INLINE vec by_network(column scores, vec kept, int ranks) {
    vec highest[MOST_RANKS], bound = splat(-FLT_MAX);
    UNROLLED for (int r = 4; r < ranks; r++) highest[r] = bound;
    sort_four(highest, scores, 0, scores.keys);
    for (size_t k = 4; k < scores.keys; k += 4) {
        vec four[4];
        sort_four(four, scores, k, scores.keys - k);
        UNROLLED for (int i = 0; i < 4; i++) {
            highest[ranks - 1 - i] = vmax(highest[ranks - 1 - i], four[i]);
        }
        UNROLLED for (int level = __builtin_ctz(ranks) - 1; level >= 0; level--) {
            UNROLLED for (int r = 0; r < ranks; r++) {
                if (!(r >> level & 1)) order(highest + r, highest + r + (1 << level));
            }
        }
    }
    UNROLLED for (int r = 0; r < ranks; r++) {
        bound = pick(less(splat((float)r), kept), highest[r], bound);
    }
    return vmax(bound, splat(-FLT_MAX));
}

static vec count_below(column scores, vec bound) {
    vec counts[4] = {{0}};
    size_t k = 0;
    for (; k + 4 <= scores.keys; k += 4) {
        UNROLLED for (int i = 0; i < 4; i++) {
            const mask below = less(score_of(scores, k + i), bound);
            counts[i] = pick(below, counts[i] + 1, counts[i]);
        }
    }
    for (; k < scores.keys; k++) counts[0] += only(less(score_of(scores, k), bound), splat(1));
    return counts[0] + counts[1] + counts[2] + counts[3];
}

static vec highest_below(column scores, vec bound) {
    const vec none = splat(-INFINITY);
    vec highest = none;
    for (size_t k = 0; k < scores.keys; k++) {
        const vec score = score_of(scores, k);
        highest = vmax(pick(less(score, bound), score, none), highest);
    }
    return highest;
}

/* Narrows an interval whose low end enough scores reach and whose high end too few do. Once the
 * tails are halved off, scores lie evenly enough to aim by their counts. No aim can split a tie, so
 * later rounds alternate between halving and trying the highest score that is left. */
static vec by_search(column scores, vec kept, size_t lanes) {
    vec low = splat(FLT_MAX), high = -low;
    for (size_t k = 0; k < scores.keys; k++) {
        const vec score = score_of(scores, k);
        low = vmin(pick(less(score, splat(-FLT_MAX)), splat(FLT_MAX), score), low);
        high = vmax(score, high);
    }
    high = vmin(high + vabs(high) * FLT_EPSILON * 2 + FLT_MIN, splat(FLT_MAX));
    const vec dropped = (float)scores.keys - kept;
    vec below_low = {0}, below_high = splat((float)scores.keys);
    for (uint32_t round = 0, searching = lane_bits(within(0, lanes)); searching; round++) {
        const bool exact = round >= FIRST_EXACT_ROUND && round % 2;
        vec share = splat(0.5f);
        if (round >= FIRST_AIMED_ROUND && round < FIRST_EXACT_ROUND)
            share = (dropped - below_low + 0.5f) / (below_high - below_low + 1);
        vec middle = vmin(vmax(low * (1 - share) + high * share, low), high);
        if (exact) middle = highest_below(scores, high);
        const vec below = count_below(scores, middle);
        const mask too_high = less(dropped, below);
        low = pick(too_high, low, middle);
        high = pick(too_high, middle, high);
        below_low = pick(too_high, below_low, below);
        below_high = pick(too_high, below, below_high);
        searching &= lane_bits(too_high) | (exact ? 0 : lane_bits(less(below, dropped)));
    }
    return low;
}

vec pt_select_bound(const pt_block *block, const float *at, size_t first) {
    if (!block->selects) return splat(-FLT_MAX);
    const column scores = {at + first, block->key_count, block->width};
    const size_t most = block->most_kept;
    const vec kept = load(block->kept + first);
    if (most <= 4) return by_network(scores, kept, 4);
    if (most <= 8) return by_network(scores, kept, 8);
    if (most <= MOST_RANKS) return by_network(scores, kept, MOST_RANKS);
    return by_search(scores, kept, block->lanes - first);
}
