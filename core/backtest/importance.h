/* core/backtest/importance.h: which inputs a model's forecasts depend on. */
#pragma once

#include "core/backtest/backtest.h"

enum { PT_IMPORTANCE_AGES = 32 };

/* How far the forecast of buy, with nothing open, moves when some inputs are set to their training
 * mean: the mean absolute change over its expected value and quantiles, in basis points. */
typedef struct {
    double features[PT_BAR_FEATURES]; /* One feature, on all bars. */
    double ages[PT_IMPORTANCE_AGES];  /* All features of a group of bars, newest first. */
    size_t age_count, bars_per_age;
} pt_importance;

/* Measures on a small even sample of the setup's bars. */
pt_code pt_importance_measure(pt_importance *importance, const pt_backtest_setup *setup,
                              pt_error *err);
