/* core/train/evaluation.h: how a trading model does on a part of history. */
#pragma once

#include "core/backtest/backtest.h"
#include "core/train/history.h"

/* For pt_judge_loss, wherever direction matters more than the distribution's width. */
enum { PT_DIRECTION_EMPHASIS = 3 };
/* A min_edge that no forecast reaches. */
#define PT_NEVER_TRADE_BP 1e9

/* Both are borrowed. The net runs the model's program with the parameters to be judged. */
typedef struct {
    const pt_history *history;
    const pt_model *model;
    pt_net *net;
} pt_judge;

typedef struct {
    pt_statistics statistics;
    pt_calibration calibration;
} pt_result;

typedef struct {
    double min_edge_bp;
    pt_statistics unguarded; /* With a min_edge of 0. */
    bool rollover;           /* It never trades, but would if profits around midnight counted. */
} pt_edge_choice;

/* Scores the forecast for buy with nothing open on the validation part: the mean pinball loss in
 * basis points, times the share of the outcomes' variance that `expected` leaves, to the power of
 * `emphasis`. Direction moves the pinball loss by less than a change in the price's level does. */
pt_code pt_judge_loss(const pt_judge *judge, double emphasis, double *loss, pt_error *err);
/* Finds a min_edge whose profit on the validation part is `significance` standard errors above 0,
 * even without the hours around midnight; or else PT_NEVER_TRADE_BP. */
pt_code pt_judge_edge(const pt_judge *judge, double significance, pt_edge_choice *choice,
                      pt_error *err);
/* Backtests a part that is not empty, with the model's min_edge. */
pt_code pt_judge_part(const pt_judge *judge, const pt_part *part, pt_result *result, pt_error *err);
