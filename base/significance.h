/* base/significance.h: how far evidence is from chance, in standard errors. */
#pragma once

#include <math.h>

/* Of a series whose terms are uncorrelated. Start from zeros. */
typedef struct {
    double count, sum, squares;
} pt_t_test;

static inline void pt_t_test_add(pt_t_test *test, double value) {
    test->count++;
    test->sum += value;
    test->squares += value * value;
}

/* The mean over its standard error; 0 for a series that never varies. */
static inline double pt_t_statistic(const pt_t_test *test) {
    double scatter = test->count > 0 ? test->squares - test->sum * test->sum / test->count : 0;
    return scatter > 0 ? test->sum / sqrt(scatter) : 0;
}

/* A chi-square as a standard normal score, by Wilson and Hilferty's approximation; 0 for fewer than
 * two degrees of freedom. */
static inline double pt_chi_square_z(double chi_square, double freedom) {
    if (freedom < 2) return 0;
    double variance = 2 / (9 * freedom);
    return (cbrt(chi_square / freedom) - 1 + variance) / sqrt(variance);
}
