/* core/backtest/backtest.h: a model's decisions on past bars, and what they would have made. */
#pragma once

#include "core/backtest/calibration.h"
#include "core/backtest/setup.h"
#include "core/backtest/statistics.h"

enum { PT_SCORED_BARS = 65536 };

/* One decided bar. */
typedef struct {
    pt_action action;
    bool out_of_range;
    int32_t orders; /* After the fill; negative for short. */
    float expected[PT_ACTIONS];
} pt_decision;

typedef struct {
    pt_decision *decisions; /* end - first of them. */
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

/* What the quantiles of buy on bar t, with nothing open, are scored against: that step's reward. */
double pt_backtest_buy_outcome(const pt_sim *sim, size_t t);
