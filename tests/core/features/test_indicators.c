#include "base/stamp.h"
#include "base/times.h"
#include "core/features/table.h"
#include "core/market/bar_file.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { RSI = 7 };

/* Returns the article's twelve values of each bar, which the caller frees. */
static float *values_of(const pt_bar *bars, size_t count) {
    pt_error err;
    pt_features features = {0};
    pt_test_ok(!pt_features_read(&features, NULL, PT_UNIT_BP, 1, &err), &err);
    ck_assert_uint_eq(features.bars_needed, 1 + PT_TEST_WARM_UP);
    pt_table *table = pt_table_of(&features, bars, count);
    size_t size = count * PT_TEST_FEATURES * sizeof(float);
    float *values = memcpy(malloc(size), pt_table_values(table, 0, 0), size);
    free(table);
    pt_features_free(&features);
    return values;
}

static float *read_features(const char *path, pt_bar_file *file) {
    pt_error err;
    pt_test_ok(pt_bar_file_read(file, path, NULL, &err) == PT_OK, &err);
    return values_of(file->bars, file->count);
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
        const float *row = table + pt_bars_find(file.bars, file.count, time) * PT_TEST_FEATURES;
        for (size_t i = 0; i < PT_TEST_FEATURES; i++) {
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
            ck_assert_double_eq_tol(table[(row - 1) * PT_TEST_FEATURES + RSI], expected, 0.01);
    }
    free(table);
    pt_bar_file_free(&file);
}

/* On a ramp each average lags by half its period less one, so every value is known. */
START_TEST(a_steady_rise_and_a_flat_market_have_known_values) {
    const int64_t sunday_noon = 1709467200; /* 2024-03-03 */
    double rise = _i;
    pt_bar bars[1000];
    for (int t = -999; t <= 0; t++) {
        double close = 2000.1 + rise * t;
        bars[999 + t] = (pt_bar){sunday_noon + t * PT_HOUR,
                                 close - rise,
                                 close + rise,
                                 close - rise,
                                 close,
                                 .volume = 2500};
    }
    float *all = values_of(bars, 1000), *values = all + 999 * PT_TEST_FEATURES;
    const double expected[][PT_TEST_FEATURES] = {
        {0, 0, 0, 2.5, 12, 0, 3, 50, 0, 0, 0, 0},
        {1, 2, 0, 2.5, 12, 0, 3, 100, 6.5 / (0.015 * 3.5), 2, 7, 7}};
    for (size_t i = 0; i < PT_TEST_FEATURES; i++)
        ck_assert_double_eq_tol(values[i], expected[_i][i], 1e-5);
    free(all);
}

START_TEST(a_state_does_not_depend_on_earlier_history_or_later_bars) {
    enum {
        HISTORY = 20,
        NEEDED = HISTORY + PT_TEST_WARM_UP,
        EXTRA = 1000,
        SIZE = HISTORY * PT_TEST_FEATURES
    };
    pt_bar *bars = pt_test_bars(EXTRA + NEEDED + EXTRA);
    float *all = values_of(bars, EXTRA + NEEDED + EXTRA);
    float *least = values_of(bars + EXTRA, NEEDED);
    const float *a = all + (EXTRA + NEEDED) * PT_TEST_FEATURES - SIZE,
                *b = least + NEEDED * PT_TEST_FEATURES - SIZE;
    for (size_t i = 0; i < SIZE; i++)
        ck_assert_double_eq_tol(a[i], b[i], 1e-6 * fabsf(a[i]) + 1e-10);
    free(all);
    free(least);
    free(bars);
}

START_TEST(an_account_is_read_as_shares_of_its_balance) {
    pt_account account = {1000, 800, 600, 0.5, 1, 1.5, -250, 125};
    float values[PT_ACCOUNT_VALUES];
    pt_account_values(values, &account);
    const float expected[] = {1, 0.8f, 0.6f, 0.25f, -0.125f, 2, 3, -0.25f, 0.125f};
    ck_assert_mem_eq(values, expected, sizeof expected);
    account.equity = 0;
    pt_account_values(values, &account);
    ck_assert_float_eq(values[3], 1);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(pt_test_with_data(), match_an_independent_implementation);
    tcase_add_test(pt_test_with_data(), rsi_matches_the_terminals_own);
    tcase_add_loop_test(tests, a_steady_rise_and_a_flat_market_have_known_values, 0, 2);
    tcase_add_test(tests, a_state_does_not_depend_on_earlier_history_or_later_bars);
    tcase_add_test(tests, an_account_is_read_as_shares_of_its_balance);
}
