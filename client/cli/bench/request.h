/* client/cli/bench/request.h: Decide requests packed ahead of time, for pareto_send. */
#pragma once

#include <stdio.h>

#include "client/lib/pareto.h"
#include "proto/frame.h"

enum { PT_BENCH_REQUEST_ID = 1 };

typedef struct {
    const char *model, *symbol;
    const pareto_bar *bars; /* A stream's opening history, then PT_BENCH_SPARE_BARS more. */
    size_t history;
    pareto_extras extras; /* Inputs for as many bars, if the model takes any. */
} pt_bench_market;

/* Appends the frame of a Decide with the `count` bars before `end`. Fewer than a history continue
 * the stream. False without memory. */
bool pt_bench_request_write(FILE *out, const pt_bench_market *market, size_t stream, size_t end,
                            size_t count, pt_arena *arena);
/* Finds the stream's name within a packed request for stream 0. */
char *pt_bench_request_name(char *frame, size_t size);
/* Overwrites that name with another stream's; all have one length. */
void pt_bench_name_stream(char *name, size_t stream);
