/* core/forecast/live/follower.h: the forecasts of the close that one model has made on one stream,
 * kept until the bars that settle them arrive. The daemon and the reader of its journal both feed
 * it the answered calls, and so get the same scores. */
#pragma once

#include <stdbool.h>

#include "core/forecast/forecast.h"

/* An answered call on a stream. Bars are numbered from the first of the follower's first stream. */
typedef struct {
    uint64_t turn;       /* Its place among the follower's calls, in order of arrival, from 0. */
    uint64_t generation; /* Rises whenever the model is replaced, even by an earlier version. */
    uint32_t timeframe_seconds;
    bool flat;    /* The high of the bar below is its low. */
    uint64_t bar; /* The one that was decided on. */
    int64_t time;
    double close;
    /* The earlier bars that it brought, as far as they can settle anything. */
    uint64_t first;
    size_t close_count;
    const double *closes;
    /* One for each of the follower's horizons. NULL for a call that failed, and has only a turn. */
    const pt_forecast *forecasts;
    float rule[PT_MOST_HORIZONS][PT_FORECAST_LEVELS]; /* The built-in rule's, of the close. */
} pt_live_call;

/* A forecast of the close that has met its outcome. All of it is lent. */
typedef struct {
    const char *model, *symbol;
    uint64_t generation; /* That made the forecast. */
    uint32_t timeframe_seconds, horizon;
    int64_t time;   /* Of the bar that it was made at. */
    int64_t before; /* Of the bar before that, if the follower settled that one too; else `time`. */
    const float *quantiles, *rule;
    double outcome_bp;
    void **hint; /* The receiver may keep a pointer here, for the follower's next settlement. */
    bool still;  /* The price did not move in the bar that it was made at, or that settled it. */
} pt_settlement;

typedef struct {
    void (*take)(void *context, const pt_settlement *settlement);
    void *context;
} pt_settlement_sink;

typedef struct {
    const char *model, *symbol;
    const uint32_t *horizons; /* Rising from 1 or more; at most PT_MOST_HORIZONS, and maybe none. */
    size_t horizon_count;
} pt_follower_key;

typedef struct pt_follower pt_follower;

size_t pt_follower_bytes(const pt_follower_key *key);
/* Copies the key. Returns NULL without memory. */
pt_follower *pt_follower_new(const pt_follower_key *key);
/* What is pending is lost. Accepts NULL. */
void pt_follower_free(pt_follower *follower);
/* Any thread may ask these two. The key is lent. */
pt_follower_key pt_follower_key_of(const pt_follower *follower);
bool pt_follower_has_key(const pt_follower *follower, const pt_follower_key *key);

/* Calls may come in any order: one that is early is copied, and waits for its turn. */
void pt_follower_take(pt_follower *follower, const pt_live_call *call, pt_settlement_sink sink);
/* The turn that it waits for. */
uint64_t pt_follower_due(const pt_follower *follower);
/* Stops waiting for the turns before this one. */
void pt_follower_skip_to(pt_follower *follower, uint64_t due, pt_settlement_sink sink);
/* Drops what is pending and the calls that are early, and goes on after them and after this turn.
 */
void pt_follower_restart(pt_follower *follower, uint64_t turn);
