/* A balanced tree rather than a hash table: clients choose the names, and no choice slows it. */
#include "daemon/calls/streams.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/market/check.h"
#include "core/market/state.h"

/* One allocation: this, the name and the symbol, then the window. */
typedef struct {
    const char *name, *symbol;
    pt_window *window;
    uint32_t timeframe_seconds, bytes;
    char text[];
} stream;

static int by_name(const void *a, const void *b) {
    return strcmp(((const stream *)a)->name, ((const stream *)b)->name);
}

static stream **find(const pt_streams *streams, const char *name) {
    return tfind(&(stream){.name = name}, &streams->tree, by_name);
}

static stream *stream_new(const pt_series *series) {
    size_t name = strlen(series->stream) + 1, symbol = strlen(series->symbol) + 1;
    size_t head = sizeof(stream) + name + symbol;
    head += -head % _Alignof(pt_window);
    size_t bytes = head + pt_window_bytes(series->market->history);
    stream *s = malloc(bytes);
    if (!s) return NULL;
    s->name = memcpy(s->text, series->stream, name);
    s->symbol = memcpy(s->text + name, series->symbol, symbol);
    s->window = (pt_window *)((char *)s + head);
    s->timeframe_seconds = series->market->timeframe_seconds;
    s->bytes = (uint32_t)bytes;
    return s;
}

/* Puts s in the tree, in place of any stream of the same name. */
static pt_code enter(pt_streams *streams, stream *s, size_t most, pt_error *err) {
    stream **place = find(streams, s->name), *old = place ? *place : NULL;
    if (!old && streams->count >= most)
        return pt_fail(err, PT_ERR_TOO_LARGE, "stream: a connection may have %zu (limits.streams)",
                       most);
    size_t freed = old ? old->bytes : 0, growth = s->bytes > freed ? s->bytes - freed : 0;
    if (growth && pt_budget_take(streams->memory, growth, err) != PT_OK) return err->code;
    if (!old && !(place = tsearch(s, &streams->tree, by_name))) {
        pt_budget_give(streams->memory, growth);
        return pt_fail_memory(err);
    }
    pt_budget_give(streams->memory, freed + growth - s->bytes);
    streams->bytes += s->bytes - freed;
    streams->count += !old;
    *place = s;
    free(old);
    return PT_OK;
}

const pt_window *pt_streams_start(pt_streams *streams, const pt_series *series, size_t most,
                                  pt_error *err) {
    stream *s = stream_new(series);
    if ((s ? enter(streams, s, most, err) : pt_fail_memory(err)) != PT_OK || !s) {
        free(s);
        return NULL;
    }
    pt_window_start(s->window, series->market->history, series->bars, series->count);
    return s->window;
}

pt_code pt_series_check_gaps(const pt_series *series, size_t from, pt_error *err) {
    const pt_bar *bars = series->bars;
    for (size_t i = from; i < series->count; i++)
        if (pt_check_gap(series->market, bars[i - 1].time, bars[i].time, err) != PT_OK)
            return pt_error_prefix(err, "bars[%zu]", i);
    return PT_OK;
}

/* Why the series cannot continue the stream, or NULL. */
static const char *obstacle(const stream *s, const pt_series *series) {
    const pt_market *market = series->market;
    if (!s) return "this connection has no such stream";
    if (strcmp(s->symbol, series->symbol) != 0) return "it holds another symbol";
    if (s->timeframe_seconds != market->timeframe_seconds) return "it holds another timeframe";
    int64_t before = series->count ? pt_window_find(s->window, series->bars->time) : -1;
    if (before < 0) return "the bars do not begin with one of its two newest";
    if (s->window->depth < market->history ||
        (size_t)before + series->count < pt_state_bars_needed(market))
        return "it holds too little history for the model";
    return NULL;
}

static pt_code check_continues(const stream *s, const pt_series *series, pt_error *err) {
    const char *why = obstacle(s, series);
    if (why)
        return pt_fail(err, PT_ERR_MORE_BARS, "stream \"%s\": %s; send at least %u bars",
                       series->stream, why, pt_state_bars_needed(series->market));
    return pt_series_check_gaps(series, 1, err);
}

const pt_window *pt_streams_extend(pt_streams *streams, const pt_series *series, pt_error *err) {
    stream **place = find(streams, series->stream), *s = place ? *place : NULL;
    if (check_continues(s, series, err) != PT_OK || !s) return NULL;
    pt_window_extend(s->window, series->bars, series->count);
    return s->window;
}

void pt_streams_forget(pt_streams *streams, const char *name) {
    stream **place = find(streams, name), *s = place ? *place : NULL;
    if (!s) return;
    tdelete(s, &streams->tree, by_name);
    pt_budget_give(streams->memory, s->bytes);
    streams->bytes -= s->bytes;
    streams->count--;
    free(s);
}

void pt_streams_free(pt_streams *streams) {
    tdestroy(streams->tree, free);
    pt_budget_give(streams->memory, streams->bytes);
    *streams = (pt_streams){.memory = streams->memory};
}
