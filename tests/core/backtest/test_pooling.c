#include "base/random.h"
#include "core/backtest/pooling.h"
#include "tests/support/suite.h"

enum { MARKETS = 12, BARS = 900, TRIALS = 400 };

/* Hourly markets that share so much of their variance, on clocks up to `hours` apart. */
static double t_of(uint64_t *random, double shared, int64_t hours, double mean) {
    static int64_t times[MARKETS][BARS];
    static double values[MARKETS][BARS];
    pt_dated_terms terms[MARKETS];
    for (size_t t = 0; t < BARS; t++) {
        double common = sqrt(shared) * (pt_random_uniform(random) - 0.5);
        for (size_t m = 0; m < MARKETS; m++) {
            times[m][t] = 3600 * ((int64_t)t + (int64_t)m % (hours + 1));
            values[m][t] =
                mean + sqrt(12) * (common + sqrt(1 - shared) * (pt_random_uniform(random) - 0.5));
            terms[m] = (pt_dated_terms){times[m], values[m], BARS};
        }
    }
    pt_pooled pooled;
    pt_error err;
    pt_test_ok(!pt_pool_terms(&pooled, terms, MARKETS, &err), &err);
    return pooled.t;
}

START_TEST(luck_passes_as_rarely_as_claimed_however_markets_move_together) {
    static const struct {
        double shared;
        int64_t hours;
    } cases[] = {{0, 0}, {0.3, 0}, {0.99, 0}, {0.99, 2}};
    uint64_t random = 1;
    size_t lucky = 0;
    for (size_t trial = 0; trial < TRIALS; trial++)
        lucky += t_of(&random, cases[_i].shared, cases[_i].hours, 0) > 1.645;
    ck_assert_msg(lucky >= 9 && lucky <= 32, "%zu of %d", lucky, TRIALS);
}

START_TEST(independent_markets_add_to_the_evidence) {
    uint64_t random = 1;
    ck_assert_double_eq_tol(t_of(&random, 0, 0, 0.2) / (0.2 * sqrt(MARKETS * BARS)), 1, 0.2);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, luck_passes_as_rarely_as_claimed_however_markets_move_together, 0,
                        4);
    tcase_add_test(tests, independent_markets_add_to_the_evidence);
}
