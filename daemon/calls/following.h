/* daemon/calls/following.h: what a stream keeps so that its forecasts can be scored: the built-in
 * rule's state, and a follower for each model that has been asked about it. */
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "core/features/table.h"
#include "core/forecast/baseline.h"
#include "core/forecast/live/follower.h"

/* Calls in flight share it with their stream, which may end before they do. A later stream on
 * the same market may take it over. */
typedef struct pt_following {
    struct pt_following *next; /* Of the same stream. */
    TAILQ_ENTRY(pt_following) parked;
    atomic_size_t users;
    uint64_t id;           /* Random, so that a journal tells it from those of earlier runs too. */
    uint64_t turns;        /* Given out so far. */
    pt_follower *follower; /* Only the event loop feeds it. */
    uint64_t
        shift; /* Added to the stream's number of a bar, modulo 2^64, it gives the follower's. */
    uint32_t timeframe_seconds;
    struct {
        uint64_t bar; /* The follower's number. */
        int64_t time;
        double open, close;
    } newest; /* Of its last call. */
} pt_following;

size_t pt_following_bytes(const pt_follower_key *key);
/* Returns one that has one user, or NULL without memory. */
pt_following *pt_following_new(const pt_follower_key *key);
/* Ends one use, from any thread. Accepts NULL. */
void pt_following_release(pt_following *following);
/* On the event loop: the call of this turn will never be answered. What is pending is lost. */
void pt_following_abandon(pt_following *following, uint64_t turn);

/* The rule over a stream whose newest bars may yet be revised. Start it as zeros. */
typedef struct {
    pt_baseline closed; /* Over the bars that cannot be. */
    size_t closed_count;
    pt_bar open[PT_TABLE_OPEN_BARS]; /* Bar t at t % PT_TABLE_OPEN_BARS. */
} pt_stream_rule;

/* Takes in a call's bars, which begin with the stream's bar `first`, and writes the rule's
 * forecasts at the last. */
void pt_stream_rule_take(pt_stream_rule *rule, size_t first, const pt_bar *bars, size_t count,
                         const pt_follower_key *key, pt_live_call *call);
