/* core/forecast/forecast.h: where the price may go within some bars. It is about the market alone:
 * no account and no cost bears on it. */
#pragma once

#include <math.h>
#include <stddef.h>

#include "core/market/market.h"

enum { PT_FORECAST_LEVELS = 11, PT_FORECAST_MEDIAN = PT_FORECAST_LEVELS / 2 };
/* The places of some levels, by their percentages. */
enum { PT_FORECAST_5 = 2, PT_FORECAST_25 = 4, PT_FORECAST_75 = 6, PT_FORECAST_95 = 8 };

/* The last bar's close, and the lowest low and the highest high on the way. */
typedef enum { PT_PRICE_CLOSE, PT_PRICE_LOW, PT_PRICE_HIGH, PT_PRICES } pt_price;

/* In basis points of the close at which it was made: 1e4 * (price / close - 1). */
typedef struct {
    uint32_t horizon; /* In bars. */
    float expected;   /* The mean of the close. */
    /* Never falling with the level, and low <= close <= high at each. */
    float quantiles[PT_PRICES][PT_FORECAST_LEVELS];
} pt_forecast;

/* .01 .025 .05 .1 .25 .5 .75 .9 .95 .975 .99 */
extern const float pt_forecast_levels[PT_FORECAST_LEVELS];
/* close, low, high. */
extern const char *const pt_price_names[PT_PRICES];

/* The prices that settle a forecast made at the close of `bar`, which `horizon` more follow. */
void pt_forecast_outcome(double prices[PT_PRICES], const pt_bar *bar, uint32_t horizon);
/* Makes a forecast from the ordered quantiles [PT_PRICES][PT_FORECAST_LEVELS] of finite log
 * returns, given as multiples of `unit`. */
void pt_forecast_from_log_returns(pt_forecast *forecast, uint32_t horizon, float unit,
                                  const float *quantiles);
/* The same for the quantiles of one price alone. */
void pt_forecast_price_from_log_returns(float bp[PT_FORECAST_LEVELS], float unit,
                                        const float quantiles[PT_FORECAST_LEVELS]);

/* The mean, over `count` levels, of the loss of their quantiles for one outcome. */
static inline double pt_pinball_loss(const float *levels, const float *quantiles, size_t count,
                                     double outcome) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double miss = outcome - quantiles[i];
        sum += miss * (levels[i] - 0.5) + 0.5 * fabs(miss); /* Without a branch to mispredict. */
    }
    return sum / (double)count;
}
