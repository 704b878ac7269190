/* core/backtest/importance.h: which inputs a model's outlooks depend on. */
#pragma once

#include "core/backtest/backtest.h"

enum { PT_IMPORTANCE_AGES = 32, PT_IMPORTANCE_FEATURES = 32 };

/* How far the outlook of buy, with nothing open, moves when some inputs are set to their training
 * mean: the mean absolute change over its expected value and quantiles, in basis points. */
typedef struct {
    double features[PT_IMPORTANCE_FEATURES]; /* One feature, on all bars. */
    const char *names[PT_IMPORTANCE_FEATURES];
    double ages[PT_IMPORTANCE_AGES]; /* The first group's features on some bars, newest first. */
    size_t feature_count, age_count, bars_per_age;
} pt_importance;

/* Measures on a small even sample of the setup's bars. */
pt_code pt_importance_measure(pt_importance *importance, const pt_backtest_setup *setup,
                              pt_error *err);
