/* core/train/evaluation.h: how a model's outlooks do on a part of history, in all markets together.
 * Each function takes a forecaster whose net has the parameters to be evaluated. */
#pragma once

#include "core/backtest/backtest.h"
#include "core/backtest/portfolio.h"
#include "core/train/corpus.h"

typedef struct {
    pt_statistics statistics;
    pt_calibration calibration;
    pt_edge_test edge;
} pt_result;

typedef struct {
    double min_edge_bp;
    bool refuted; /* With a min_edge of 0 it loses money, by more than chance. */
    /* It never trades, but would if profits at the rollover counted, or those of holding. */
    bool rollover, drift;
} pt_edge_choice;

/* The loss that chooses a checkpoint, for buy with nothing open on the validation part: the mean
 * pinball loss in basis points, times the cube of the share of the outcomes' variance that
 * `expected` leaves. Direction alone moves the pinball loss too little. */
pt_code pt_evaluate_outlooks(const pt_forecaster *f, const pt_corpus *corpus, double *loss,
                             pt_error *err);
/* Finds a min_edge whose profit on the validation part is `significance` standard errors above 0,
 * even without the rollover and beyond that of holding; or else PT_NEVER_TRADE_BP. */
pt_code pt_evaluate_edge(const pt_forecaster *f, const pt_corpus *corpus, double significance,
                         pt_edge_choice *choice, pt_error *err);
/* Backtests the validation or the test part with the forecaster's min_edge. An empty part gives
 * zeros. */
pt_code pt_evaluate_part(const pt_forecaster *f, const pt_corpus *corpus, bool test,
                         pt_result *result, pt_error *err);
