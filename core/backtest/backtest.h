/* core/backtest/backtest.h: a model's decisions on past bars, and what they would have made. */
#pragma once

#include "core/backtest/calibration.h"
#include "core/backtest/figure.h"
#include "core/backtest/setup.h"

enum { PT_SCORED_BARS = 65536 };

/* One decided bar. */
typedef struct {
    pt_action action;
    bool out_of_range;
    int32_t orders; /* After the fill; negative for short. */
    float expected[PT_ACTIONS];
} pt_decided_bar;

typedef struct {
    pt_decided_bar *decisions; /* end - first of them. */
    pt_ledger ledger;
    pt_statistics statistics;
} pt_backtest;

/* Decides exactly as the daemon does, once for each of `count` values of min_edge, into results
 * that the caller frees even on failure. Runs share their outlooks, so where a model sees only the
 * order counts of the account, further values cost next to nothing. calibration may be NULL; it
 * scores every bar up to PT_SCORED_BARS, and evenly spread stretches of a longer range. */
pt_code pt_backtest_run(const pt_backtest_setup *setup, const double *min_edges_bp, size_t count,
                        pt_backtest *results, pt_calibration *calibration, pt_error *err);
void pt_backtest_free(pt_backtest *backtest);

/* The same in stretches, each of which may have another model. Open orders carry over,
 * except to a model that never trades. */
typedef struct pt_walk pt_walk;

/* Returns a walk over the bars from first up to end, which fills in the runs and the calibration;
 * or NULL with err set. */
pt_walk *pt_walk_new(const pt_sim *sim, size_t first, size_t end, pt_backtest *runs, size_t count,
                     pt_calibration *calibration, pt_error *err);
/* Decides on the setup's bars, which begin where the last stretch ended. */
pt_code pt_walk_advance(pt_walk *walk, const pt_backtest_setup *setup, const double *min_edges_bp,
                        pt_error *err);
/* After the last stretch: closes what is open, and works out the statistics. */
void pt_walk_finish(pt_walk *walk);
/* Accepts NULL. */
void pt_walk_free(pt_walk *walk);

/* What the quantiles of buy on bar t, with nothing open, are scored against: that step's reward. */
double pt_backtest_buy_outcome(const pt_sim *sim, size_t t);
