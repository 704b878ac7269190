/* client/cli/bench/load.h: many streams whose bar closes at the same moment. */
#pragma once

#include "client/cli/bench/bench.h"

typedef struct {
    const char *model, *symbol;
    const pareto_bar *bars; /* bars_needed, then PT_BENCH_SPARE_BARS more. */
    size_t bars_needed;
} pt_bench_market;

/* Times from the first request sent to the last answer received. */
pt_code pt_bench_load(pt_bench *bench, const pt_bench_market *market, pt_error *err);
