/* daemon/calls/window.h: as much of a series of bars as later decisions need. Instead of the bars
 * it keeps the indicators and the newest rows of values, which is a tenth of the memory. */
#pragma once

#include "base/error.h"
#include "core/market/indicators.h"

/* Clients may send the newest bars again, revised. */
enum { PT_WINDOW_OPEN_BARS = 2 };

typedef struct {
    uint32_t depth, open_count;
    pt_bar open[PT_WINDOW_OPEN_BARS];
    pt_indicators settled; /* After the last bar before the open ones. */
    float rows[];          /* Oldest first: `depth` settled bars, then the open ones. */
} pt_window;

/* The bytes of a window that can serve a history of `depth` bars. */
size_t pt_window_bytes(uint32_t depth);
/* Starts anew with checked bars, of which there are at least depth + PT_WINDOW_OPEN_BARS. */
void pt_window_start(pt_window *window, uint32_t depth, const pt_bar *bars, size_t count);
/* How many bars it has seen before the open bar with this time; -1 if no open bar has it. */
int64_t pt_window_find(const pt_window *window, int64_t time);
/* Replaces everything from the first of these checked bars on, which pt_window_find must know. */
void pt_window_extend(pt_window *window, const pt_bar *bars, size_t count);
/* The newest bar's values, as pt_state_fill wants them. */
const float *pt_window_newest(const pt_window *window);
