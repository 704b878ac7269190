#include "core/market/indicators.h"

#include <math.h>

#include "base/host.h"
#include "base/times.h"

enum { FAST_PERIOD = 12, SLOW_PERIOD = 26 };

const char *const pt_feature_names[PT_BAR_FEATURES] = {
    "body",  "up",  "down", "volume", "hour", "weekday",
    "month", "rsi", "cci",  "atr",    "macd", "signal",
};

static size_t at_most(uint64_t count, size_t limit) { return count < limit ? count : limit; }

/* Puts value first in a window of the latest values and returns their mean. Summing afresh, in one
 * order, gives the same bits wherever the history began; a running sum would not. */
static inline double slide(double *window, size_t period, uint64_t count, double value) {
    double sum = value;
#pragma GCC unroll 16
    for (size_t i = period - 1; i > 0; i--) sum += window[i] = window[i - 1];
    window[0] = value;
    return sum / (double)at_most(count, period);
}

/* The plain mean of the first 14 changes, and Wilder's smoothing after them. */
static double rsi(pt_indicators *state, double change) {
    if (state->count > 1) {
        double weight = 1 / (double)at_most(state->count - 1, PT_INDICATOR_PERIOD);
        state->gain += ((change > 0 ? change : 0) - state->gain) * weight;
        state->loss += ((change < 0 ? -change : 0) - state->loss) * weight;
    }
    double moved = state->gain + state->loss;
    return moved > 0 ? 100 * (state->gain / moved) : 50;
}

static double cci(pt_indicators *state, double typical) {
    double mean = slide(state->typical, PT_INDICATOR_PERIOD, state->count, typical);
    size_t known = at_most(state->count, PT_INDICATOR_PERIOD);
    double deviation = 0;
    for (size_t i = 0; i < known; i++) deviation += fabs(state->typical[i] - mean);
    deviation /= (double)known;
    return deviation < 1e-12 * typical ? 0 : (typical - mean) / (0.015 * deviation);
}

static double atr(pt_indicators *state, const pt_bar *bar) {
    double high = bar->high > state->close ? bar->high : state->close;
    double low = bar->low < state->close ? bar->low : state->close;
    return slide(state->range, PT_INDICATOR_PERIOD, state->count, high - low);
}

static double macd(pt_indicators *state, double close) {
    state->fast += (close - state->fast) * (2.0 / (FAST_PERIOD + 1));
    state->slow += (close - state->slow) * (2.0 / (SLOW_PERIOD + 1));
    return state->fast - state->slow;
}

void pt_indicators_push(pt_indicators *state, const pt_bar *bar, float features[PT_BAR_FEATURES]) {
    if (state->count++ == 0) state->close = state->fast = state->slow = bar->close;
    pt_date date = pt_time_split(bar->time);
    double line = macd(state, bar->close);
    features[PT_FEATURE_BODY] = (float)(bar->close - bar->open);
    features[PT_FEATURE_UP] = (float)(bar->high - bar->open);
    features[PT_FEATURE_DOWN] = (float)(bar->low - bar->open);
    features[PT_FEATURE_VOLUME] = (float)(bar->volume / 1000);
    features[PT_FEATURE_HOUR] = (float)date.hour;
    features[PT_FEATURE_WEEKDAY] = (float)date.weekday;
    features[PT_FEATURE_MONTH] = (float)date.month;
    features[PT_FEATURE_RSI] = (float)rsi(state, bar->close - state->close);
    features[PT_FEATURE_CCI] = (float)cci(state, (bar->high + bar->low + bar->close) / 3);
    features[PT_FEATURE_ATR] = (float)atr(state, bar);
    features[PT_FEATURE_MACD] = (float)line;
    features[PT_FEATURE_SIGNAL] = (float)slide(state->macd, PT_SIGNAL_PERIOD, state->count, line);
    state->close = bar->close;
}

float *pt_indicators_table(const pt_bar *bars, size_t count) {
    float *table = pt_host_allocate(count * PT_BAR_FEATURES * sizeof *table);
    pt_indicators state = {0};
    for (size_t i = 0; table && i < count; i++)
        pt_indicators_push(&state, &bars[i], table + i * PT_BAR_FEATURES);
    return table;
}
