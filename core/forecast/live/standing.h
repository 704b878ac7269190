/* core/forecast/live/standing.h: how a served model has fared, as plain values and in words. */
#pragma once

#include "core/forecast/live/drift.h"

enum {
    PT_LIVE_HORIZONS = 32, /* Of all versions of a model. Past it, its scores start again. */
    PT_LIVE_SYMBOL_BYTES = 256,
    PT_DRIFTS_NAMED = 8,
};

typedef struct {
    uint32_t horizon;
    uint64_t scored, bins[PT_OUTCOME_BINS];
    double loss_bp, rule_loss_bp; /* Sums. */
} pt_live_score;

/* Finds a horizon among `count` scores that rise by it, or puts an empty score in its place. */
pt_live_score *pt_live_score_at(pt_live_score scores[PT_LIVE_HORIZONS], size_t *count,
                                uint32_t horizon);
/* The outcomes at or below one of the forecasts' levels. */
uint64_t pt_live_below(const pt_live_score *score, size_t level);
/* The share of outcomes in the band from 5% to 95%. */
double pt_live_held(const pt_live_score *score);
/* The loss as a share of the rule's; NAN if the price stood still. */
double pt_live_loss_ratio(const pt_live_score *score);

/* A plain value: how the version in service has fared on one market. */
typedef struct {
    char symbol[PT_LIVE_SYMBOL_BYTES];
    uint32_t timeframe_seconds;
    pt_live_score score; /* At the shortest horizon. */
    pt_drift_kind drift;
    uint32_t drift_horizon;
    int64_t drift_since; /* The bar whose forecast raised it. */
} pt_live_market;

typedef struct {
    char text[PT_LIVE_SYMBOL_BYTES + 160];
} pt_live_words;

/* As "EURUSD on bars of 1 hour". The symbol is a client's text. */
pt_live_words pt_live_market_name(const char *symbol, uint32_t timeframe_seconds);
/* The same, followed by how it has drifted and since when. */
pt_live_words pt_live_drift_words(const pt_live_market *market);

/* A plain value: how a model has fared on all markets. */
typedef struct {
    uint64_t decisions[PT_ACTIONS], out_of_range;
    size_t horizon_count;
    pt_live_score scores[PT_LIVE_HORIZONS]; /* Of all versions, by rising horizon. */
    /* The rest is of the version in service. */
    size_t current_count;
    pt_live_score current[PT_LIVE_HORIZONS];
    size_t drift_count;
    pt_live_market drifts[PT_DRIFTS_NAMED]; /* Those of them that were scored last. */
} pt_live_model;
