/* core/forecast/live/spans.h: which bars of a market have been counted, in fixed memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PT_MOST_SPANS = 8 };

/* A plain value that starts as zeros. */
typedef struct {
    uint32_t count;
    struct {
        int64_t first, last;
    } spans[PT_MOST_SPANS + 1]; /* Apart, and oldest first. */
} pt_spans;

/* Enters the bar at `time`, and says whether it is new. `before` is the time of the bar just before
 * it, or `time` if that is unknown. When the spans run out, the two closest join: the bars between
 * them then pass for counted, so that none ever counts twice. */
bool pt_spans_add(pt_spans *spans, int64_t before, int64_t time);
