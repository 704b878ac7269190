/* core/forecast/score.h: how forecasts of one price at one horizon fared, beside a rival's on the
 * same bars: pinball loss with a Diebold-Mariano test, and coverage with a test of its own. */
#pragma once

#include <stdbool.h>

#include "core/forecast/batch_means.h"
#include "core/forecast/forecast.h"

/* The pinball loss of one price's quantiles: the mean over all levels but .025 and .975. */
double pt_score_loss(const float quantiles[PT_FORECAST_LEVELS], double outcome_bp);
/* Whether a rival's loss, summed over so many bars, shows a price that moved too little to judge.
 */
bool pt_score_stood_still(double loss_bp, size_t bars);
/* What became of a forecast made at the close of `bar`, which `horizon` more follow. */
void pt_score_outcomes(double outcomes_bp[PT_PRICES], const pt_bar *bar, uint32_t horizon);

/* The losses of a model and a rival, bar after bar. A plain value, as is a score. */
typedef struct {
    size_t bars;
    double loss, rival_loss; /* Sums. */
    pt_batch_means differences;
} pt_contest;

typedef enum { PT_TOO_FEW_BARS, PT_BETTER, PT_NO_CLEAR_DIFFERENCE, PT_WORSE } pt_standing;

/* Values that too few bars leave undefined are NAN. */
typedef struct {
    double loss_ratio;    /* The model's loss over the rival's. */
    double t, p_value;    /* Diebold-Mariano: t is above 0 if the model is worse; two-sided. */
    pt_standing standing; /* At the 5% level. */
} pt_verdict;

/* For forecasts that reach up to `horizon` bars ahead, and so overlap by that many. */
pt_contest pt_contest_start(uint32_t horizon);
void pt_contest_add(pt_contest *contest, double loss, double rival_loss);
pt_verdict pt_contest_result(const pt_contest *contest);
/* Whether the price moved too little for any verdict. */
bool pt_contest_stood_still(const pt_contest *contest);
/* The fewest scored bars on which the tests give a verdict. */
size_t pt_score_bars_needed(uint32_t horizon);

typedef struct {
    uint32_t horizon;
    pt_price price;
    pt_contest contest;
    /* Outcomes at or below each quantile. */
    size_t below[PT_FORECAST_LEVELS];
    pt_batch_means held; /* 1 where the band held. */
} pt_score;

typedef enum { PT_WIDTH_UNKNOWN, PT_ABOUT_RIGHT, PT_TOO_WIDE, PT_TOO_NARROW } pt_width;

/* A close's band is from its 5% to its 95%. A low's is above its 5%, and a high's up to its 95%. */
typedef struct {
    double held, claimed; /* Shares of the bars. */
    double t, p_value;    /* Of held - claimed; two-sided. */
    /* It is wrong if the test fails at the 5% level and the misses are off by over a fifth. Else
     * it is about right, or unknown if they are off by over a half. */
    pt_width width;
} pt_coverage;

pt_score pt_score_start(uint32_t horizon, pt_price price);
/* Scores the next bar, given both forecasts' quantiles of the price, and returns both losses. */
void pt_score_add(pt_score *score, const float quantiles[PT_FORECAST_LEVELS],
                  const float rival[PT_FORECAST_LEVELS], double outcome_bp, double losses[2]);
pt_coverage pt_score_coverage(const pt_score *score);

/* In plain words, such as "no clear difference" and "too narrow". */
extern const char *const pt_standing_names[], *const pt_width_names[];
