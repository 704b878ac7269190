/* tests/support/trading.h: small untrained trading models for hourly synthetic EURUSD. */
#pragma once

#include <stddef.h>

#include "core/features/account.h"

/* They read the article's twelve features. */
enum { PT_TEST_FEATURES = 12, PT_TEST_WARM_UP = 280 };
enum { PT_TEST_HISTORY = 4, PT_TEST_BARS_NEEDED = PT_TEST_HISTORY + PT_TEST_WARM_UP };

static inline size_t pt_test_input_size(size_t history) {
    return history * PT_TEST_FEATURES + PT_ACCOUNT_VALUES;
}

typedef struct {
    uint64_t seed;
    uint32_t max_orders;   /* 0 for 1. */
    const float *expected; /* Of each action, in every state; NULL lets the state decide. */
} pt_test_trader;

/* Saves NAME.safetensors in pt_test_models(), and returns its path. */
char *pt_test_save_trader(const char *name, pt_test_trader trader);
/* The same for a model that starts from base, as the default preset's do: its unit is volatility,
 * an order costs 0.5 bp, it needs 64 bars and forecasts 1, 5 and 24 bars ahead. */
char *pt_test_save_forecaster(const char *name, uint64_t seed);
/* Such a model whose outlooks read two inputs too: the level of the first, in this scale, and the
 * change of the second. */
char *pt_test_save_reader(const char *name, const char *first, const char *second, double scale,
                          int second_timeframe);
/* Synthetic bars without an edge, which the caller frees. */
pt_bar *pt_test_bars(size_t count);
