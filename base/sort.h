/* base/sort.h: putting numbers in rising order. */
#pragma once

#include <stdlib.h>

static inline int pt_compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static inline void pt_sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, pt_compare_doubles);
}
