#include <math.h>

#include "base/times.h"
#include "core/market/rollover.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { HOURS = 12000 };

static pt_bar *bars;
static size_t count;
static pt_rollover rollover;

static void make_hours(void) { bars = pt_test_bars(count = HOURS); }

static void release(void) {
    pt_rollover_free(&rollover);
    free(bars);
}

/* The week ends at midnight, and the bid is 5 bp low at the opens of 0:00 and 1:00. */
static void add_dip(void) {
    for (size_t t = 0; t < count; t++) bars[t].open *= t % 24 <= 1 ? 1 - 5e-4 : 1;
}

static void find(int64_t timeframe) {
    pt_error err;
    pt_test_ok(!pt_rollover_find(&rollover, bars, count, count * 7 / 10, timeframe, &err), &err);
}

/* A letter for each bar of a late day: x where its step touches the rollover. */
static void expect_day(size_t bars_a_day, const char *expected) {
    char day[25] = "";
    for (size_t i = 0; i < bars_a_day; i++)
        day[i] = pt_rollover_touches(&rollover, 402 * bars_a_day + i) ? 'x' : '.';
    ck_assert_str_eq(day, expected);
}

START_TEST(it_is_found_on_any_clock) {
    static const int64_t shifts[] = {0, -3 * PT_HOUR, 5 * PT_HOUR + 45 * PT_MINUTE};
    add_dip();
    for (size_t t = 0; t < count; t++) bars[t].time += shifts[_i];
    find(PT_HOUR);
    expect_day(24, "xxx....................x");
    ck_assert_double_eq_tol(pt_rollover_bias_bp(&rollover, 402 * 24 - 1), -5, 1.5);
    ck_assert_double_eq_tol(pt_rollover_bias_bp(&rollover, 402 * 24 + 1), 5, 1.5);
    ck_assert_double_eq(pt_rollover_bias_bp(&rollover, 402 * 24 + 9), 0);
}

START_TEST(it_is_found_in_four_hour_bars) {
    add_dip();
    count /= 4;
    for (size_t t = 0; t < count; t++) bars[t] = bars[4 * t];
    find(4 * PT_HOUR);
    expect_day(6, "x....x");
}

START_TEST(a_market_without_a_dip_or_without_weekends_has_none) {
    if (_i) add_dip();
    for (size_t t = 1; _i && t < count; t++) bars[t].time = bars[t - 1].time + PT_HOUR;
    find(PT_HOUR);
    expect_day(24, "........................");
}

START_TEST(an_hour_of_wide_spreads_counts_in_any_market) {
    for (size_t t = 0; t < count; t++) {
        bars[t].time = bars[0].time + (int64_t)t * PT_HOUR;
        bars[t].spread = t % 24 == 9 ? 21 : 5;
    }
    find(PT_HOUR);
    expect_day(24, "........xxx.............");
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, make_hours, release);
    tcase_add_loop_test(tests, it_is_found_on_any_clock, 0, 3);
    tcase_add_test(tests, it_is_found_in_four_hour_bars);
    tcase_add_loop_test(tests, a_market_without_a_dip_or_without_weekends_has_none, 0, 2);
    tcase_add_test(tests, an_hour_of_wide_spreads_counts_in_any_market);
}
