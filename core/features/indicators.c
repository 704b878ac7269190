/* A bar's shape and volume, and the classical indicators as MetaTrader defines them. */
#include <math.h>
#include <stddef.h>

#include "core/features/feature.h"

/* clang-format off */
#define TYPE {.name = "type", .kind = PT_SETTING_NESTED}
#define RELATIVE {PT_SETTING("relative", FLAG, pt_feature, relative)}
#define PERIOD(key) {PT_SETTING(#key, UINT, pt_feature, key), .min = 1, .max = PT_FEATURE_MOST_PERIOD}
static const pt_setting relative_keys[] = {TYPE, RELATIVE, {0}};
static const pt_setting period_keys[] = {TYPE, PERIOD(period), {0}};
static const pt_setting atr_keys[] = {TYPE, PERIOD(period), RELATIVE, {0}};
static const pt_setting macd_keys[] = {TYPE, PERIOD(fast), PERIOD(slow), RELATIVE, {0}};
static const pt_setting signal_keys[] = {TYPE, PERIOD(fast), PERIOD(slow), PERIOD(period), RELATIVE, {0}};
/* clang-format on */

static const pt_feature usual_period = {.period = 14};
static const pt_feature usual_macd = {.fast = 12, .slow = 26};
static const pt_feature usual_signal = {.fast = 12, .slow = 26, .period = 9};

static size_t at_most(uint64_t count, size_t limit) { return count < limit ? count : limit; }

static float difference(const pt_feature *f, const pt_feature_bar *in, double in_price) {
    if (!f->relative) return (float)in_price;
    return (float)(in_price / (in->bar->close * pt_volatility_level(in->volatility)));
}

static void write_body(const pt_feature *f, const void *state, const pt_feature_bar *in, float *y) {
    (void)state;
    *y = difference(f, in, in->bar->close - in->bar->open);
}

static void write_up(const pt_feature *f, const void *state, const pt_feature_bar *in, float *y) {
    (void)state;
    *y = difference(f, in, in->bar->high - in->bar->open);
}

static void write_down(const pt_feature *f, const void *state, const pt_feature_bar *in, float *y) {
    (void)state;
    *y = difference(f, in, in->bar->low - in->bar->open);
}

const pt_feature_kind pt_feature_body = {"body", relative_keys, .width = 1, .write = write_body};
const pt_feature_kind pt_feature_up = {"up", relative_keys, .width = 1, .write = write_up};
const pt_feature_kind pt_feature_down = {"down", relative_keys, .width = 1, .write = write_down};

/* The usual volume is an exponential mean over this many bars. */
enum { VOLUME_BARS = 100 };
/* This share of it is added on both sides of the ratio, which so stays finite. */
static const double least_volume = 0.05;

static size_t volume_bytes(const pt_feature *f) { return f->relative ? sizeof(double) : 0; }

static uint32_t volume_warm_up(const pt_feature *f) { return f->relative ? 20 * VOLUME_BARS : 0; }

static void update_volume(const pt_feature *f, void *state, const pt_feature_bar *in) {
    double *usual = state;
    if (f->relative) *usual += (in->bar->volume - *usual) / (double)at_most(in->count, VOLUME_BARS);
}

static void write_volume(const pt_feature *f, const void *state, const pt_feature_bar *in,
                         float *y) {
    const double *usual = state, volume = in->bar->volume;
    if (!f->relative)
        *y = (float)(volume / 1000);
    else
        *y = volume > 0 ? logf((float)((volume / *usual + least_volume) / (1 + least_volume))) : 0;
}

const pt_feature_kind pt_feature_volume = {"volume",
                                           relative_keys,
                                           .width = 1,
                                           .sizes_volume = true,
                                           .state_bytes = volume_bytes,
                                           .warm_up = volume_warm_up,
                                           .update = update_volume,
                                           .write = write_volume};

/* A window holds the latest `period` values, each at its bar's count modulo the period. */
static size_t window_bytes(const pt_feature *f) { return f->period * sizeof(double); }

static uint32_t window_warm_up(const pt_feature *f) { return f->period; }

static size_t newest_in(const pt_feature *f, const pt_feature_bar *in) {
    return (uint32_t)in->count % f->period;
}

/* The newest value first, then from the oldest on. Summing afresh, in one order, gives the same
 * bits wherever the history began; a running sum would not. */
static double window_mean(const pt_feature *f, const double *window, const pt_feature_bar *in) {
    size_t newest = newest_in(f, in);
    double sum = 0;
    for (size_t i = newest; i < f->period; i++) sum += window[i];
    for (size_t i = 0; i < newest; i++) sum += window[i];
    return sum / (double)at_most(in->count, f->period);
}

typedef struct {
    double gain, loss;
} rsi;

static size_t rsi_bytes(const pt_feature *f) { return (void)f, sizeof(rsi); }

static uint32_t rsi_warm_up(const pt_feature *f) { return 20 * f->period; }

/* The plain mean of the first changes, and Wilder's smoothing after them. */
static void update_rsi(const pt_feature *f, void *state, const pt_feature_bar *in) {
    rsi *s = state;
    if (in->count == 1) return;
    double change = in->bar->close - in->previous_close;
    double weight = 1 / (double)at_most(in->count - 1, f->period);
    s->gain += ((change > 0 ? change : 0) - s->gain) * weight;
    s->loss += ((change < 0 ? -change : 0) - s->loss) * weight;
}

static void write_rsi(const pt_feature *f, const void *state, const pt_feature_bar *in, float *y) {
    const rsi *s = state;
    double moved = s->gain + s->loss;
    /* After a long flat stretch the ratio would still tell of moves that should be forgotten. */
    double least = in->volatility ? 1e-12 * in->bar->close : 0;
    (void)f;
    *y = moved > least ? (float)(100 * (s->gain / moved)) : 50;
}

const pt_feature_kind pt_feature_rsi = {"rsi",       period_keys,       &usual_period,
                                        1,           .indicator = true, rsi_bytes,
                                        rsi_warm_up, update_rsi,        write_rsi};

static void update_cci(const pt_feature *f, void *state, const pt_feature_bar *in) {
    ((double *)state)[newest_in(f, in)] = (in->bar->high + in->bar->low + in->bar->close) / 3;
}

static void write_cci(const pt_feature *f, const void *state, const pt_feature_bar *in, float *y) {
    const double *window = state, mean = window_mean(f, window, in);
    size_t known = at_most(in->count, f->period), at = newest_in(f, in);
    double typical = window[at], deviation = 0;
    for (size_t age = 0; age < known; age++, at = (at ? at : f->period) - 1)
        deviation += fabs(window[at] - mean);
    deviation /= (double)known;
    *y = deviation < 1e-12 * typical ? 0 : (float)((typical - mean) / (0.015 * deviation));
}

const pt_feature_kind pt_feature_cci = {
    "cci",        period_keys,    &usual_period, 1,        .indicator = true,
    window_bytes, window_warm_up, update_cci,    write_cci};

static void update_atr(const pt_feature *f, void *state, const pt_feature_bar *in) {
    ((double *)state)[newest_in(f, in)] = pt_bar_true_range(in->bar, in->previous_close);
}

static void write_atr(const pt_feature *f, const void *state, const pt_feature_bar *in, float *y) {
    *y = difference(f, in, window_mean(f, state, in));
}

const pt_feature_kind pt_feature_atr = {
    "atr",        atr_keys,       &usual_period, 1,        .sizes_prices = true, .indicator = true,
    window_bytes, window_warm_up, update_atr,    write_atr};

typedef struct {
    double fast, slow;
    double lines[]; /* The signal's window. */
} macd;

static size_t macd_bytes(const pt_feature *f) { return sizeof(macd) + window_bytes(f); }

static uint32_t macd_warm_up(const pt_feature *f) {
    return 10 * (f->slow > f->fast ? f->slow : f->fast) + f->period;
}

static void update_macd(const pt_feature *f, void *state, const pt_feature_bar *in) {
    macd *s = state;
    double close = in->bar->close;
    if (in->count == 1) s->fast = s->slow = close;
    s->fast += (close - s->fast) * (2.0 / (f->fast + 1));
    s->slow += (close - s->slow) * (2.0 / (f->slow + 1));
    if (f->period) s->lines[newest_in(f, in)] = s->fast - s->slow;
}

static void write_macd(const pt_feature *f, const void *state, const pt_feature_bar *in, float *y) {
    const macd *s = state;
    *y = difference(f, in, f->period ? window_mean(f, s->lines, in) : s->fast - s->slow);
}

const pt_feature_kind pt_feature_macd = {
    "macd",     macd_keys,    &usual_macd, 1,         .indicator = true,
    macd_bytes, macd_warm_up, update_macd, write_macd};
const pt_feature_kind pt_feature_signal = {
    "signal",   signal_keys,  &usual_signal, 1,         .indicator = true,
    macd_bytes, macd_warm_up, update_macd,   write_macd};
