#include <math.h>

#include "base/times.h"
#include "core/market/check.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

static const pt_market hourly = {
    .bars_needed = 300, .timeframe_seconds = PT_HOUR, .symbol = "EURUSD"};

static const struct {
    pt_bar bar;
    const char *cause; /* NULL if it is accepted. */
} second_bars[] = {
    {{60, 100.9, 100, 100, 99.1, 0, 0, NULL}, NULL},
    {{60, NAN, 101, 99, 100, 0, 0, NULL}, "bars[1]: open is nan"},
    {{60, 100, INFINITY, 99, 100, 0, 0, NULL}, "high is inf"},
    {{60, 100, 101, 0, 100, 0, 0, NULL}, "low is 0, but must be finite and positive"},
    {{60, 100, 101, 99, 100, -1, 0, NULL}, "volume is -1"},
    {{60, 100, 99.9, 100, 100, 0, 0, NULL}, "high 99.9 is below low 100"},
    {{60, 101.1, 100, 99, 100, 0, 0, NULL}, "open 101.1 is more than 1% outside"},
    {{60, 100, 101, 100, 98.9, 0, 0, NULL}, "close 98.9 is more than 1% outside"},
    {{0, 100, 101, 99, 100, 0, 0, NULL}, "times must rise"},
    {{PT_TIME_YEAR_2200, 100, 101, 99, 100, 0, 0, NULL}, "before the year 2200"},
    {{INT64_MIN, 100, 101, 99, 100, 0, 0, NULL}, "must be in seconds"},
};

START_TEST(a_bad_bar_is_refused_by_field) {
    const pt_bar bars[] = {{0, 100, 101, 99, 100, 0, 0, NULL}, second_bars[_i].bar};
    pt_error err;
    ck_assert_int_eq(pt_check_bars(bars, 2, &err), second_bars[_i].cause ? PT_ERR_INVALID : PT_OK);
    if (second_bars[_i].cause) pt_test_contains(err.message, second_bars[_i].cause);
}

START_TEST(a_history_needs_enough_bars_of_the_models_timeframe) {
    pt_bar *bars = pt_test_bars(300);
    pt_error err;
    pt_test_ok(pt_check_history(&hourly, bars, 300, &err) == PT_OK, &err);
    ck_assert_int_eq(pt_check_history(&hourly, bars, 299, &err), PT_ERR_MORE_BARS);
    pt_test_contains(err.message, "needs 300 bars");
    for (size_t i = 0; i < 300; i++) bars[i].time /= 4;
    ck_assert_int_eq(pt_check_history(&hourly, bars, 300, &err), PT_ERR_INVALID);
    pt_test_contains(err.message, "is 15 minutes, but the model's is 1 hour");
    free(bars);
}

START_TEST(the_symbol_must_be_the_models) {
    pt_error err;
    ck_assert_int_eq(pt_check_symbol(&hourly, "#eurusd.m", &err), PT_OK);
    ck_assert_int_eq(pt_check_symbol(&(pt_market){0}, NULL, &err), PT_OK);
    ck_assert_int_eq(pt_check_symbol(&hourly, "EUR", &err), PT_ERR_INVALID);
    ck_assert_int_eq(pt_check_symbol(&hourly, NULL, &err), PT_ERR_INVALID);
    pt_test_contains(err.message, "symbol is missing");
}

START_TEST(an_account_may_be_in_debt_but_not_empty) {
    pt_error err;
    ck_assert_int_eq(pt_check_account(&(pt_account){1, -5, -9, 1, 0, 1, 0, -6}, &err), PT_OK);
    ck_assert_int_eq(pt_check_account(&(pt_account){0}, &err), PT_ERR_INVALID);
    pt_test_contains(err.message, "account.balance");
    ck_assert_int_eq(pt_check_account(&(pt_account){1, 1, 1, 1, -1, 0, 0, 0}, &err),
                     PT_ERR_INVALID);
    pt_test_contains(err.message, "account.long_lots");
    ck_assert_int_eq(pt_check_account(&(pt_account){1, NAN, 1, 1, 0, 0, 0, 0}, &err),
                     PT_ERR_INVALID);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, a_bad_bar_is_refused_by_field, 0,
                        sizeof second_bars / sizeof *second_bars);
    tcase_add_test(tests, a_history_needs_enough_bars_of_the_models_timeframe);
    tcase_add_test(tests, the_symbol_must_be_the_models);
    tcase_add_test(tests, an_account_may_be_in_debt_but_not_empty);
}
