/* core/forecast/answer.h: all that a trading model says on one bar, as a plain value. */
#pragma once

#include <stddef.h>

#include "core/forecast/forecast.h"
#include "core/forecast/policy.h"

/* The distribution of one action's return, in basis points of one order's value. */
typedef struct {
    float expected;
    const float *levels, *quantiles; /* Borrowed; the answer's `quantiles` of each. */
} pt_outlook;

typedef struct {
    pt_choice choice;
    size_t quantiles;
    pt_outlook outlooks[PT_ACTIONS];
    uint32_t bars_used;
    size_t forecast_count;                   /* 0 from a model that makes none. */
    pt_forecast forecasts[PT_MOST_HORIZONS]; /* By rising horizon. */
} pt_answer;
