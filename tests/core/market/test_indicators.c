#include "base/stamp.h"
#include "base/times.h"
#include "core/market/bar_file.h"
#include "core/market/indicators.h"
#include "core/market/state.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

static float *read_features(const char *path, pt_bar_file *file) {
    pt_error err;
    pt_test_ok(pt_bar_file_read(file, path, NULL, &err) == PT_OK, &err);
    return pt_indicators_table(file->bars, file->count);
}

START_TEST(match_an_independent_implementation) {
    char *bars = pt_test_data("bars/pandas_copyrates_EURUSD_H1_2017_2025.csv");
    char *answers = pt_test_data("vectors/features.csv");
    pt_bar_file file;
    float *table = read_features(bars, &file);
    char *text = pt_test_read(answers, NULL);
    size_t rows = 0;
    strsep(&text, "\n");
    for (char *line; *(line = strsep(&text, "\n")); rows++) {
        int64_t time;
        ck_assert(pt_time_parse(strsep(&line, ","), &time));
        const float *row = table + pt_bars_find(file.bars, file.count, time) * PT_BAR_FEATURES;
        for (size_t i = 0; i < PT_BAR_FEATURES; i++) {
            double expected = strtod(strsep(&line, ","), NULL);
            ck_assert_double_eq_tol(row[i], expected, 1e-6 * fabs(expected) + 1e-10);
        }
    }
    ck_assert_uint_gt(rows, 500);
    free(table);
    pt_bar_file_free(&file);
}

START_TEST(rsi_matches_the_terminals_own) {
    char *path = pt_test_data("bars/saved/mt5_rsi.csv");
    pt_bar_file file;
    float *table = read_features(path, &file);
    char *text = pt_test_read(path, NULL);
    strsep(&text, "\n");
    ck_assert_uint_eq(file.count, 600);
    for (size_t row = 1; row <= file.count; row++) {
        double expected = strtod(strrchr(strsep(&text, "\n"), ',') + 1, NULL);
        if (row >= 96) /* The terminal had earlier history. */
            ck_assert_double_eq_tol(table[(row - 1) * PT_BAR_FEATURES + PT_FEATURE_RSI], expected,
                                    0.01);
    }
    free(table);
    pt_bar_file_free(&file);
}

/* On a ramp each average lags by half its period less one, so every value is known. */
START_TEST(a_steady_rise_and_a_flat_market_have_known_values) {
    const int64_t sunday_noon = 1709467200; /* 2024-03-03 */
    double rise = _i;
    pt_indicators state = {0};
    float values[PT_BAR_FEATURES];
    for (int t = -999; t <= 0; t++) {
        double close = 2000.1 + rise * t;
        pt_bar bar = {
            sunday_noon + t * PT_HOUR, close - rise, close + rise, close - rise, close, 2500, 0};
        pt_indicators_push(&state, &bar, values);
    }
    const double expected[][PT_BAR_FEATURES] = {
        {0, 0, 0, 2.5, 12, 0, 3, 50, 0, 0, 0, 0},
        {1, 2, 0, 2.5, 12, 0, 3, 100, 6.5 / (0.015 * 3.5), 2, 7, 7}};
    for (size_t i = 0; i < PT_BAR_FEATURES; i++)
        ck_assert_double_eq_tol(values[i], expected[_i][i], 1e-5);
}

START_TEST(a_state_does_not_depend_on_earlier_history_or_later_bars) {
    enum {
        HISTORY = 20,
        NEEDED = HISTORY + PT_WARMUP_BARS,
        EXTRA = 1000,
        SIZE = HISTORY * PT_BAR_FEATURES
    };
    pt_bar *bars = pt_test_bars(EXTRA + NEEDED + EXTRA);
    float *all = pt_indicators_table(bars, EXTRA + NEEDED + EXTRA);
    float *least = pt_indicators_table(bars + EXTRA, NEEDED);
    const float *a = all + (EXTRA + NEEDED) * PT_BAR_FEATURES - SIZE,
                *b = least + NEEDED * PT_BAR_FEATURES - SIZE;
    for (size_t i = 0; i < SIZE; i++)
        ck_assert_double_eq_tol(a[i], b[i], 1e-6 * fabsf(a[i]) + 1e-10);
    free(all);
    free(least);
    free(bars);
}

START_TEST(a_state_is_the_newest_bar_first_and_then_the_account) {
    float table[3 * PT_BAR_FEATURES], row[2 * PT_BAR_FEATURES + PT_ACCOUNT_FEATURES];
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) table[i] = (float)i;
    pt_account account = {1000, 800, 600, 0.5, 1, 1.5, -250, 125};
    pt_state_fill(row, table + 2 * PT_BAR_FEATURES, 2, &account);
    ck_assert(row[0] == 24 && row[11] == 35 && row[12] == 12 && row[23] == 23);
    const float expected[] = {1, 0.8f, 0.6f, 0.25f, -0.125f, 2, 3, -0.25f, 0.125f};
    ck_assert_mem_eq(row + 2 * PT_BAR_FEATURES, expected, sizeof expected);
    account.equity = 0;
    pt_state_account(row, &account);
    ck_assert_float_eq(row[3], 1);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(pt_test_with_data(), match_an_independent_implementation);
    tcase_add_test(pt_test_with_data(), rsi_matches_the_terminals_own);
    tcase_add_loop_test(tests, a_steady_rise_and_a_flat_market_have_known_values, 0, 2);
    tcase_add_test(tests, a_state_does_not_depend_on_earlier_history_or_later_bars);
    tcase_add_test(tests, a_state_is_the_newest_bar_first_and_then_the_account);
}
