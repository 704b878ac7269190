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

/* Of runs that lie end to end, and stop before these rising indexes: the one that holds `index`. */
static inline size_t pt_run_holding(const size_t *ends, size_t count, size_t index) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (ends[middle] <= index)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
