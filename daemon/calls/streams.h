/* daemon/calls/streams.h: the series of bars that one connection remembers by name. Instead of the
 * bars, a stream keeps their features. */
#pragma once

#include "core/forecast/forecaster.h"
#include "daemon/base/budget.h"
#include "daemon/calls/parking.h"

/* Set `memory` and `parking`, and leave the rest zero. */
typedef struct {
    pt_budget *memory;
    pt_parking *parking;
    void *tree;
    struct pt_stream *last; /* That was asked about. */
    uint64_t ended;         /* Streams so far. */
    size_t count, bytes;
} pt_streams;

/* A Decide's checked bars, and what they are for. */
typedef struct {
    const char *stream, *symbol;
    const pt_forecaster *forecaster;
    const pt_bar *bars;
    size_t count;
    bool continues; /* They must not pass for a whole history. */
    const char *model;
} pt_series;

/* Continues the stream if the bars begin with one of its two newest. Otherwise a whole history
 * creates or replaces it, unless that makes more than `most` streams. Returns its table, or NULL
 * with err set and nothing changed: PT_ERR_MORE_BARS where a whole history would help.
 *
 * It also gives the model's following, for pt_following_release, and fills in the turn, the
 * timeframe, the numbers of the bars and the rule's forecasts of `call`. A following outlives its
 * stream, and goes on in the next one whose bars hold its newest. */
const pt_table *pt_streams_take(pt_streams *streams, const pt_series *series, size_t most,
                                pt_following **following, pt_live_call *call, pt_error *err);

/* Frees the stream of that name, if there is one. */
void pt_streams_forget(pt_streams *streams, const char *name);
void pt_streams_free(pt_streams *streams);
