/* The built-in rule: it follows volatility and the time of day, and survives odd bars. */
#include <math.h>

#include "base/random.h"
#include "base/times.h"
#include "core/forecast/baseline.h"
#include "tests/support/suite.h"

static pt_baseline rule;

/* A bar around `price` whose range is this share of it. */
static void push(int64_t time, double price, double range) {
    const pt_bar bar = {time, price, price * (1 + range / 2), price * (1 - range / 2), price, 0,
                        0,    NULL};
    pt_baseline_push(&rule, &bar);
}

static double width_bp(uint32_t horizon) {
    pt_forecast forecast;
    pt_baseline_forecast(&rule, horizon, &forecast);
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
        ck_assert(isfinite(forecast.quantiles[PT_PRICE_LOW][i]) &&
                  isfinite(forecast.quantiles[PT_PRICE_HIGH][i]));
    const float *close = forecast.quantiles[PT_PRICE_CLOSE];
    return close[PT_FORECAST_95] - close[PT_FORECAST_5];
}

START_TEST(the_width_is_the_range_times_the_root_of_the_horizon_at_any_price) {
    const double price = pow(1e4, _i - 2);
    for (int64_t t = -200; t < 200; t++) push(t * PT_DAY, price, 0.001);
    ck_assert_double_eq_tol(width_bp(1), 21.8, 0.01);
    ck_assert_double_eq_tol(width_bp(100), 218, 0.1);
}

START_TEST(it_expects_the_opening_of_a_market_that_closes_overnight) {
    const int64_t step = _i ? 5 * PT_MINUTE : PT_HOUR, open = 9 * PT_HOUR, close = 16 * PT_HOUR;
    double before_noon = 0;
    for (int64_t day = 0; day < 400; day++)
        for (int64_t time = open; time < close; time += step) {
            if (time == 12 * PT_HOUR) before_noon = width_bp(1);
            push(day * PT_DAY + time, 100, time < open + PT_HOUR ? 0.003 : 0.001);
        }
    ck_assert_double_eq_tol(before_noon, 21.8, 0.5);
    ck_assert_double_eq_tol(width_bp(1), 3 * 21.8, 1.5);
}

START_TEST(the_season_does_not_drift_over_a_long_history) {
    uint64_t seed = 1;
    for (int64_t t = 0; t < 1000000; t++)
        push(t * PT_HOUR, 1, 1e-4 * exp(fmin(1.5 * pt_random_normal(&seed), 6)));
    for (size_t slot = 0; slot < PT_BASELINE_SLOTS; slot++)
        ck_assert_double_lt(fabs(log(1.0 + rule.season[slot])), 1);
}

START_TEST(flat_bars_and_a_crash_are_soon_forgotten) {
    int64_t t = 0;
    while (t < 300) push(t++ * PT_DAY, 100, 0);
    ck_assert_double_lt(width_bp(24), 0.02);
    while (t < 900) push(t++ * PT_DAY, 100, 0.001);
    ck_assert_double_eq_tol(width_bp(1), 21.8, 2);
    push(t++ * PT_DAY, 55, 0.001);
    ck_assert_double_gt(width_bp(1), 30);
    while (t < 950) push(t++ * PT_DAY, 55, 0.001);
    ck_assert_double_eq_tol(width_bp(1), 21.8, 2);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, the_width_is_the_range_times_the_root_of_the_horizon_at_any_price, 0,
                        5);
    tcase_add_loop_test(tests, it_expects_the_opening_of_a_market_that_closes_overnight, 0, 2);
    tcase_add_test(tests, the_season_does_not_drift_over_a_long_history);
    tcase_add_test(tests, flat_bars_and_a_crash_are_soon_forgotten);
}
