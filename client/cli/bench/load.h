/* client/cli/bench/load.h: many streams whose bar closes at the same moment. */
#pragma once

#include "client/cli/bench/bench.h"
#include "client/cli/bench/request.h"

/* Times from the first request sent to the last answer received. */
pt_code pt_bench_load(pt_bench *bench, const pt_bench_market *market, pt_error *err);
