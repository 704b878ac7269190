/* core/forecast/live/drift.h: whether forecasts of one market at one horizon have gone wrong by
 * more than chance. Each way of being wrong has a CUSUM test (Page, 1954). */
#pragma once

#include "core/forecast/forecast.h"

/* An outcome's bin is the number of quantiles that it lies above. */
enum { PT_OUTCOME_BINS = PT_FORECAST_LEVELS + 1 };

typedef enum {
    PT_NO_DRIFT,
    PT_DRIFT_WIDE,
    PT_DRIFT_NARROW,
    PT_DRIFT_HIGH,
    PT_DRIFT_LOW,
    PT_DRIFT_LOSS,
    PT_DRIFT_KINDS
} pt_drift_kind;

/* What the forecasts are, such as "too wide". */
extern const char *const pt_drift_names[PT_DRIFT_KINDS];

/* A plain value that starts as zeros. */
typedef struct {
    float evidence[PT_DRIFT_KINDS];
    pt_drift_kind kind; /* It stays until the evidence for it has gone. */
} pt_drift;

/* A settled forecast, beside the built-in rule's. */
typedef struct {
    uint32_t horizon, bin;
    const float *quantiles, *rule;
    double loss_bp, rule_loss_bp;
} pt_graded;

pt_graded pt_grade(uint32_t horizon, const float quantiles[PT_FORECAST_LEVELS],
                   const float rule[PT_FORECAST_LEVELS], double outcome_bp);
void pt_drift_add(pt_drift *drift, const pt_graded *graded);
