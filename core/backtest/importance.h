/* core/backtest/importance.h: which inputs a model's outlooks and forecasts depend on. */
#pragma once

#include "core/backtest/backtest.h"

enum { PT_IMPORTANCE_AGES = 32, PT_IMPORTANCE_FEATURES = 32 + PT_MOST_INPUTS };

/* How far an answer moves when some inputs are set to their training mean: the mean absolute change
 * over its expected value and quantiles, in basis points. */
typedef struct {
    double outlook;  /* Of buy, with nothing open. */
    double forecast; /* Of the close, at the shortest horizon; 0 for a model that makes none. */
} pt_effect;

typedef struct {
    /* Each feature that the outlooks may read, or input of the user's, on all bars and wherever the
     * model reads it. The largest sum of both effects comes first. */
    struct pt_ranked_feature {
        const char *name; /* The model's, and anybody's text. */
        bool own;
        pt_effect effect;
    } features[PT_IMPORTANCE_FEATURES];
    /* On the outlook, of the first group's features on some bars, newest first. */
    double ages[PT_IMPORTANCE_AGES];
    size_t feature_count, age_count, bars_per_age;
} pt_importance;

/* Measures on a small sample of the setup's bars, whose forecaster is this model's. */
pt_code pt_importance_measure(pt_importance *importance, const pt_backtest_setup *setup,
                              const pt_model *model, pt_device *device, pt_error *err);
