#include "daemon/calls/live.h"

#include <string.h>

#include "base/clock.h"
#include "daemon/base/log.h"
#include "daemon/base/utf8.h"
#include "daemon/calls/decision.h"

enum { NS_PER_S = 1000000000 };

struct pt_live {
    pthread_mutex_t lock;
    pt_scoreboard *board;
    int64_t now_s;
    bool trial; /* Of the call that is being taken in, as now_s is. */
    uint64_t taken;
    struct {
        uint64_t id, taken; /* Its following's, and the calls up to its last; 0 if it is empty. */
    } places[PT_RECENT_STREAMS];
    pt_recent_stream recent[PT_RECENT_STREAMS];
};

pt_live *pt_live_new(void) {
    pt_live *live = calloc(1, sizeof *live);
    if (!live) return NULL;
    pthread_mutex_init(&live->lock, NULL);
    if ((live->board = pt_scoreboard_new())) return live;
    free(live);
    return NULL;
}

void pt_live_free(pt_live *live) {
    if (live) pt_scoreboard_free(live->board);
    free(live);
}

static void score(void *context, const pt_settlement *s) {
    pt_live *live = context;
    const pt_live_change change = pt_scoreboard_add(live->board, s, live->now_s);
    if (live->trial) return;
    if (change.drift_began)
        pt_log(LOG_WARNING, "model %s: drift: %s", s->model,
               pt_live_drift_words(change.market).text);
    if (change.drift_ended)
        pt_log(LOG_INFO, "model %s: its forecasts hold again for %s", s->model,
               pt_live_market_name(s->symbol, s->timeframe_seconds).text);
}

static bool is_same_stream(const pt_recent_stream *r, const pt_call *call) {
    const pt_decision *d = call->decision;
    return r->timeframe_seconds == d->live.timeframe_seconds && !strcmp(r->stream, d->stream) &&
           !strcmp(r->symbol, d->symbol) && !strcmp(r->model, call->work.model->name);
}

/* A stream that has reconnected gets its place back. Any other takes the oldest. */
static size_t find_place(pt_live *live, const pt_call *call) {
    size_t oldest = 0;
    for (size_t i = 0; i < PT_RECENT_STREAMS; i++) {
        if (live->places[i].id == call->following->id) return i;
        if (live->places[i].taken < live->places[oldest].taken) oldest = i;
    }
    for (size_t i = 0; call->turn == 0 && i < PT_RECENT_STREAMS; i++)
        if (is_same_stream(&live->recent[i], call)) oldest = i;
    pt_recent_stream *r = &live->recent[oldest];
    stpcpy(r->model, call->work.model->name);
    stpcpy(r->symbol, call->decision->symbol);
    r->bar_count = 0;
    live->places[oldest].id = call->following->id;
    return oldest;
}

static void remember(pt_live *live, const pt_call *call, uint64_t now_ns) {
    const pt_decision *d = call->decision;
    const size_t place = find_place(live, call);
    live->places[place].taken = ++live->taken;
    pt_recent_stream *r = &live->recent[place];
    const int64_t newest = r->bar_count ? r->bars[(r->bar_count - 1) % PT_RECENT_BARS].time : 0;
    if (r->bar_count && d->bar.time < newest) return;
    r->bar_count += !r->bar_count || d->bar.time > newest;
    r->bars[(r->bar_count - 1) % PT_RECENT_BARS] = d->bar;
    stpcpy(r->stream, d->stream);
    r->answered_ns = now_ns;
    r->timeframe_seconds = d->live.timeframe_seconds;
    r->action = d->answer.choice.action;
    r->out_of_range = d->answer.choice.out_of_range;
    r->forecast_count = d->answer.forecast_count;
    memcpy(r->forecasts, d->answer.forecasts, r->forecast_count * sizeof *r->forecasts);
}

void pt_live_take(pt_live *live, pt_call *call, uint64_t now_ns) {
    const pt_settlement_sink sink = {score, live};
    pt_decision *d = call->decision;
    pthread_mutex_lock(&live->lock);
    call->followed = true;
    live->now_s = (int64_t)(now_ns / NS_PER_S);
    live->trial = call->trial;
    if (!call->error)
        pt_scoreboard_count_decision(live->board, call->work.model->name,
                                     call->work.model->generation, d->answer.choice.action,
                                     d->answer.choice.out_of_range);
    if (call->following && call->error) {
        pt_follower_take(call->following->follower, &(pt_live_call){.turn = call->turn}, sink);
    } else if (call->following) {
        d->due = pt_follower_due(call->following->follower);
        pt_follower_take(call->following->follower, &d->live, sink);
        remember(live, call, now_ns);
    }
    pthread_mutex_unlock(&live->lock);
}

static int64_t seconds_now(void) { return (int64_t)(pt_clock_ns() / NS_PER_S); }

void pt_live_read_model(pt_live *live, const pt_served *served, pt_live_model *copy) {
    pthread_mutex_lock(&live->lock);
    pt_scoreboard_model(live->board, served->name, served->generation, seconds_now(), copy);
    pthread_mutex_unlock(&live->lock);
}

pt_live_market pt_live_read_market(pt_live *live, const pt_served *served, const char *symbol,
                                   uint32_t timeframe_seconds) {
    pthread_mutex_lock(&live->lock);
    const pt_live_market market = pt_scoreboard_market(
        live->board, served->name, served->generation, symbol, timeframe_seconds, seconds_now());
    pthread_mutex_unlock(&live->lock);
    return market;
}

size_t pt_live_read_recent(pt_live *live, pt_recent_stream streams[PT_RECENT_STREAMS]) {
    size_t count = 0;
    pthread_mutex_lock(&live->lock);
    for (size_t i = 0; i < PT_RECENT_STREAMS; i++) {
        if (!live->places[i].taken) continue;
        size_t newer = 0;
        for (size_t k = 0; k < PT_RECENT_STREAMS; k++)
            newer += live->places[k].taken > live->places[i].taken;
        streams[newer] = live->recent[i];
        count++;
    }
    pthread_mutex_unlock(&live->lock);
    return count;
}

void pt_live_describe_drift(pt_live *live, const pt_served *served, pt_drift_text *text) {
    pt_live_model model;
    pt_live_read_model(live, served, &model);
    char *end = stpcpy(text->text, "");
    for (size_t i = 0; i < model.drift_count && i < PT_DRIFTS_NAMED; i++) {
        pt_live_words words = pt_live_drift_words(&model.drifts[i]);
        end = stpcpy(stpcpy(end, i ? "; " : ""), pt_utf8_mend(words.text));
    }
    if (model.drift_count > PT_DRIFTS_NAMED)
        snprintf(end, (size_t)(text->text + sizeof text->text - end), "; and %zu more",
                 model.drift_count - PT_DRIFTS_NAMED);
}
