/* core/backtest/stretch.h: one fold's model on one market's bars. */
#pragma once

#include "core/backtest/study.h"

/* It must not move. */
typedef struct {
    pt_backtest_setup setup; /* Without bars if the market has none in the fold. */
    pt_forecaster forecaster;
    pt_table *table;
} pt_stretch;

/* Readies the bars of a market's run that fall to this fold for the study's forecaster, which must
 * be that fold's. Close the stretch whatever this returns. */
pt_code pt_stretch_open(pt_stretch *stretch, const pt_study *study, size_t fold,
                        const pt_market_run *market, pt_error *err);
void pt_stretch_close(pt_stretch *stretch);
/* A sweep of the fold's forecasts on those bars, yet without its callbacks. It counts bars from the
 * setup's `table_first`. */
pt_sweep pt_stretch_sweep(const pt_study *study, size_t fold, const pt_backtest_setup *bars);

typedef pt_code pt_stretch_visitor(void *context, const pt_market_run *market, pt_sweep sweep,
                                   pt_error *err);
/* Visits such a sweep for each market and fold of the range asked for, in the order of a table of
 * forecasts. A file's last bars are among them: they have no fill, but they have forecasts. */
pt_code pt_stretch_each_sweep(const pt_study *study, pt_stretch_visitor *visit, void *context,
                              pt_error *err);
