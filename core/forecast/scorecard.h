/* core/forecast/scorecard.h: a model's scores for every horizon and price on a range of bars,
 * beside the built-in rule or another model, and the one verdict that they add up to. */
#pragma once

#include "core/forecast/baseline.h"
#include "core/forecast/score.h"
#include "core/forecast/sweep.h"

enum { PT_RECENT_FORECASTS = 168 };

/* A forecast of the close, and what became of it. */
typedef struct {
    int64_t time;
    float quantiles[PT_FORECAST_LEVELS], outcome_bp;
} pt_settled;

/* A plain value of about 40 KB. */
typedef struct {
    bool against_rule;    /* Else against another model. */
    bool closes_only;     /* Its lows and highs are not scored. */
    size_t horizon_count; /* 0 if there is nothing to compare. */
    pt_score scores[PT_MOST_HORIZONS][PT_PRICES];
    /* Each bar's losses summed over the prices and, each divided by its square root, over the
     * shortest horizons: those that have bars enough for a test, and at least one. */
    pt_contest overall;
    size_t overall_horizons;
    /* The newest at the shortest horizon, for pictures. Bar i of `overall` is at i % the size. */
    pt_settled recent[PT_RECENT_FORECASTS];
} pt_scorecard;

/* All of it is borrowed. */
typedef struct {
    const pt_model *model;
    const pt_model *rival; /* NULL for the built-in rule. */
    /* Checked. A forecast is scored if it is settled within these. */
    const pt_bar *bars;
    size_t count;
    size_t first, end;                        /* The bars whose forecasts are scored. */
    uint32_t horizon;                         /* The only one to score; 0 for all that both make. */
    unsigned threads;                         /* 0 for one on each core. */
    const volatile sig_atomic_t *interrupted; /* May be NULL. */
} pt_scoring;

/* For a model or a rival that makes no forecasts, it succeeds with an empty card. */
pt_code pt_scorecard_measure(pt_scorecard *card, const pt_scoring *scoring, pt_error *err);

static inline pt_verdict pt_scorecard_result(const pt_scorecard *card) {
    return pt_contest_result(&card->overall);
}

static inline pt_price pt_scorecard_prices(const pt_scorecard *card) {
    return card->closes_only ? PT_PRICE_CLOSE + 1 : PT_PRICES;
}

/* Adds a forecast of the close, and the rule's, to a card that began as zeros. The verdict is that
 * of the shortest horizon alone. Horizons beyond the first PT_MOST_HORIZONS to come are left out.
 */
void pt_scorecard_add_close(pt_scorecard *card, uint32_t horizon, int64_t time,
                            const float quantiles[PT_FORECAST_LEVELS],
                            const float rule[PT_FORECAST_LEVELS], double outcome_bp);

/* pt_scorecard_measure in steps, for a caller who has other uses for the sweep's forecasts. */
typedef struct {
    pt_scorecard *card;
    pt_scoring scoring;
    size_t places[PT_SWEEP_MODELS][PT_MOST_HORIZONS]; /* Of the card's horizons in each model's. */
    pt_baseline rule;
    size_t rule_bars;
} pt_scorer;

void pt_scorer_start(pt_scorer *scorer, pt_scorecard *card, const pt_scoring *scoring);
/* Takes the next block of a sweep of the model and any rival, which may pass the scored range. */
void pt_scorer_take(pt_scorer *scorer, const pt_sweep_block *block);
