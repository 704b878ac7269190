/* core/backtest/pooling.h: tests of chance on several markets together. Markets that move together
 * are not more evidence, so their terms are added up by time before they are tested. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* One market's terms, which are uncorrelated, at rising times. */
typedef struct {
    const int64_t *times;
    const double *values;
    size_t count;
} pt_dated_terms;

typedef struct {
    double sum;
    double t; /* The sum over its standard error; 0 for terms that never vary. */
} pt_pooled;

/* It takes at least one term. */
pt_code pt_pool_terms(pt_pooled *pooled, const pt_dated_terms *markets, size_t count,
                      pt_error *err);
/* The variance of the last of steps + 1 running totals, at these times, of so many markets. */
double pt_pooled_variance(const int64_t *times, const double *totals, size_t steps, size_t markets);
/* Markets may follow one another some hours apart, by their clocks or their sessions. So all that
 * falls within so many seconds counts as one observation, in a range of this length. */
int64_t pt_cluster_seconds(int64_t seconds, size_t bars);
