/* core/backtest/period.h: the results on one range of time, of each market and of all together. */
#pragma once

#include "core/backtest/backtest.h"
#include "core/backtest/portfolio.h"
#include "core/forecast/tally.h"

/* Of one market, or of several. */
typedef struct {
    int64_t first_time, last_time; /* Of the bars decided on. */
    size_t decisions;
    size_t seen_bars; /* Of those: the ones that the model was trained or validated on, */
    size_t out_of_range_bars;
    size_t runs; /* Judged on these bars, the model's own included. */
    pt_portfolio model, buy_and_hold;
    pt_calibration calibration;
} pt_outcome;

typedef struct {
    size_t index; /* In the basket. */
    const char *name;
    const pt_sim *sim;
    const pt_rollover *rollover;
    size_t first, end;               /* The bars decided on; at least one. */
    pt_backtest model, buy_and_hold; /* The latter has no decisions. */
    pt_scorecard forecasts;          /* Beside the built-in rule. */
    pt_outcome outcome;
} pt_market_run;

typedef struct {
    pt_market_run *markets; /* Those of the basket that have bars in the range. */
    size_t count;
    pt_outcome outcome;
    pt_tally forecasts;
} pt_period;

/* Works out the rest of the outcomes, once the model has run on each market and its seen bars and
 * calibration are known. */
pt_code pt_period_finish(pt_period *period, size_t runs, pt_error *err);
void pt_period_free(pt_period *period);
