#include <math.h>

#include "base/times.h"
#include "core/market/check.h"
#include "core/market/timeframe.h"
#include "core/pretrain/feed.h"
#include "tests/support/suite.h"

enum { BARS = 1500, MARKETS = 300 };

static pt_error err;
static pt_bar bars[BARS], others[BARS];

START_TEST(markets_have_valid_bars_of_every_timeframe) {
    int64_t shortest = INT64_MAX, longest = 0;
    for (uint64_t seed = 0; seed < MARKETS; seed++) {
        pt_feed_simulate(seed, bars, BARS);
        pt_test_ok(!pt_check_bars(bars, BARS, &err), &err);
        int64_t timeframe = pt_timeframe_of(bars, BARS).seconds;
        shortest = timeframe < shortest ? timeframe : shortest;
        longest = timeframe > longest ? timeframe : longest;
    }
    ck_assert_int_eq(shortest, PT_MINUTE);
    ck_assert_int_eq(longest, 7 * PT_DAY);
}

START_TEST(a_seed_stands_for_one_market) {
    pt_feed_simulate(7, bars, BARS);
    pt_feed_simulate(7, others, BARS / 2);
    ck_assert_mem_eq(bars, others, BARS / 2 * sizeof *bars);
    pt_feed_simulate(8, others, BARS);
    ck_assert_double_ne(bars[BARS - 1].close, others[BARS - 1].close);
}

/* The correlation of each value with the one before. */
static double persistence(const double *x, size_t count) {
    double mean = 0, products = 0, squares = 0;
    for (size_t t = 0; t < count; t++) mean += x[t] / (double)count;
    for (size_t t = 1; t < count; t++) {
        products += (x[t] - mean) * (x[t - 1] - mean);
        squares += (x[t] - mean) * (x[t] - mean);
    }
    return products / squares;
}

START_TEST(sizes_cluster_and_directions_hardly_do) {
    double of_changes = 0, of_sizes = 0;
    for (uint64_t seed = 0; seed < MARKETS; seed++) {
        pt_feed_simulate(seed, bars, BARS);
        double changes[BARS - 1], sizes[BARS - 1];
        for (size_t t = 0; t + 1 < BARS; t++)
            sizes[t] = fabs(changes[t] = log(bars[t + 1].close / bars[t].close));
        of_changes += persistence(changes, BARS - 1) / MARKETS;
        of_sizes += persistence(sizes, BARS - 1) / MARKETS;
    }
    ck_assert_double_eq_tol(of_changes, 0, 0.05);
    ck_assert_double_gt(of_sizes, 0.15);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, markets_have_valid_bars_of_every_timeframe);
    tcase_add_test(tests, a_seed_stands_for_one_market);
    tcase_add_test(tests, sizes_cluster_and_directions_hardly_do);
}
