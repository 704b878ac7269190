/* The newest bar's moves, and their averages over many time scales. */
#include "core/features/context.h"

enum { MOVES_WIDTH = 7, MOST_LEVELS = 3 };

static void write_moves(const pt_feature *feature, const void *state, const pt_feature_bar *in,
                        float *y) {
    (void)feature, (void)state;
    const pt_moves *m = &in->volatility->last;
    float per_level = 1 / in->volatility->level;
    *y++ = logf(m->range * per_level + 0.1f);
    *y++ = pt_context_limit(m->change * per_level, MOST_LEVELS);
    *y++ = pt_context_limit(m->up * per_level, MOST_LEVELS);
    *y++ = pt_context_limit(m->down * per_level, MOST_LEVELS);
    *y++ = pt_context_limit(m->gap * per_level, MOST_LEVELS);
    *y++ = m->volume;
    *y = logf(m->season);
}

const pt_feature_kind pt_feature_moves = {"moves", pt_feature_no_fields, .width = MOVES_WIDTH,
                                          .needs_volatility = true, .write = write_moves};

enum { RANGE, ROOT_RANGE, SIZE, GAP, CHANGE, WICKS, VOLUME, FLAT, WEIGHT, SERIES };
enum { HALF_LIVES = 8, AVERAGES_WIDTH = 37 };

/* What an average keeps of itself at a bar, for half-lives of 1, 2, 4, ... 128 bars. */
static const float keeps[HALF_LIVES] = {0.5f,    0.70711f, 0.8409f,  0.917f,
                                        0.9576f, 0.97857f, 0.98923f, 0.9946f};

typedef struct {
    float sums[SERIES][HALF_LIVES];
} averages;

static size_t averages_bytes(const pt_feature *feature) {
    (void)feature;
    return sizeof(averages);
}

static void update_averages(const pt_feature *feature, void *state, const pt_feature_bar *in) {
    (void)feature;
    averages *a = state;
    const pt_moves *m = &in->volatility->last;
    const float values[SERIES] = {[RANGE] = m->range,
                                  [ROOT_RANGE] = sqrtf(m->range),
                                  [SIZE] = fabsf(m->change),
                                  [GAP] = fabsf(m->gap),
                                  [CHANGE] = m->change,
                                  [WICKS] = m->down - m->up - m->change, /* Lower less upper. */
                                  [VOLUME] = m->volume,
                                  [FLAT] = (float)(in->bar->high == in->bar->low),
                                  [WEIGHT] = 1};
    for (size_t s = 0; s < SERIES; s++) {
        float added = m->weight * values[s] + PT_CONTEXT_TINY;
        for (size_t k = 0; k < HALF_LIVES; k++) a->sums[s][k] = keeps[k] * a->sums[s][k] + added;
    }
}

/* Runs over some half-lives, such as 4 | 16 | 64 bars. That of index k is 2^k bars. */
#define EACH_HALF_LIFE(k, bars)                                                                    \
    for (unsigned left = (bars), k; left && ((k) = (unsigned)__builtin_ctz(left), 1);              \
         left &= left - 1)

static void write_averages(const pt_feature *feature, const void *state, const pt_feature_bar *in,
                           float *y) {
    (void)feature;
    const float(*sums)[HALF_LIVES] = ((const averages *)state)->sums;
    const float *range = sums[RANGE], *root = sums[ROOT_RANGE], *weight = sums[WEIGHT];
    const float *end = y + AVERAGES_WIDTH;
    /* The level is made of the half-lives 8 and 64, so one of the two says all. */
    EACH_HALF_LIFE(k, 1 | 2 | 4 | 16 | 32 | 64 | 128) {
        *y++ = logf(range[k] / (weight[k] * in->volatility->level) + 0.05f);
    }
    /* 1 where the ranges were all alike, and less where a few stood out. */
    EACH_HALF_LIFE(k, 4 | 16 | 64) { *y++ = root[k] * root[k] / (range[k] * weight[k]); }
    EACH_HALF_LIFE(k, 1 | 4 | 16 | 64 | 128) { *y++ = sums[SIZE][k] / range[k]; }
    EACH_HALF_LIFE(k, 1 | 4 | 32 | 128) { *y++ = sums[GAP][k] / range[k]; }
    EACH_HALF_LIFE(k, 1 | 2 | 4 | 8 | 16 | 32 | 64 | 128) {
        *y++ = sums[CHANGE][k] / range[k] * sqrtf(weight[k]);
    }
    EACH_HALF_LIFE(k, 1 | 8 | 128) { *y++ = sums[WICKS][k] / range[k]; }
    EACH_HALF_LIFE(k, 1 | 2 | 4 | 16 | 64) { *y++ = sums[VOLUME][k] / weight[k]; }
    EACH_HALF_LIFE(k, 4 | 64) { *y++ = sums[FLAT][k] / weight[k]; }
    assert(y == end);
}

const pt_feature_kind pt_feature_averages = {"averages",
                                             pt_feature_no_fields,
                                             .width = AVERAGES_WIDTH,
                                             .needs_volatility = true,
                                             .state_bytes = averages_bytes,
                                             .update = update_averages,
                                             .write = write_averages};
