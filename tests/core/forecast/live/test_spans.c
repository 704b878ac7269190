#include "base/random.h"
#include "core/forecast/live/spans.h"
#include "tests/support/suite.h"

enum { BARS = 2000, STEP = 3600 };

/* Replays random stretches, and returns how many of their bars never counted. */
static size_t replay(uint64_t seed, int stretches) {
    pt_spans spans = {0};
    bool asked[BARS] = {0};
    size_t missed = 0;
    while (stretches--) {
        const int64_t first = (int64_t)pt_random_below(&seed, BARS - 200);
        const int64_t end = first + 1 + (int64_t)pt_random_below(&seed, 199);
        for (int64_t t = first; t < end; t++) {
            const bool counts = pt_spans_add(&spans, (t - (t > first)) * STEP, t * STEP);
            ck_assert(!(counts && asked[t]));
            missed += !counts && !asked[t];
            asked[t] = true;
        }
    }
    return missed;
}

START_TEST(with_few_stretches_each_bar_counts_exactly_once) {
    ck_assert_uint_eq(replay((uint64_t)_i, PT_MOST_SPANS), 0);
}

START_TEST(with_many_none_counts_twice) { ck_assert_uint_lt(replay((uint64_t)_i, 60), BARS / 2); }

START_TEST(a_bar_from_the_far_future_stops_nothing) {
    pt_spans spans = {0};
    ck_assert(pt_spans_add(&spans, 7000000000, 7000000000));
    for (int64_t t = 0; t < 100; t++) ck_assert(pt_spans_add(&spans, 2 * t * STEP, 2 * t * STEP));
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, with_few_stretches_each_bar_counts_exactly_once, 0, 10);
    tcase_add_loop_test(tests, with_many_none_counts_twice, 0, 5);
    tcase_add_test(tests, a_bar_from_the_far_future_stops_nothing);
}
