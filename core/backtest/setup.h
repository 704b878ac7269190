/* core/backtest/setup.h: a model, and the bars that it is to decide on. */
#pragma once

#include "core/forecast/forecaster.h"
#include "core/market/simulator.h"

/* All of it is borrowed. */
typedef struct {
    const pt_forecaster *forecaster; /* With a net. */
    const pt_sim *sim;
    const pt_table *table; /* Of the simulator's bars, at least up to `end`. */
    /* The bars decided on: bars_needed - 1 <= first < end <= sim->count - 2. */
    size_t first, end;
    /* The model is told each bar's cost, as a client may tell it, and not the one it was saved
     * with. */
    bool present_costs;
    size_t table_first; /* The simulator's bar with which the table begins. */
} pt_backtest_setup;

/* Writes the input row of a decision on bar t. */
pt_query pt_backtest_ask(const pt_backtest_setup *setup, const pt_position *position, size_t t,
                         float *row);
