/* What the built-in model promises, on simulated markets that it was not trained on. */
#include "base/random.h"
#include "core/forecast/baseline.h"
#include "core/forecast/forecaster.h"
#include "core/forecast/score.h"
#include "core/model/base.h"
#include "core/pretrain/feed.h"
#include "tests/support/suite.h"

enum { BARS = 7000, MARKETS = 40, HORIZONS = 3, VALUES = PT_PRICES * PT_FORECAST_LEVELS };

typedef struct {
    pt_forecast at[HORIZONS];
} forecasts;

static pt_error err;
static pt_model *model;
static pt_device *device;
static pt_forecaster forecaster;
static pt_bar bars[BARS];

static void open_base(void) {
    pt_test_ok(model = pt_base_model(&err), &err);
    pt_test_ok(device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err), &err);
    pt_test_ok(!pt_forecaster_open(&forecaster, model, PT_HEADS, device, &err), &err);
}

static void close_base(void) {
    pt_forecaster_close(&forecaster);
    pt_device_close(device);
    pt_model_free(model);
}

static forecasts forecasts_at(const pt_table *table, size_t t) {
    float row[512] = {0}, output[HORIZONS * VALUES];
    forecasts made;
    pt_table_row(table, forecaster.features, t, row);
    if (pt_forecaster_run(&forecaster, row, 1, output, &err) ||
        pt_forecaster_check(&forecaster, output, &err))
        ck_abort_msg("bar %zu: %s", t, err.message);
    for (size_t h = 0; h < HORIZONS; h++)
        pt_forecaster_forecast(&forecaster, pt_table_units(table, t), output, h, &made.at[h]);
    return made;
}

/* From the `history` bars that end before `end`. */
static forecasts forecasts_of(size_t end, size_t history) {
    const pt_features *f = forecaster.features;
    pt_table *table = pt_table_init(malloc(pt_table_bytes(f, 1)), f, 1);
    pt_table_append(table, f, bars + end - history, history);
    forecasts made = forecasts_at(table, history - 1);
    free(table);
    return made;
}

/* Within a share of each horizon's largest value. */
static void expect_alike(forecasts a, forecasts b, float share) {
    for (size_t h = 0; h < HORIZONS; h++) {
        float largest = 0, difference = 0;
        for (size_t p = 0; p < PT_PRICES; p++)
            for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
                largest = fmaxf(largest, fabsf(a.at[h].quantiles[p][i]));
                difference =
                    fmaxf(difference, fabsf(a.at[h].quantiles[p][i] - b.at[h].quantiles[p][i]));
            }
        ck_assert_float_le(difference, share * largest);
    }
}

/* From the .05 to the .95 quantile of the next close. */
static double width_of(forecasts made) {
    return made.at[0].quantiles[PT_PRICE_CLOSE][8] - made.at[0].quantiles[PT_PRICE_CLOSE][2];
}

static void scale_prices(pt_bar *bar, double by) {
    bar->open *= by, bar->high *= by, bar->low *= by, bar->close *= by;
}

START_TEST(it_is_small) {
    ck_assert_uint_le(forecaster.features->bars_needed, 64);
    ck_assert_uint_le(forecaster.features->bars_wanted, 8192);
    ck_assert_uint_le(pt_table_bytes(forecaster.features, 1), 58000);
    ck_assert_uint_le(pt_model_program(model)->param_count * sizeof(float), 900000);
}

START_TEST(the_scales_and_the_zone_change_nothing) {
    for (uint64_t seed = 0; seed < MARKETS; seed++) {
        size_t count = 64 + 100 * seed;
        pt_feed_simulate(seed, bars, count);
        forecasts before = forecasts_of(count, count);
        for (size_t t = 0; t < count; t++) bars[t].time += 5 * PT_HOUR + 45 * PT_MINUTE;
        expect_alike(before, forecasts_of(count, count), 0);
        for (size_t t = 0; t < count; t++) {
            scale_prices(&bars[t], seed % 2 ? 3.7e-9 : 1.3e8);
            bars[t].volume *= seed % 4 < 2 ? 7e-6 : 3e9;
        }
        expect_alike(before, forecasts_of(count, count), 1e-5f);
    }
}

START_TEST(later_bars_change_no_earlier_forecast) {
    for (uint64_t seed = 0; seed < MARKETS / 4; seed++) {
        pt_feed_simulate(seed, bars, BARS);
        pt_table *whole = pt_table_of(forecaster.features, bars, BARS);
        for (size_t count = 64; count < BARS; count *= 3)
            expect_alike(forecasts_of(count, count), forecasts_at(whole, count - 1), 0);
        free(whole);
    }
}

/* Makes the moves of the bars before `end` so many times as large, and their volume its square. */
static void change_regime(size_t end, double by) {
    double anchor = bars[end].open;
    for (pt_bar *bar = bars; bar < bars + end; bar++) {
        double *prices[] = {&bar->open, &bar->high, &bar->low, &bar->close};
        for (size_t i = 0; i < 4; i++) *prices[i] = anchor * pow(*prices[i] / anchor, by);
        bar->volume *= by * by;
    }
}

START_TEST(it_forgets_what_lies_beyond_bars_wanted) {
    size_t wanted = forecaster.features->bars_wanted;
    for (uint64_t seed = 0; seed < MARKETS; seed++) {
        pt_feed_simulate(100 * (uint64_t)_i + seed, bars, BARS);
        change_regime(BARS - wanted, (const double[]){1, 30, 0.01}[_i]);
        expect_alike(forecasts_of(BARS, BARS), forecasts_of(BARS, wanted), 0.002f);
    }
}

/* Hourly bars that move by 10 bp, so that a fair width is 33 bp. */
static void make_plain_market(void) {
    uint64_t seed = 1;
    double close = 1;
    for (size_t t = 0; t < BARS; t++) {
        pt_bar *bar = &bars[t];
        *bar = (pt_bar){(int64_t)t * PT_HOUR, close, close, close, .volume = 100};
        for (int part = 0; part < 25; part++) {
            close *= exp(0.0002 * pt_random_normal(&seed));
            bar->high = fmax(bar->high, close);
            bar->low = fmin(bar->low, close);
        }
        bar->close = close;
    }
}

START_TEST(it_recovers_from_odd_bars) {
    enum { NOTHING, NO_VOLUME, HOLE, FLAT, CRASH, BAD_WICK, AT = 1000 };
    make_plain_market();
    for (size_t t = 0; t < BARS; t++) {
        pt_bar *bar = &bars[t];
        if (_i == NO_VOLUME) bar->volume = 0;
        if (_i == HOLE && t >= AT) bar->time += 200 * PT_DAY + 5 * PT_HOUR;
        if (_i == FLAT && t < AT && t >= AT - 48)
            bar->open = bar->high = bar->low = bar->close = bars[AT].open;
        if (_i == CRASH && t >= AT) scale_prices(bar, 0.55);
        if (_i == BAD_WICK && t == AT) bar->low /= 1000;
    }
    for (size_t after = 1; after < 200; after += 7) {
        double width = width_of(forecasts_of(AT + after, AT + after)) / 33;
        double most = _i < FLAT || after > 40 ? 1.5 : 8;
        ck_assert_msg(width < most && width > 1 / most, "%g after %zu bars", width, after);
    }
}

START_TEST(a_short_stall_of_the_feed_leaves_the_band_wide) {
    enum { AT = 1000 };
    make_plain_market();
    const double close = bars[AT - 1].close;
    for (size_t t = AT; t < AT + 6; t++) {
        bars[t] = (pt_bar){bars[t].time, close, close, close, close, .volume = 100 * _i};
        ck_assert_double_gt(width_of(forecasts_of(t + 1, t + 1)), 33 / 2.0);
    }
}

START_TEST(a_break_to_twenty_times_the_volatility_is_followed_within_a_few_bars) {
    enum { AT = 1000 };
    make_plain_market();
    change_regime(AT, 1 / 20.0);
    for (size_t t = 0; t < AT; t++) bars[t].volume = 100;
    ck_assert_double_gt(width_of(forecasts_of(AT + 5, AT + 5)), 33 / 2.0);
}

START_TEST(a_market_that_never_moves_gets_narrow_forecasts) {
    for (size_t t = 0; t < BARS; t++)
        bars[t] = (pt_bar){(int64_t)t * PT_DAY, 5, 5, 5, 5, .volume = 0};
    for (size_t count = 64; count < BARS; count *= 4) {
        ck_assert_double_gt(width_of(forecasts_of(count, count)), 0);
        ck_assert_double_lt(width_of(forecasts_of(count, count)), 0.1);
    }
}

START_TEST(any_bars_give_finite_forecasts) {
    uint64_t seed = (uint64_t)_i;
    int64_t time = 0;
    for (size_t t = 0; t < BARS; t++) {
        time += 1 + (int64_t)exp(pt_random_uniform(&seed) * (_i % 2 ? 16 : 6));
        double low = exp(pt_random_normal(&seed) * (_i < 2 ? 60 : 1e-3));
        double high = t / 300 % 2 ? low : low * exp(3 * pt_random_uniform(&seed));
        bars[t] =
            (pt_bar){time, high * 1.009, high, low, low * 0.991, .volume = t % 3 ? low * low : 0};
    }
    pt_table *table = pt_table_of(forecaster.features, bars, BARS);
    for (size_t t = 0; t < BARS; t += 3)
        if (!isfinite(width_of(forecasts_at(table, t)))) ck_abort_msg("bar %zu", t);
    free(table);
}

START_TEST(it_is_calibrated_with_few_bars_and_with_many) {
    const size_t first = _i ? 1000 : 63, rows = _i ? 200 : 20, markets = _i ? 100 : 1000;
    double below[PT_FORECAST_LEVELS] = {0};
    for (uint64_t seed = 0; seed < markets; seed++) {
        pt_feed_simulate(seed, bars, first + rows + 1);
        pt_table *table = pt_table_of(forecaster.features, bars, first + rows);
        for (size_t t = first; t < first + rows; t++) {
            const pt_forecast next = forecasts_at(table, t).at[0];
            double outcome = 1e4 * (bars[t + 1].close / bars[t].close - 1);
            for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
                below[i] +=
                    (outcome <= next.quantiles[PT_PRICE_CLOSE][i]) / (double)(markets * rows);
        }
        free(table);
    }
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
        double level = pt_forecast_levels[i];
        ck_assert_double_eq_tol(below[i], level, 0.04 * sqrt(level * (1 - level)));
    }
}

START_TEST(it_beats_the_built_in_rule) {
    enum { FIRST = 1000, END = 3000 };
    double log_shares[HORIZONS] = {0};
    for (uint64_t seed = 0; seed < MARKETS; seed++) {
        pt_feed_simulate(seed, bars, END + PT_MOST_HORIZON_BARS);
        pt_table *table = pt_table_of(forecaster.features, bars, END);
        pt_baseline rule = {0};
        double losses[HORIZONS][2] = {0};
        for (size_t t = 0; t < END; t++) {
            pt_baseline_push(&rule, &bars[t]);
            if (t < FIRST) continue;
            const forecasts made = forecasts_at(table, t);
            for (size_t h = 0; h < HORIZONS; h++) {
                pt_forecast rivals[2] = {made.at[h]};
                pt_baseline_forecast(&rule, made.at[h].horizon, &rivals[1]);
                double outcome = 1e4 * (bars[t + made.at[h].horizon].close / bars[t].close - 1);
                for (size_t i = 0; i < 2; i++)
                    losses[h][i] += pt_score_loss(rivals[i].quantiles[PT_PRICE_CLOSE], outcome);
            }
        }
        for (size_t h = 0; h < HORIZONS; h++) log_shares[h] += log(losses[h][0] / losses[h][1]);
        free(table);
    }
    for (size_t h = 0; h < HORIZONS; h++) ck_assert_double_lt(exp(log_shares[h] / MARKETS), 0.99);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, open_base, close_base);
    tcase_add_test(tests, it_is_small);
    tcase_add_test(tests, it_beats_the_built_in_rule);
    tcase_add_test(tests, the_scales_and_the_zone_change_nothing);
    tcase_add_test(tests, later_bars_change_no_earlier_forecast);
    tcase_add_loop_test(tests, it_forgets_what_lies_beyond_bars_wanted, 0, 3);
    tcase_add_loop_test(tests, it_recovers_from_odd_bars, 0, 6);
    tcase_add_loop_test(tests, a_short_stall_of_the_feed_leaves_the_band_wide, 0, 2);
    tcase_add_test(tests, a_break_to_twenty_times_the_volatility_is_followed_within_a_few_bars);
    tcase_add_test(tests, a_market_that_never_moves_gets_narrow_forecasts);
    tcase_add_loop_test(tests, any_bars_give_finite_forecasts, 0, 4);
    tcase_add_loop_test(tests, it_is_calibrated_with_few_bars_and_with_many, 0, 2);
}
