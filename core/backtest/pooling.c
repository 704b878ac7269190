#include "core/backtest/pooling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/times.h"
#include "core/backtest/timeline.h"

enum { FEWEST_BARS_IN_A_CLUSTER = 5, FEWEST_CLUSTERS = 10 };

int64_t pt_cluster_seconds(int64_t seconds, size_t bars) {
    double wanted = fmax(PT_DAY, FEWEST_BARS_IN_A_CLUSTER * (double)seconds / (double)bars);
    return (int64_t)fmax(1, fmin(wanted, (double)seconds / FEWEST_CLUSTERS));
}

static double variance_by(const int64_t *times, const double *totals, size_t steps,
                          int64_t seconds) {
    double mean = (totals[steps] - totals[0]) / (double)steps, squares = 0, surprise = 0;
    for (size_t i = 1; i <= steps; i++) {
        surprise += totals[i] - totals[i - 1] - mean;
        if (i < steps && (times[i + 1] - times[1]) / seconds == (times[i] - times[1]) / seconds)
            continue;
        squares += surprise * surprise;
        surprise = 0;
    }
    return squares;
}

/* Few clusters can show too little variance by luck, so that of single steps is the least. */
double pt_pooled_variance(const int64_t *times, const double *totals, size_t steps,
                          size_t markets) {
    double by_step = variance_by(times, totals, steps, 1);
    if (markets == 1) return by_step;
    int64_t cluster = pt_cluster_seconds(times[steps] - times[1], steps);
    return fmax(by_step, variance_by(times, totals, steps, cluster));
}

static pt_pooled pool(const pt_dated_terms *markets, size_t count, int64_t *times, double *totals) {
    size_t steps = 0;
    for (const pt_dated_terms *m = markets; m < markets + count; steps += m++->count)
        memcpy(times + 1 + steps, m->times, m->count * sizeof *times);
    steps = pt_timeline_make(times + 1, steps);
    for (const pt_dated_terms *m = markets; m < markets + count; m++)
        for (size_t i = 0; i < m->count; i++)
            totals[1 + pt_timeline_find(times + 1, steps, m->times[i])] += m->values[i];
    for (size_t i = 1; i <= steps; i++) totals[i] += totals[i - 1];
    double variance = pt_pooled_variance(times, totals, steps, count);
    return (pt_pooled){totals[steps], variance > 0 ? totals[steps] / sqrt(variance) : 0};
}

pt_code pt_pool_terms(pt_pooled *pooled, const pt_dated_terms *markets, size_t count,
                      pt_error *err) {
    size_t all = 1;
    for (size_t m = 0; m < count; m++) all += markets[m].count;
    int64_t *times = calloc(all, sizeof *times);
    double *totals = calloc(all, sizeof *totals);
    pt_code rc = times && totals ? PT_OK : pt_fail_memory(err);
    if (times && totals) *pooled = pool(markets, count, times, totals);
    free(totals);
    free(times);
    return rc;
}
