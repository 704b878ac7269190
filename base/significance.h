/* base/significance.h: how far evidence is from chance, in standard errors. */
#pragma once

#include <math.h>

/* A chi-square as a standard normal score, by Wilson and Hilferty's approximation; 0 for fewer than
 * two degrees of freedom. */
static inline double pt_chi_square_z(double chi_square, double freedom) {
    if (freedom < 2) return 0;
    double variance = 2 / (9 * freedom);
    return (cbrt(chi_square / freedom) - 1 + variance) / sqrt(variance);
}
