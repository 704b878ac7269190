#include <math.h>

#include "core/features/volatility.h"
#include "tests/support/suite.h"

static pt_volatility v;
static pt_volatility_memory memory;
static pt_season season;
static double price = 100;

/* A bar that opens `gap` from the last close, spans `range` and closes where it opened. */
static void push(int64_t time, double gap, double range) {
    price *= exp(gap);
    const pt_bar bar = {time,  price,      price * exp(range / 2), price / exp(range / 2),
                        price, .volume = 1};
    pt_volatility_push(&v, &memory, &bar);
    pt_season_around(&v.clock, &memory.season, 0, &season);
}

static double unit(uint32_t horizon) { return pt_volatility_unit(&v, &memory, &season, horizon); }

static void expect_near(double value, double expected, double share) {
    ck_assert_double_eq_tol(value, expected, share * expected);
}

START_TEST(without_a_season_a_unit_is_the_range_times_the_root_of_the_horizon) {
    memset(&memory, 0xa5, sizeof memory);
    for (int t = 0; t < 4000; t++) {
        push((int64_t)t * PT_HOUR, 0, 0.002);
        if (t > 100 && t % 100) continue;
        expect_near(pt_volatility_level(&v), 0.002, 0.01);
        expect_near(pt_volatility_step_unit(&v, &season), 0.002, 0.01);
        for (uint32_t horizon = 1; horizon <= PT_MOST_HORIZON_BARS; horizon = 3 * horizon + 1)
            expect_near(unit(horizon), 0.002 * sqrt(horizon), 0.01);
    }
}

static double busy_at_noon(int t) { return t % 24 == 12 ? 0.004 : 0.001; }

START_TEST(units_know_the_busy_hour_at_any_horizon) {
    for (int t = 0; t < 3024; t++) {
        push((int64_t)t * PT_HOUR, 0, busy_at_noon(t));
        double variance = 0;
        for (int horizon = 1; t >= 3000 && horizon <= 100; horizon++) {
            variance += pow(busy_at_noon(t + horizon), 2);
            expect_near(unit((uint32_t)horizon), sqrt(variance), 0.03);
        }
    }
}

START_TEST(the_night_is_in_the_last_bars_forecast_and_in_the_step_before) {
    double units[7], steps[7];
    for (int day = 0; day < 100; day++)
        for (int bar = 0; bar < 7; bar++) {
            push((int64_t)day * PT_DAY + bar * PT_HOUR, bar ? 0 : day % 2 ? 0.005 : -0.005, 0.001);
            units[bar] = unit(1);
            steps[bar] = pt_volatility_step_unit(&v, &season);
        }
    for (int bar = 0; bar < 7; bar++) {
        expect_near(units[bar], bar == 6 ? 0.0055 : 0.001, 0.08);
        expect_near(steps[bar], bar == 5 ? 0.01 : 0.001, 0.15);
    }
}

START_TEST(a_stray_print_is_soon_forgotten) {
    bool stray_close = _i;
    for (int t = 0; t < 1100; t++) {
        double gap = !stray_close ? 0 : t == 1000 ? 3 : t == 1001 ? -3 : 0;
        push((int64_t)t * PT_HOUR, gap, t == 1000 ? 3 : 0.001);
        if (t >= 1000) ck_assert_double_lt(unit(24), 0.001 * sqrt(24) * (t < 1030 ? 2 : 1.25));
        if (t >= 1000) ck_assert_double_gt(unit(24), 0.001 * sqrt(24) * 0.85);
    }
}

START_TEST(a_stray_print_among_the_first_bars_does_not_stay) {
    for (int t = 0; t < 64; t++) push((int64_t)t * PT_DAY, 0, t == _i ? 3 : 0.001);
    expect_near(unit(1), 0.001, 0.1);
}

START_TEST(a_lasting_change_is_followed) {
    double after = _i ? 0.1 : 0.0002;
    for (int t = 0; t < 1400; t++) push((int64_t)t * PT_DAY, 0, t < 1000 ? 0.002 : after);
    expect_near(unit(1), after, 0.15);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, without_a_season_a_unit_is_the_range_times_the_root_of_the_horizon);
    tcase_add_test(tests, units_know_the_busy_hour_at_any_horizon);
    tcase_add_test(tests, the_night_is_in_the_last_bars_forecast_and_in_the_step_before);
    tcase_add_loop_test(tests, a_stray_print_is_soon_forgotten, 0, 2);
    tcase_add_loop_test(tests, a_stray_print_among_the_first_bars_does_not_stay, 0, 6);
    tcase_add_loop_test(tests, a_lasting_change_is_followed, 0, 2);
}
