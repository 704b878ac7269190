/* A balanced tree rather than a hash table: clients choose the names, and no choice slows it. */
#include "daemon/calls/streams.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/market/timeframe.h"

typedef struct {
    pt_timeframe before_open[PT_TABLE_OPEN_BARS]; /* Bar t's at t % PT_TABLE_OPEN_BARS. */
    uint32_t seconds;                             /* With all bars. */
} timeframes;

/* One allocation: this, the name and the symbol, any rule, then the table. */
typedef struct pt_stream {
    const char *name, *symbol;
    struct pt_stream *successor; /* Asked about after this one, while `ended` was as below. */
    uint64_t ended;
    pt_table *table;
    timeframes times;
    pt_stream_rule *rule; /* NULL if no model with these features can forecast. */
    pt_following *followings;
    pt_parking *parking; /* Where they go when it ends. */
    uint32_t timeframe_seconds;
    size_t bytes; /* With the followings. */
    char text[];
} stream;

static int by_name(const void *a, const void *b) {
    return strcmp(((const stream *)a)->name, ((const stream *)b)->name);
}

static stream **find(const pt_streams *streams, const char *name) {
    return tfind(&(stream){.name = name}, &streams->tree, by_name);
}

/* A client asks about its streams in the same order at each bar, and by then the tree has left the
 * cache. */
static stream *find_next(pt_streams *streams, const char *name) {
    stream *last = streams->last;
    stream *s = last && last->ended == streams->ended ? last->successor : NULL;
    if (!s || strcmp(s->name, name) != 0) {
        stream **place = find(streams, name);
        s = place ? *place : NULL;
    }
    if (last) last->successor = s, last->ended = streams->ended;
    return streams->last = s;
}

static pt_follower_key key_of(const pt_series *series) {
    const pt_features *features = series->forecaster->features;
    return (pt_follower_key){series->model, series->symbol, features->horizons,
                             features->horizon_count};
}

static void stream_free(void *memory) {
    stream *s = memory;
    for (pt_following *f = s ? s->followings : NULL, *next; f; f = next) {
        next = f->next;
        pt_parking_put(s->parking, f);
    }
    free(s);
}

static void end(pt_streams *streams, stream *s) {
    streams->ended++;
    streams->last = NULL;
    stream_free(s);
}

static stream *stream_new(const pt_series *series, pt_parking *parking) {
    size_t name = strlen(series->stream) + 1, symbol = strlen(series->symbol) + 1;
    size_t head = sizeof(stream) + name + symbol;
    head += -head % _Alignof(double);
    const pt_features *features = series->forecaster->features;
    size_t rule = features->unit == PT_UNIT_VOLATILITY ? sizeof(pt_stream_rule) : 0;
    size_t bytes = head + rule + pt_table_bytes(features, 1);
    stream *s = malloc(bytes);
    if (!s) return NULL;
    s->name = memcpy(s->text, series->stream, name);
    s->symbol = memcpy(s->text + name, series->symbol, symbol);
    s->table = pt_table_init((char *)s + head + rule, features, 1);
    s->timeframe_seconds = series->forecaster->market.timeframe_seconds;
    s->rule = rule ? memset((char *)s + head, 0, rule) : NULL;
    s->parking = parking;
    s->successor = NULL;
    s->ended = 0;
    const pt_follower_key key = key_of(series);
    s->bytes = bytes + pt_following_bytes(&key);
    if ((s->followings = pt_following_new(&key))) return s;
    free(s);
    return NULL;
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
    if (old) end(streams, old);
    return PT_OK;
}

/* Adds the series' times to the timeframe of the `first` bars before them. */
static pt_code follow_times(timeframes *t, pt_timeframe so_far, size_t first,
                            const pt_series *series, pt_error *err) {
    for (size_t i = 0; i < series->count; i++) {
        if (series->count - i <= PT_TABLE_OPEN_BARS)
            t->before_open[(first + i) % PT_TABLE_OPEN_BARS] = so_far;
        pt_timeframe_add(&so_far, series->bars[i].time);
    }
    t->seconds = so_far.seconds;
    return pt_timeframe_check(&so_far, series->forecaster->market.timeframe_seconds, err);
}

static pt_code start(pt_streams *streams, const pt_series *series, size_t most, stream **started,
                     pt_error *err) {
    timeframes times;
    if (follow_times(&times, (pt_timeframe){0}, 0, series, err)) return err->code;
    stream *s = stream_new(series, streams->parking);
    if ((s ? enter(streams, s, most, err) : pt_fail_memory(err)) != PT_OK || !s) {
        stream_free(s);
        return err->code;
    }
    s->times = times;
    *started = s;
    return PT_OK;
}

static pt_following *following_of(const stream *s, const pt_follower_key *key) {
    pt_following *f = s->followings;
    while (f && !pt_follower_has_key(f->follower, key)) f = f->next;
    return f;
}

static pt_following *add_following(pt_streams *streams, stream *s, const pt_follower_key *key,
                                   pt_error *err) {
    const size_t bytes = pt_following_bytes(key);
    if (pt_budget_take(streams->memory, bytes, err) != PT_OK) return NULL;
    pt_following *f = pt_following_new(key);
    if (!f) {
        pt_budget_give(streams->memory, bytes);
        pt_fail_memory(err);
        return NULL;
    }
    s->bytes += bytes;
    streams->bytes += bytes;
    f->next = s->followings;
    return s->followings = f;
}

static pt_code reopen(stream *s, const pt_series *series, pt_error *err) {
    size_t first = (size_t)pt_table_find_open(s->table, series->bars->time);
    timeframes times = s->times;
    if (follow_times(&times, times.before_open[first % PT_TABLE_OPEN_BARS], first, series, err))
        return err->code;
    s->times = times;
    pt_table_take_back(s->table, first);
    return PT_OK;
}

/* Why the series cannot continue the stream, or NULL. */
static const char *obstacle(const stream *s, const pt_series *series) {
    const pt_market *market = &series->forecaster->market;
    if (!s) return "this connection has no such stream";
    if (strcmp(s->symbol, series->symbol) != 0) return "it holds another symbol";
    if (s->timeframe_seconds != market->timeframe_seconds) return "it holds another timeframe";
    int64_t before = series->count ? pt_table_find_open(s->table, series->bars->time) : -1;
    if (before < 0) return "the bars do not begin with one of its two newest";
    if (!pt_table_serves(s->table, series->forecaster->features))
        return "it holds other features, or too little history for the model";
    if ((size_t)before + series->count < market->bars_needed)
        return "it holds too little history for the model";
    return NULL;
}

/* Puts a parked following in place of the stream's unused first one, if the series goes on from it.
 * Returns how many of the series' bars come before its newest, and so can settle nothing. */
static size_t resume(stream *s, const pt_series *series) {
    pt_following *unused = s->followings;
    unused->timeframe_seconds = s->times.seconds;
    size_t at;
    pt_following *f = pt_parking_take(s->parking, unused, series->bars, series->count, &at);
    if (!f) return 0;
    f->shift = f->newest.bar - (pt_table_count(s->table) + at);
    f->next = unused->next;
    s->followings = f;
    pt_following_release(unused);
    return at;
}

const pt_table *pt_streams_take(pt_streams *streams, const pt_series *series, size_t most,
                                pt_following **following, pt_live_call *call, pt_error *err) {
    stream *s = find_next(streams, series->stream);
    const char *why = obstacle(s, series);
    uint32_t needed = series->forecaster->market.bars_needed;
    if (why && (series->continues || series->count < needed)) {
        pt_fail(err, PT_ERR_MORE_BARS, "stream \"%s\": %s; send at least %u bars", series->stream,
                why, needed);
        return NULL;
    }
    if ((why && start(streams, series, most, &s, err)) || !s) return NULL;
    const pt_follower_key key = key_of(series);
    pt_following *f = following_of(s, &key);
    if (!f && !(f = add_following(streams, s, &key, err))) return NULL;
    if (!why && reopen(s, series, err)) return NULL;

    size_t passed = 0;
    if (!f->turns && f == s->followings) {
        passed = resume(s, series);
        f = s->followings;
    }
    const size_t first = pt_table_count(s->table);
    call->turn = f->turns++;
    call->timeframe_seconds = f->timeframe_seconds = s->times.seconds;
    call->first = f->shift + first + passed;
    call->bar = f->newest.bar = f->shift + first + series->count - 1;
    const pt_bar *last = &series->bars[series->count - 1];
    f->newest.time = last->time;
    f->newest.open = last->open;
    f->newest.close = last->close;
    if (s->rule) pt_stream_rule_take(s->rule, first, series->bars, series->count, &key, call);
    f->users++;
    *following = f;
    pt_table_prefetch(s->table);
    pt_table_append(s->table, series->forecaster->features, series->bars, series->count);
    return s->table;
}

void pt_streams_forget(pt_streams *streams, const char *name) {
    stream **place = find(streams, name), *s = place ? *place : NULL;
    if (!s) return;
    tdelete(s, &streams->tree, by_name);
    pt_budget_give(streams->memory, s->bytes);
    streams->bytes -= s->bytes;
    streams->count--;
    end(streams, s);
}

void pt_streams_free(pt_streams *streams) {
    tdestroy(streams->tree, stream_free);
    pt_budget_give(streams->memory, streams->bytes);
    *streams = (pt_streams){.memory = streams->memory, .parking = streams->parking};
}
