/* core/market/timeframe.h: the timeframe that a series' times show, and whether its newest bar
 * belongs to it. Streams, whole histories and files all take their bars in one at a time, so the
 * same times get the same verdict. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "core/market/market.h"

enum { PT_TIMEFRAME_GAPS = 64 };

/* A plain value that starts as zeros: copy it to try a bar. */
typedef struct {
    uint32_t seconds; /* The timeframe so far; 0 without two bars. */

    uint32_t regular; /* The remembered gaps that are of that length. */
    uint64_t lead;    /* The bars that bore it out, less those that showed another. */
    uint64_t bars;
    int64_t newest;
    uint32_t gaps[PT_TIMEFRAME_GAPS]; /* A ring of the newest. */
} pt_timeframe;

/* Takes in the time of a checked bar, which is later than the last. */
void pt_timeframe_add(pt_timeframe *timeframe, int64_t time);
pt_timeframe pt_timeframe_of(const pt_bar *bars, size_t count);

/* Whether two spans can be one timeframe, as months of different lengths are. */
bool pt_timeframe_same(int64_t a, int64_t b);
/* Whether most gaps are a step of that timeframe or several, unlike those of news or of tick bars.
 */
bool pt_timeframe_fits(const pt_bar *bars, size_t count, int64_t seconds);

/* That the series is of a model's timeframe, or for 0 of any from a minute to a week; that its
 * newest gaps show no other; and that its newest bar is one of the series. Else PT_ERR_INVALID. */
pt_code pt_timeframe_check(const pt_timeframe *timeframe, uint32_t model_seconds, pt_error *err);
