/* core/train/history.h: a market's past, as training reads it. */
#pragma once

#include "core/market/simulator.h"
#include "core/train/split.h"

/* What it points to is borrowed. */
typedef struct {
    pt_market market;
    const pt_sim *sim;
    const float *features; /* pt_indicators_table of the simulator's bars. */
    pt_split parts;
    double typical_return_bp, typical_range_bp; /* Of the training part; both positive. */
} pt_history;

/* Sets the typical sizes, once the rest is filled in. Fails if the price never moves. */
pt_code pt_history_measure(pt_history *history, pt_error *err);

static inline const float *pt_history_bar(const pt_history *history, size_t t) {
    return history->features + t * PT_BAR_FEATURES;
}

/* Writes the model's input for a decision on bar t, and returns the account in it. */
pt_account pt_history_state(const pt_history *history, const pt_position *position, size_t t,
                            float *row);
/* How the price moves during the step of a decision on bar t, in basis points, before costs. */
double pt_history_return(const pt_history *history, size_t t);
/* The ATR of bar t, in basis points. */
double pt_history_range(const pt_history *history, size_t t);
/* Any position that a model could hold on bar t: short, flat or long, each a third of the time. */
pt_position pt_history_position(const pt_history *history, size_t t, uint64_t *random);
