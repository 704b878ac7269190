/* core/backtest/study.h: a saved model's backtest as a user asks for it: on which bars, at what
 * costs, and beside what. */
#pragma once

#include "core/backtest/backtest.h"
#include "core/backtest/seen.h"
#include "core/market/bar_file.h"

typedef struct {
    int64_t from, to;    /* INT64_MIN and INT64_MAX if not given. */
    pt_costs costs;      /* What is not given is as the model saved it. */
    const char *backend; /* As for pt_device_open. */
} pt_study_options;

typedef struct {
    pt_backtest_setup setup;
    size_t seen_bars; /* Those among its bars that the model was trained or validated on. */
    pt_backtest model, buy_and_hold; /* The latter has no decisions. */
    pt_calibration calibration;
} pt_period;

/* It borrows the model and the bars, and must not move. */
typedef struct {
    const pt_model *model;
    pt_seen seen;
    pt_sim sim;
    /* The last is the range asked for. If that holds both seen and unseen bars, the last stretch of
     * unseen ones comes before it. */
    pt_period periods[2];
    size_t period_count;

    pt_device *device;
    pt_forecaster forecaster;
    pt_table *table;
    bool present_costs;
} pt_study;

/* Fills in a study that the caller frees, even on failure. Without a `from`, it keeps to bars that
 * the model has not seen. */
pt_code pt_study_run(pt_study *study, const pt_model *model, const pt_bar_file *file,
                     const pt_study_options *options, pt_error *err);
void pt_study_free(pt_study *study);

static inline const pt_period *pt_study_asked(const pt_study *study) {
    return &study->periods[study->period_count - 1];
}
