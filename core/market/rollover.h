/* core/market/rollover.h: the time of day at which a market's prices cannot be traded as shown.
 *
 * When brokers roll over to the next day, spreads widen many times over, so bid prices dip and
 * recover. A bar records at most its lowest spread, which makes the dip look like an edge. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "core/market/market.h"

enum { PT_ROLLOVER_SLOTS = 256 };

/* A step is the move from one bar's open to the next's. */
typedef struct {
    uint8_t *slots; /* For the step from each bar: its place within the rollover, or 0 outside. */
    double mean_bp[PT_ROLLOVER_SLOTS]; /* Of each place's steps; 0 for those outside. */
} pt_rollover;

/* Finds it in the first `known` of these bars, on any clock and for any timeframe below a day, and
 * marks it in all of them. It is the two hours from the time at which the week ends, in a market
 * that trades round the clock on weekdays and whose prices lean one way then; and any hour whose
 * spread is twice the usual. Other markets have none. Free it whatever this returns. */
pt_code pt_rollover_find(pt_rollover *rollover, const pt_bar *bars, size_t count, size_t known,
                         int64_t timeframe_seconds, pt_error *err);
void pt_rollover_free(pt_rollover *rollover);

static inline bool pt_rollover_touches(const pt_rollover *rollover, size_t bar) {
    return rollover->slots[bar] != 0;
}

/* What the step from this bar owes to the rollover, on average. */
static inline double pt_rollover_bias_bp(const pt_rollover *rollover, size_t bar) {
    return rollover->mean_bp[rollover->slots[bar]];
}
