/* core/backtest/forecast/study.h: a model's forecasts as a user asks for them: those of the last
 * bar, and how the earlier ones have held. */
#pragma once

#include <stdio.h>

#include "core/forecast/fan.h"
#include "core/forecast/scorecard.h"
#include "core/market/series.h"

typedef struct {
    int64_t from, to; /* INT64_MIN and INT64_MAX if not given. No bar from `to` on is read. */
    uint32_t horizon; /* The only one to keep; 0 for all. */
    unsigned threads; /* 0 for one on each core. */
    const volatile sig_atomic_t *interrupted; /* May be NULL. */
} pt_forecast_options;

#define PT_FORECAST_DEFAULTS                                                                       \
    { .from = INT64_MIN, .to = INT64_MAX }

/* A plain value that borrows the model and the bars. */
typedef struct {
    size_t first, end; /* The bars that get forecasts. */
    /* Those that are scored: the last stretch of them that the model has not seen, if any. */
    pt_scoring scoring;
    size_t seen_bars; /* From first to end. */
    enum { PT_HELD_OUT, PT_POSSIBLY_IN_SAMPLE, PT_IN_SAMPLE } sample;
    int64_t timeframe_seconds;
    uint32_t bars_used;
    bool out_of_range; /* On the last bar. */

    /* A run fills in the rest. */
    pt_forecast latest[PT_MOST_HORIZONS]; /* As many as the card has horizons. */
    pt_scorecard card;
} pt_forecast_study;

/* Checks that the model can forecast these bars, and chooses among them. It runs nothing yet: for
 * every forecast in memory, sweep the model from `first` to `end`. */
pt_code pt_forecast_study_plan(pt_forecast_study *study, const pt_model *model,
                               const pt_bar_file *file, const pt_forecast_options *options,
                               pt_error *err);
/* Makes and scores the forecasts, and writes each to `csv` unless that is NULL. */
pt_code pt_forecast_study_run(pt_forecast_study *study, FILE *csv, pt_error *err);
/* The last bar's forecasts. It borrows from the study. */
pt_fan pt_forecast_study_fan(const pt_forecast_study *study);
