#include "core/forecast/live/follower.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { MOST_EARLY = 4096 }; /* With more, the call that they wait for is given up. */

typedef struct {
    uint64_t settling_bar; /* 0 once it is settled. */
    uint64_t generation;
    int64_t time;
    double close;
    bool still;
    float quantiles[PT_FORECAST_LEVELS], rule[PT_FORECAST_LEVELS];
} pending;

typedef struct early_call {
    TAILQ_ENTRY(early_call) link;
    pt_live_call call;
    pt_forecast forecasts[PT_MOST_HORIZONS];
    double closes[];
} early_call;

/* One allocation: this, each horizon's ring, and the two names. */
struct pt_follower {
    const char *model, *symbol;
    void *hint;
    uint64_t due;
    TAILQ_HEAD(early_calls, early_call) early; /* By turn. */
    size_t early_count, horizon_count;
    uint32_t horizons[PT_MOST_HORIZONS];
    struct {
        uint64_t bar; /* That settled it. */
        int64_t time;
    } last_settled[PT_MOST_HORIZONS];
    pending rings[]; /* For a horizon h, the forecast of bar t is at t % h. */
};

static size_t ring_slots(const pt_follower_key *key) {
    size_t slots = 0;
    for (size_t k = 0; k < key->horizon_count; k++) slots += key->horizons[k];
    return slots;
}

size_t pt_follower_bytes(const pt_follower_key *key) {
    return sizeof(pt_follower) + ring_slots(key) * sizeof(pending) + strlen(key->model) + 1 +
           strlen(key->symbol) + 1;
}

pt_follower *pt_follower_new(const pt_follower_key *key) {
    pt_follower *f = calloc(1, pt_follower_bytes(key));
    if (!f) return NULL;
    char *model = (char *)(f->rings + ring_slots(key)), *symbol = stpcpy(model, key->model) + 1;
    stpcpy(symbol, key->symbol);
    f->model = model;
    f->symbol = symbol;
    TAILQ_INIT(&f->early);
    f->horizon_count = key->horizon_count;
    for (size_t k = 0; k < key->horizon_count; k++) f->horizons[k] = key->horizons[k];
    return f;
}

static void drop_early(pt_follower *f) {
    for (early_call *e = TAILQ_FIRST(&f->early), *next; e; e = next) {
        next = TAILQ_NEXT(e, link);
        free(e);
    }
    TAILQ_INIT(&f->early);
    f->early_count = 0;
}

void pt_follower_free(pt_follower *f) {
    if (f) drop_early(f);
    free(f);
}

pt_follower_key pt_follower_key_of(const pt_follower *f) {
    return (pt_follower_key){f->model, f->symbol, f->horizons, f->horizon_count};
}

bool pt_follower_has_key(const pt_follower *f, const pt_follower_key *key) {
    bool same = f->horizon_count == key->horizon_count;
    for (size_t k = 0; same && k < key->horizon_count; k++)
        same = f->horizons[k] == key->horizons[k];
    return same && !strcmp(f->model, key->model) && !strcmp(f->symbol, key->symbol);
}

/* As on a weekend that was filled forward. */
static bool is_still(const pt_live_call *call) {
    return call->flat && call->close_count && call->first + call->close_count == call->bar &&
           call->closes[call->close_count - 1] == call->close;
}

static void settle(pt_follower *f, const pt_live_call *call, uint64_t bar, double close,
                   pt_settlement_sink sink) {
    pending *ring = f->rings;
    for (size_t k = 0; bar && k < f->horizon_count; ring += f->horizons[k++]) {
        pending *p = &ring[(uint32_t)bar % f->horizons[k]];
        if (p->settling_bar != bar) continue;
        const bool follows = f->last_settled[k].bar && f->last_settled[k].bar + 1 == bar;
        sink.take(sink.context,
                  &(pt_settlement){f->model, f->symbol, p->generation, call->timeframe_seconds,
                                   f->horizons[k], p->time,
                                   follows ? f->last_settled[k].time : p->time, p->quantiles,
                                   p->rule, 1e4 * (close / p->close - 1), &f->hint,
                                   p->still || (bar == call->bar && is_still(call))});
        p->settling_bar = 0;
        f->last_settled[k].bar = bar;
        f->last_settled[k].time = p->time;
    }
}

static void take_in_turn(pt_follower *f, const pt_live_call *call, pt_settlement_sink sink) {
    f->due = call->turn + 1;
    if (!call->forecasts) return;
    for (size_t i = 0; i < call->close_count; i++)
        settle(f, call, call->first + i, call->closes[i], sink);
    settle(f, call, call->bar, call->close, sink);
    pending *ring = f->rings;
    for (size_t k = 0; k < f->horizon_count; ring += f->horizons[k++]) {
        pending *p = &ring[(uint32_t)call->bar % f->horizons[k]];
        p->settling_bar = call->bar + f->horizons[k];
        p->generation = call->generation;
        p->still = is_still(call);
        p->time = call->time;
        p->close = call->close;
        memcpy(p->quantiles, call->forecasts[k].quantiles[PT_PRICE_CLOSE], sizeof p->quantiles);
        memcpy(p->rule, call->rule[k], sizeof p->rule);
    }
}

void pt_follower_skip_to(pt_follower *f, uint64_t due, pt_settlement_sink sink) {
    for (early_call *e = TAILQ_FIRST(&f->early), *next;
         e && (e->call.turn <= due || e->call.turn <= f->due); e = next) {
        next = TAILQ_NEXT(e, link);
        TAILQ_REMOVE(&f->early, e, link);
        f->early_count--;
        if (e->call.turn >= f->due) take_in_turn(f, &e->call, sink);
        free(e);
    }
    if (f->due < due) f->due = due;
}

static bool keep_for_its_turn(pt_follower *f, const pt_live_call *call) {
    early_call *e = malloc(sizeof *e + call->close_count * sizeof *e->closes);
    if (!e) return false;
    e->call = *call;
    if (call->close_count)
        e->call.closes = memcpy(e->closes, call->closes, call->close_count * sizeof *e->closes);
    if (call->forecasts)
        e->call.forecasts =
            memcpy(e->forecasts, call->forecasts, f->horizon_count * sizeof *e->forecasts);
    early_call *before = TAILQ_LAST(&f->early, early_calls);
    while (before && before->call.turn > call->turn) before = TAILQ_PREV(before, early_calls, link);
    if (before)
        TAILQ_INSERT_AFTER(&f->early, before, e, link);
    else
        TAILQ_INSERT_HEAD(&f->early, e, link);
    f->early_count++;
    return true;
}

void pt_follower_take(pt_follower *f, const pt_live_call *call, pt_settlement_sink sink) {
    if (call->turn > f->due && f->early_count < MOST_EARLY && keep_for_its_turn(f, call)) return;
    pt_follower_skip_to(f, call->turn, sink);
    if (call->turn == f->due) take_in_turn(f, call, sink);
    pt_follower_skip_to(f, f->due, sink);
}

uint64_t pt_follower_due(const pt_follower *f) { return f->due; }

void pt_follower_restart(pt_follower *f, uint64_t turn) {
    const early_call *last = TAILQ_LAST(&f->early, early_calls);
    f->due = 1 + (last && last->call.turn > turn ? last->call.turn : turn);
    drop_early(f);
    const pt_follower_key key = pt_follower_key_of(f);
    memset(f->rings, 0, ring_slots(&key) * sizeof *f->rings);
    memset(f->last_settled, 0, sizeof f->last_settled);
}
