/* core/backtest/calibration.h: how well the quantiles of buy, with nothing open, fit what came. */
#pragma once

#include <stddef.h>

enum { PT_LEVELS = 7 };

/* .05 .1 .25 .5 .75 .9 .95 */
extern const double pt_calibration_levels[PT_LEVELS];

typedef struct {
    size_t bars;                /* Scored so far. */
    double pinball_bp;          /* The mean over bars and levels. */
    double coverage[PT_LEVELS]; /* The share of outcomes at or below each quantile. */
    double constant_pinball_bp; /* Of the best fixed quantiles, in hindsight; set by backtests. */
} pt_calibration;

/* Interpolates a model's `count` levels and quantiles to pt_calibration_levels. */
void pt_calibration_quantiles(float out[PT_LEVELS], const float *levels, const float *quantiles,
                              size_t count);
/* Scores one more bar; start from all zeros. */
void pt_calibration_add(pt_calibration *calibration, const float quantiles[PT_LEVELS],
                        double outcome_bp);
/* Adds all the bars that `part` has scored. */
void pt_calibration_merge(pt_calibration *calibration, const pt_calibration *part);
/* The pinball loss of the outcomes' own quantiles; it sorts them. */
double pt_calibration_constant(double *outcomes_bp, size_t count);
