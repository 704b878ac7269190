/* daemon/calls/streams.h: the series of bars that one connection remembers by name. */
#pragma once

#include "daemon/base/budget.h"
#include "daemon/calls/window.h"

/* Set `memory` and leave the rest zero. */
typedef struct {
    pt_budget *memory;
    void *tree;
    size_t count, bytes;
} pt_streams;

/* A Decide's checked bars, and what they are for. */
typedef struct {
    const char *stream, *symbol;
    const pt_market *market;
    const pt_bar *bars;
    size_t count;
} pt_series;

/* That no bar from index `from` on, which is at least 1, comes too soon after the one before. */
pt_code pt_series_check_gaps(const pt_series *series, size_t from, pt_error *err);

/* Both return the stream's window with the bars in it, or NULL with err set and nothing changed. */

/* Creates or replaces a stream from a full history, unless that makes more than `most` streams. */
const pt_window *pt_streams_start(pt_streams *streams, const pt_series *series, size_t most,
                                  pt_error *err);
/* Continues one. Fails with PT_ERR_MORE_BARS where a full history would help. */
const pt_window *pt_streams_extend(pt_streams *streams, const pt_series *series, pt_error *err);

/* Frees the stream of that name, if there is one. */
void pt_streams_forget(pt_streams *streams, const char *name);
void pt_streams_free(pt_streams *streams);
