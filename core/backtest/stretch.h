/* core/backtest/stretch.h: one fold's model on one market's bars. */
#pragma once

#include "core/backtest/study.h"

/* It must not move. */
typedef struct {
    pt_backtest_setup setup; /* Without bars if the market has none in the fold. */
    pt_forecaster forecaster;
    pt_table *table;
} pt_stretch;

/* The bars of a market's run that fall to this fold, with those that its model is given as history:
 * all of them for the first fold, and for a later one what a client sends to a new model. */
pt_backtest_setup pt_stretch_bars(const pt_study *study, size_t fold, const pt_market_run *market);
/* Readies those bars for the study's forecaster, which must be that fold's. Close the stretch
 * whatever this returns. */
pt_code pt_stretch_open(pt_stretch *stretch, const pt_study *study, size_t fold,
                        const pt_market_run *market, pt_error *err);
void pt_stretch_close(pt_stretch *stretch);
/* A sweep of the fold's forecasts on those bars, yet without its callbacks. It counts bars from the
 * setup's `table_first`. */
pt_sweep pt_stretch_sweep(const pt_study *study, size_t fold, const pt_backtest_setup *bars);
/* The same for a market's bars in the fold, with the file's last ones: they have no fill, but they
 * have forecasts. */
pt_sweep pt_stretch_all_forecasts(const pt_study *study, size_t fold, const pt_market_run *market);
