/* client/cli/bench/inputs.h: seeded inputs that vary from call to call as real ones do. */
#pragma once

#include "client/cli/server.h"
#include "core/model/model.h"

enum {
    PT_BENCH_SIZES = 16,
    PT_BENCH_VARIETY = 128,    /* Rows or ids beyond one call's, for later calls to start at. */
    PT_BENCH_SPARE_BARS = 2048 /* Beyond a full history. */
};

typedef struct {
    size_t values[PT_BENCH_SIZES], count;
} pt_bench_sizes;

/* Reads an option's list, such as "1,16,256", of numbers from 1 to max. */
pt_code pt_bench_parse_sizes(pt_bench_sizes *sizes, const char *option, const char *text,
                             size_t max, pt_error *err);
/* The lengths in --tokens, else the longest; a single 0 if the model takes no tokens. */
pt_code pt_bench_parse_lengths(pt_bench_sizes *lengths, const char *text, size_t max_tokens,
                               pt_error *err);

/* The caller frees these; NULL means no memory. */

/* Normal values or, with a vocabulary, token ids. */
float *pt_bench_values(size_t count, uint32_t vocabulary);
/* A trading model's input rows for one synthetic bar after another. */
float *pt_bench_states(const pt_model *model, size_t rows);
/* Synthetic bars without gaps. */
pareto_bar *pt_bench_bars(size_t count, uint32_t timeframe_seconds);

extern const pareto_account pt_bench_account;
