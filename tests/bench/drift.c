/* tests/bench/drift.c: plays a market's last 30% through the daemon's own scoring, with the
 * forecasts of `base` as they are, too wide and too narrow. drift.py sums up the line of JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/forecast/sweep.h"
#include "core/market/bar_file.h"
#include "core/model/base.h"
#include "daemon/base/log.h"
#include "daemon/calls/decision.h"
#include "daemon/calls/live.h"

enum { TRIAL_BARS = 300, TIMINGS = 5 };

typedef struct {
    pt_bar_file file;
    pt_served served;
    pt_follower_key key;
    size_t first;
    pt_forecast *forecasts; /* From `first` on. */
} market;

static pt_code keep(void *context, const pt_sweep_block *block, pt_error *err) {
    (void)err;
    market *m = context;
    const size_t each = m->key.horizon_count;
    for (size_t i = 0; i < (block->end - block->first) * each; i++)
        m->forecasts[(block->first - m->first) * each + i] = block->forecasts[0][i];
    return PT_OK;
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void stretch(float *quantiles, float scale) {
    const float median = quantiles[PT_FORECAST_MEDIAN];
    for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
        quantiles[i] = median + scale * (quantiles[i] - median);
}

/* A stream that sends its last bar and a new one in each call. */
typedef struct {
    market *market;
    pt_live *live;
    pt_stream_rule rule;
    pt_call call;
} stream;

static stream open_stream(market *m, size_t at) {
    pt_decision *d = calloc(1, sizeof *d);
    stream s = {
        m, pt_live_new(),
        .call = {.work.model = &m->served, .decision = d, .following = pt_following_new(&m->key)}};
    if (!d || !s.live || !s.call.following) abort();
    d->stream = d->symbol = m->key.symbol;
    d->answer.forecast_count = m->key.horizon_count;
    d->live = (pt_live_call){.timeframe_seconds = (uint32_t)m->file.timeframe_seconds,
                             .close_count = 1,
                             .closes = d->closes,
                             .forecasts = d->answer.forecasts};
    pt_stream_rule_take(&s.rule, 0, m->file.bars, at, &m->key, &d->live);
    return s;
}

static void decide(stream *s, size_t t, float scale) {
    const market *m = s->market;
    pt_decision *d = s->call.decision;
    for (size_t k = 0; k < m->key.horizon_count; k++) {
        d->answer.forecasts[k] = m->forecasts[(t - m->first) * m->key.horizon_count + k];
        if (scale != 1) stretch(d->answer.forecasts[k].quantiles[PT_PRICE_CLOSE], scale);
    }
    d->bar = m->file.bars[t];
    d->closes[0] = m->file.bars[t - 1].close;
    d->live.turn = s->call.turn = s->call.following->turns++;
    d->live.first = t - 1;
    d->live.bar = t;
    d->live.time = d->bar.time;
    d->live.close = d->bar.close;
    d->live.flat = d->bar.high == d->bar.low;
    pt_stream_rule_take(&s->rule, t - 1, &m->file.bars[t - 1], 2, &m->key, &d->live);
    pt_live_take(s->live, &s->call, UINT64_MAX);
}

static bool drifts(const stream *s) {
    pt_live_model model;
    pt_live_read_model(s->live, &s->market->served, &model);
    return model.drift_count > 0;
}

static void close_stream(stream *s) {
    pt_following_release(s->call.following);
    free(s->call.decision);
    pt_live_free(s->live);
}

static size_t count_alarms(market *m) {
    stream s = open_stream(m, m->first);
    size_t alarms = 0;
    for (size_t t = m->first; t < m->file.count; t++) {
        const bool before = drifts(&s);
        decide(&s, t, 1);
        alarms += !before && drifts(&s);
    }
    close_stream(&s);
    return alarms;
}

/* For each stretch of bars, from a fresh start: those until the alarm, or 0 for none. */
static void print_delays(market *m, const char *key, float scale) {
    printf(", \"%s\": [", key);
    for (size_t first = m->first; first + TRIAL_BARS <= m->file.count; first += TRIAL_BARS) {
        stream s = open_stream(m, first);
        size_t bars = 0;
        while (bars < TRIAL_BARS && !drifts(&s)) decide(&s, first + bars++, scale);
        printf("%s%zu", first > m->first ? ", " : "", drifts(&s) ? bars : 0);
        close_stream(&s);
    }
    putchar(']');
}

static double microseconds_a_call(market *m) {
    double best = INFINITY;
    for (int i = 0; i < TIMINGS; i++) {
        stream s = open_stream(m, m->first);
        const double start = cpu_seconds();
        for (size_t t = m->first; t < m->file.count; t++) decide(&s, t, 1);
        best = fmin(best, cpu_seconds() - start);
        close_stream(&s);
    }
    return 1e6 * best / (double)(m->file.count - m->first);
}

static pt_code measure(market *m, const char *path, pt_error *err) {
    if (!(m->served.model = pt_base_model(err)) ||
        pt_bar_file_read(&m->file, path, &(pt_bar_options)PT_BAR_DEFAULTS, err))
        return err->code;
    const pt_features *features = pt_model_features(m->served.model);
    m->key = (pt_follower_key){m->served.name, "X", features->horizons, features->horizon_count};
    m->first = m->file.count * 7 / 10;
    m->forecasts = calloc((m->file.count - m->first) * m->key.horizon_count, sizeof *m->forecasts);
    if (!m->forecasts) return pt_fail_memory(err);
    const pt_sweep sweep = {.models = {m->served.model},
                            .bars = m->file.bars,
                            .first = m->first,
                            .end = m->file.count,
                            .take = keep,
                            .context = m};
    if (pt_sweep_run(&sweep, err)) return err->code;
    printf("{\"bars\": %zu, \"alarms\": %zu, \"us\": %.4f", m->file.count - m->first,
           count_alarms(m), microseconds_a_call(m));
    print_delays(m, "wide", 1.5f);
    print_delays(m, "narrow", 1 / 1.5f);
    puts("}");
    return PT_OK;
}

int main(int argc, char **argv) {
    static market m = {.served.name = PT_BASE_MODEL_NAME};
    pt_error err;
    pt_log_set_level("error");
    if (argc == 2 && measure(&m, argv[1], &err) == PT_OK) return 0;
    fprintf(stderr, "%s\n", argc == 2 ? err.message : "usage: bench_drift BAR_FILE");
    return 1;
}
