#include "kernels/cpu/ops/select.h"

#include <float.h>

enum { MOST_RANKS = 16, FIRST_AIMED_ROUND = 2, FIRST_EXACT_ROUND = 7 };

/* One vector of scores for each key. */
typedef struct {
    const float *at;
    size_t keys, stride;
} column;

INLINE vec score_of(column scores, size_t key) { return load(scores.at + key * scores.stride); }

/* Passes each score down a ladder of the highest so far, which lives in registers. */
INLINE vec by_ladder(column scores, vec kept, int ranks) {
    vec highest[MOST_RANKS], bound = splat(-FLT_MAX);
    UNROLLED for (int r = 0; r < ranks; r++) highest[r] = bound;
    for (size_t k = 0; k < scores.keys; k++) {
        vec score = score_of(scores, k);
        UNROLLED for (int r = 0; r < ranks; r++) {
            const vec lower = vmin(highest[r], score);
            highest[r] = vmax(highest[r], score);
            score = lower;
        }
    }
    UNROLLED for (int r = 0; r < ranks; r++) {
        bound = pick(less(splat((float)r), kept), highest[r], bound);
    }
    return bound;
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
    if (most <= 4) return by_ladder(scores, kept, 4);
    if (most <= 6) return by_ladder(scores, kept, 6);
    if (most <= 8) return by_ladder(scores, kept, 8);
    if (most <= 10) return by_ladder(scores, kept, 10);
    if (most <= MOST_RANKS) return by_ladder(scores, kept, MOST_RANKS);
    return by_search(scores, kept, block->lanes - first);
}
