#include "core/forecast/baseline.h"

#include <math.h>

#include "base/times.h"

enum {
    FAST_BARS = 8,
    SLOW_BARS = 150,
    SEASON_VISITS = 50,
    SEASON_PRIOR = 4, /* A new slot counts as having had this many usual bars. */
    MOST_RANGES = 6,  /* So that a crash or a hole in the history does not linger for months. */
};

static const float least_range = 1e-7f, least_size = 0.1f;

/* Quantiles of a log return over h bars, in units of the true range times sqrt(h). The high
 * mirrors the low. Over one bar the low often stays above the last close; over many, hardly ever.
 */
static const float close_shape[PT_FORECAST_LEVELS] = {-1.76f, -1.38f, -1.09f, -0.81f, -0.4f, 0,
                                                      0.4f,   0.81f,  1.09f,  1.38f,  1.76f};
static const float one_bar_low_shape[PT_FORECAST_LEVELS] = {
    -2.17f, -1.69f, -1.39f, -1.09f, -0.71f, -0.39f, -0.15f, 0, 0.09f, 0.27f, 0.53f};
static const float many_bar_low_shape[PT_FORECAST_LEVELS] = {
    -2.2f, -1.71f, -1.4f, -1.11f, -0.74f, -0.42f, -0.2f, -0.08f, -0.03f, -0.01f, 0.02f};

static float larger(float a, float b) { return a > b ? a : b; }

/* Dividing by the mean size keeps the season and the level from drifting in opposite ways. */
static void learn_season(pt_baseline *b, size_t slot, float surprise) {
    b->slots += b->visits[slot] == 0;
    b->visits[slot] += b->visits[slot] < SEASON_VISITS;
    const float size = 1 + b->season[slot], mean_size = 1 + b->season_sum / (float)b->slots;
    const float seen = larger(size * surprise / mean_size, least_size);
    const float step = (seen - size) / (float)(b->visits[slot] + SEASON_PRIOR);
    b->season[slot] += step;
    b->season_sum += step;
}

static void enter_quarter(pt_baseline *b, int64_t quarter) {
    if (b->count)
        b->ahead[b->quarter % PT_BASELINE_SLOTS] =
            (uint8_t)((quarter - b->quarter) % PT_BASELINE_SLOTS);
    b->last_run = b->run ? b->run : 1;
    b->run = 0;
    b->quarter = quarter;
}

void pt_baseline_push(pt_baseline *b, const pt_bar *bar) {
    const int64_t quarter = (bar->time - PT_TIME_FIRST) / (PT_DAY / PT_BASELINE_SLOTS);
    const size_t slot = (size_t)quarter % PT_BASELINE_SLOTS;
    if (!b->count || quarter != b->quarter) enter_quarter(b, quarter);
    b->run++;

    const double before = b->count ? b->close : bar->open;
    const double true_range = pt_bar_true_range(bar, before);
    const double middle = (bar->low < before ? bar->low : before) + true_range / 2;
    float range = larger((float)(true_range / middle) / (1 + b->season[slot]), least_range);
    const float most = MOST_RANGES * larger(b->fast, b->slow);
    if (b->count > FAST_BARS && range > most) range = most;
    if (b->count > FAST_BARS) learn_season(b, slot, 2 * range / (b->fast + b->slow));
    b->count += b->count < SLOW_BARS;
    b->fast += (range - b->fast) / (float)(b->count < FAST_BARS ? b->count : FAST_BARS);
    b->slow += (range - b->slow) / (float)b->count;
    b->close = bar->close;
}

/* The sum of the squared sizes of the next bars, if they come at the times that they last did. */
static float season_ahead(const pt_baseline *b, uint32_t bars) {
    size_t slot = (size_t)b->quarter % PT_BASELINE_SLOTS;
    uint32_t in_slot = b->last_run > b->run ? b->last_run - b->run : 0;
    float sum = 0;
    for (;; in_slot = b->last_run) {
        const float size = 1 + b->season[slot];
        if (in_slot >= bars || !b->ahead[slot]) return sum + (float)bars * size * size;
        sum += (float)in_slot * size * size;
        bars -= in_slot;
        slot += b->ahead[slot];
        if (slot >= PT_BASELINE_SLOTS) slot -= PT_BASELINE_SLOTS;
    }
}

static float unit_ahead(const pt_baseline *b, uint32_t horizon) {
    const float recent = 0.75f / sqrtf(sqrtf((float)horizon));
    return (recent * b->fast + (1 - recent) * b->slow) * sqrtf(season_ahead(b, horizon));
}

void pt_baseline_close(const pt_baseline *b, uint32_t horizon,
                       float quantiles[PT_FORECAST_LEVELS]) {
    pt_forecast_price_from_log_returns(quantiles, unit_ahead(b, horizon), close_shape);
}

void pt_baseline_forecast(const pt_baseline *b, uint32_t horizon, pt_forecast *forecast) {
    const float h = (float)horizon;
    float shape[PT_PRICES][PT_FORECAST_LEVELS];
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
        const float many = many_bar_low_shape[i], low = many + (one_bar_low_shape[i] - many) / h;
        shape[PT_PRICE_CLOSE][i] = close_shape[i];
        shape[PT_PRICE_LOW][i] = low;
        shape[PT_PRICE_HIGH][PT_FORECAST_LEVELS - 1 - i] = -low;
    }
    pt_forecast_from_log_returns(forecast, horizon, unit_ahead(b, horizon), (const float *)shape);
}
