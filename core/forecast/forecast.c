#include "core/forecast/forecast.h"

#include <math.h>
#include <stddef.h>

const float pt_forecast_levels[PT_FORECAST_LEVELS] = {0.01f, 0.025f, 0.05f, 0.1f,   0.25f, 0.5f,
                                                      0.75f, 0.9f,   0.95f, 0.975f, 0.99f};

const char *const pt_price_names[PT_PRICES] = {"close", "low", "high"};

void pt_forecast_outcome(double prices[PT_PRICES], const pt_bar *bar, uint32_t horizon) {
    double low = bar[1].low, high = bar[1].high;
    for (uint32_t i = 2; i <= horizon; i++) {
        low = bar[i].low < low ? bar[i].low : low;
        high = bar[i].high > high ? bar[i].high : high;
    }
    prices[PT_PRICE_CLOSE] = bar[horizon].close;
    prices[PT_PRICE_LOW] = low;
    prices[PT_PRICE_HIGH] = high;
}

/* No forecast goes beyond this many e-foldings of the price, so that all are finite and above 0. */
static const float widest_log_return = 10;

/* Most returns are small, and for those a short series is as exact as expm1f and vectorises. */
static inline float small_to_basis_points(float x) {
    float tail = 1.0f / 24 + x * (1.0f / 120 + x * (1.0f / 720 + x * (1.0f / 5040)));
    return 1e4f * (x + x * x * (0.5f + x * (1.0f / 6 + x * tail)));
}

static inline __attribute__((always_inline)) void
to_basis_points(float *restrict bp, const float *restrict quantiles, size_t count, float unit) {
    const size_t in_vectors = count / 8 * 8;
    static const float small = 0.25f;
    int large = 0;
    for (size_t i = 0; i < in_vectors; i++) {
        bp[i] = small_to_basis_points(quantiles[i] * unit);
        large |= fabsf(quantiles[i] * unit) > small;
    }
    for (size_t i = large ? 0 : in_vectors; i < count; i++) {
        float x = quantiles[i] * unit;
        bp[i] = fabsf(x) > small ? 1e4f * expm1f(copysignf(fminf(fabsf(x), widest_log_return), x))
                                 : small_to_basis_points(x);
    }
}

/* Straight between the levels, with exponential tails through the two outermost on each side. */
static float mean_of(const float q[PT_FORECAST_LEVELS]) {
    enum { LAST = PT_FORECAST_LEVELS - 1 };
    const float *level = pt_forecast_levels, decay = 1 / logf(level[1] / level[0]);
    float mean =
        level[0] * (q[0] - decay * (q[1] - q[0]) + q[LAST] + decay * (q[LAST] - q[LAST - 1]));
    for (size_t i = 0; i < LAST; i++) mean += (level[i + 1] - level[i]) * (q[i] + q[i + 1]) / 2;
    return mean;
}

/* Rounding must not let a quantile fall. */
static void copy_rising(float *rising, const float *quantiles) {
    float below = -INFINITY;
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
        rising[i] = below = quantiles[i] > below ? quantiles[i] : below;
}

void pt_forecast_price_from_log_returns(float bp[PT_FORECAST_LEVELS], float unit,
                                        const float quantiles[PT_FORECAST_LEVELS]) {
    float rounded[PT_FORECAST_LEVELS];
    to_basis_points(rounded, quantiles, PT_FORECAST_LEVELS, unit);
    copy_rising(bp, rounded);
}

void pt_forecast_from_log_returns(pt_forecast *forecast, uint32_t horizon, float unit,
                                  const float *quantiles) {
    float bp[PT_PRICES * PT_FORECAST_LEVELS];
    to_basis_points(bp, quantiles, sizeof bp / sizeof *bp, unit);
    for (size_t price = 0; price < PT_PRICES; price++)
        copy_rising(forecast->quantiles[price], bp + price * PT_FORECAST_LEVELS);
    const float *close = forecast->quantiles[PT_PRICE_CLOSE];
    float *low = forecast->quantiles[PT_PRICE_LOW], *high = forecast->quantiles[PT_PRICE_HIGH];
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
        low[i] = low[i] < close[i] ? low[i] : close[i];
        high[i] = high[i] > close[i] ? high[i] : close[i];
    }
    forecast->horizon = horizon;
    forecast->expected = mean_of(close);
}
