/* The loss, and the two tests: their values, their sizes under the null, and their power. */
#include <math.h>

#include "base/random.h"
#include "core/forecast/score.h"
#include "tests/support/suite.h"

static const float normal[PT_FORECAST_LEVELS] = {-2.326348f, -1.959964f, -1.644854f, -1.281552f,
                                                 -0.67449f,  0,          0.67449f,   1.281552f,
                                                 1.644854f,  1.959964f,  2.326348f};

START_TEST(the_loss_is_the_mean_over_nine_levels) {
    const float quantiles[] = {-5, -1000, -3, -2, -1, 0, 1, 2, 3, 1000, 5};
    /* .01 * 6.5 + .05 * 4.5 + .1 * 3.5 + .25 * 2.5 + .5 * 1.5 + .75 * .5 + .1 * .5 + ... */
    ck_assert_double_eq_tol(pt_score_loss(quantiles, 1.5), 2.55 / 9, 1e-7);
}

START_TEST(p_values_are_scipys) { /* 2 * scipy.stats.t.sf(t, degrees) */
    static const struct {
        double t;
        size_t degrees;
        double p;
    } cases[] = {{0.5, 4, 0.6433299632},
                 {-2.5, 5, 0.0544900993},
                 {2, 31, 0.0543272154},
                 {1.3, 62, 0.1984133055}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ck_assert_double_eq_tol(pt_student_p_value(cases[i].t, cases[i].degrees), cases[i].p, 1e-9);
    ck_assert_double_eq_tol(pt_student_p_value(INFINITY, 7), 0, 1e-12);
}

/* statsmodels: OLS(d, ones).fit(cov_type="cluster", cov_kwds={"groups": batch}, use_t=True). */
START_TEST(the_diebold_mariano_test_is_statsmodels) {
    static const struct {
        size_t bars;
        double t, p;
    } cases[] = {{107, -0.3321934402, 0.7564216319},
                 {1279, -0.3523804517, 0.7257480094},
                 {5000, -0.8152747057, 0.4180869781}};
    pt_contest contest = pt_contest_start(5);
    for (size_t i = 0; i < cases[_i].bars; i++)
        pt_contest_add(&contest, 3.02 + sin((double)(i * i % 997)) + cos((double)i / 9), 3);
    const pt_verdict result = pt_contest_result(&contest);
    ck_assert_double_eq_tol(result.t, cases[_i].t, 1e-8);
    ck_assert_double_eq_tol(result.p_value, cases[_i].p, 1e-8);
}

/* A random walk, forecast with its true quantiles times `width`, plus `shift` standard deviations.
 * The rival has the true width and the opposite shift. */
static pt_score walk(uint64_t *seed, uint32_t horizon, size_t bars, float width, float shift) {
    pt_score score = pt_score_start(horizon, PT_PRICE_CLOSE);
    float own[PT_FORECAST_LEVELS], rival[PT_FORECAST_LEVELS];
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++) {
        own[i] = (normal[i] * width + shift) * sqrtf((float)horizon);
        rival[i] = (normal[i] - shift) * sqrtf((float)horizon);
    }
    double steps[24] = {0}, sum = 0, losses[2];
    for (size_t t = 0; t < bars + horizon - 1; t++) {
        sum -= steps[t % horizon];
        sum += steps[t % horizon] = pt_random_normal(seed);
        if (t + 1 >= horizon) pt_score_add(&score, own, rival, sum, losses);
    }
    return score;
}

static const struct {
    uint32_t horizon;
    size_t bars;
} sizes[] = {{1, 40}, {1, 600}, {5, 100}, {5, 1500}, {24, 480}, {24, 3000}};

START_TEST(both_tests_keep_their_size_with_overlapping_horizons) {
    enum { RUNS = 1000 };
    uint64_t seed = 1;
    int unequal = 0, miscovered = 0;
    for (int run = 0; run < RUNS; run++) {
        pt_score score = walk(&seed, sizes[_i].horizon, sizes[_i].bars, 1, 0.2f);
        unequal += pt_contest_result(&score.contest).standing != PT_NO_CLEAR_DIFFERENCE;
        score = walk(&seed, sizes[_i].horizon, sizes[_i].bars, 1, 0);
        miscovered += pt_score_coverage(&score).p_value < 0.05;
    }
    ck_assert_int_ge(unequal, RUNS * 3 / 100);
    ck_assert_int_le(unequal, RUNS * 8 / 100);
    ck_assert_int_le(miscovered, RUNS * 6 / 100);
}

START_TEST(wrong_widths_are_found_and_named) {
    uint64_t seed = 2;
    const pt_score wide = walk(&seed, 5, 3000, 1.5f, 0), narrow = walk(&seed, 5, 3000, 0.67f, 0);
    ck_assert_int_eq(pt_score_coverage(&wide).width, PT_TOO_WIDE);
    ck_assert_int_eq(pt_score_coverage(&narrow).width, PT_TOO_NARROW);
    ck_assert_int_eq(pt_contest_result(&wide.contest).standing, PT_WORSE);
    ck_assert_int_eq(pt_contest_result(&narrow.contest).standing, PT_WORSE);
}

START_TEST(a_trifling_error_on_many_bars_is_about_right) {
    uint64_t seed = 3;
    const pt_score score = walk(&seed, 1, 300000, 1.02f, 0);
    ck_assert_double_lt(pt_score_coverage(&score).p_value, 1e-6);
    ck_assert_int_eq(pt_score_coverage(&score).width, PT_ABOUT_RIGHT);
}

START_TEST(a_band_that_never_missed_on_few_bars_is_not_called_right) {
    uint64_t seed = 5;
    const pt_score score = walk(&seed, 5, 100, 3, 0);
    ck_assert_double_eq(pt_score_coverage(&score).held, 1);
    ck_assert_int_eq(pt_score_coverage(&score).width, PT_WIDTH_UNKNOWN);
}

START_TEST(too_few_bars_or_equal_forecasts_give_no_winner) {
    uint64_t seed = 4;
    const size_t needed = pt_score_bars_needed(24);
    const pt_score few = walk(&seed, 24, needed - 1, 3, 0), same = walk(&seed, 24, needed, 1, 0);
    ck_assert_int_eq(pt_contest_result(&few.contest).standing, PT_TOO_FEW_BARS);
    ck_assert_int_eq(pt_score_coverage(&few).width, PT_WIDTH_UNKNOWN);
    ck_assert_int_eq(pt_contest_result(&same.contest).standing, PT_NO_CLEAR_DIFFERENCE);
    ck_assert_double_eq(pt_contest_result(&same.contest).t, 0);
}

START_TEST(a_low_misses_only_below_and_a_high_only_above) {
    const double outcomes[] = {-9, 0, 9, 9};
    const double held[PT_PRICES] = {0.25, 0.75, 0.5};
    pt_score score = pt_score_start(1, (pt_price)_i);
    for (size_t i = 0; i < 4; i++)
        pt_score_add(&score, normal, normal, outcomes[i], (double[2]){0});
    ck_assert_double_eq(pt_score_coverage(&score).held, held[_i]);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_loss_is_the_mean_over_nine_levels);
    tcase_add_test(tests, p_values_are_scipys);
    tcase_add_loop_test(tests, the_diebold_mariano_test_is_statsmodels, 0, 3);
    tcase_add_loop_test(tests, both_tests_keep_their_size_with_overlapping_horizons, 0,
                        sizeof sizes / sizeof *sizes);
    tcase_add_test(tests, wrong_widths_are_found_and_named);
    tcase_add_test(tests, a_trifling_error_on_many_bars_is_about_right);
    tcase_add_test(tests, a_band_that_never_missed_on_few_bars_is_not_called_right);
    tcase_add_test(tests, too_few_bars_or_equal_forecasts_give_no_winner);
    tcase_add_loop_test(tests, a_low_misses_only_below_and_a_high_only_above, 0, PT_PRICES);
}
