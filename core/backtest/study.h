/* core/backtest/study.h: a backtest as a user asks for it: of which model, or of a walk-forward
 * test's models in turn; on which markets and bars; at what costs; and beside what. */
#pragma once

#include "base/progress.h"
#include "core/backtest/basket.h"
#include "core/backtest/period.h"
#include "core/backtest/seen.h"

typedef struct {
    int64_t from, to;         /* INT64_MIN and INT64_MAX if not given. */
    double min_edge_bp;       /* Instead of the model's, to explore; else NAN. */
    const char *backend;      /* As for pt_device_open. */
    const json_t *other_runs; /* As in runs.h, besides those in the model's record. May be NULL. */
    unsigned threads;         /* For the forecasts; 0 for one on each core. */
    void (*progress)(void *context, const pt_progress *progress); /* May be NULL. */
    void *context;
    const volatile sig_atomic_t *interrupted; /* If given and set, the study fails promptly. */
} pt_study_options;

#define PT_STUDY_DEFAULTS                                                                          \
    { .from = INT64_MIN, .to = INT64_MAX, .min_edge_bp = NAN, .backend = "cpu" }

/* A model, and the bars that it decides on: those from `from` up to `to`. */
typedef struct {
    const pt_model *model;
    int64_t from, to;
    /* The study fills these in, over all markets. */
    size_t orders;
    double net_bp;
} pt_study_fold;

/* It borrows the models and the basket, and must not move. */
typedef struct {
    const pt_basket *basket;
    pt_study_options options;
    pt_study_fold *folds; /* One, unless it is a walk-forward test. */
    size_t fold_count;
    bool walk_forward;
    const pt_model *model; /* The last fold's, */
    pt_seen seen;          /* and the bars that it has seen. */
    pt_sim *sims;          /* One for each of the basket's markets. */
    pt_rollover *rollovers;
    /* The last is the range asked for. If that holds both seen and unseen bars, the last stretch of
     * unseen ones comes before it. */
    pt_period periods[2];
    size_t period_count;

    pt_device *device;
    pt_forecaster forecaster; /* Of `model`. */
} pt_study;

static inline const pt_period *pt_study_asked(const pt_study *study) {
    return &study->periods[study->period_count - 1];
}

static inline bool pt_study_explores(const pt_study *study) {
    return !isnan(study->options.min_edge_bp);
}
