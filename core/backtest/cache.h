/* core/backtest/cache.h: a model's outputs on one block of bars, each computed at most once.
 *
 * A decision depends on the account, which depends on earlier decisions, yet rows are cheaper in
 * batches. So callers ask for outlooks on guessed positions. One is reused only if the account
 * values that the model reads are the same, so a wrong guess costs time and never changes a
 * decision. */
#pragma once

#include "core/backtest/calibration.h"
#include "core/backtest/setup.h"

enum { PT_CACHE_BLOCK = 256 };

typedef struct {
    bool known, out_of_range;
    float account[PT_ACCOUNT_VALUES]; /* With 0 for the values that the model ignores. */
    float expected[PT_ACTIONS];
    float buy_quantiles[PT_LEVELS]; /* Only with nothing open. */
} pt_cached;

typedef struct pt_cache pt_cache;

/* It borrows the setup; NULL without memory. */
pt_cache *pt_cache_new(const pt_backtest_setup *setup);
void pt_cache_free(pt_cache *cache);
/* Forgets everything, and serves the bars from first up to the end that it returns. */
size_t pt_cache_start_block(pt_cache *cache, size_t first);
/* Adds bar t, once, to the next batch unless its outlooks are known. Returns where it will be. */
const pt_cached *pt_cache_ask(pt_cache *cache, const pt_position *position, size_t t);
/* Computes that batch. Outlooks that are not finite stay unknown. */
pt_code pt_cache_compute(pt_cache *cache, pt_error *err);
/* Lends the outlooks on bar t until the next call, or returns NULL with err set. A miss also
 * computes up to `ahead` further bars in the same position. */
const pt_cached *pt_cache_get(pt_cache *cache, const pt_position *position, size_t t, size_t ahead,
                              pt_error *err);
