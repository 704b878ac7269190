/* core/features/jump.h: prices that are not to be trusted: a move that is too large, such as a
 * wrong price or a split, or a stall, in which a feed repeats its last price or bar. */
#pragma once

#include <stdbool.h>

#include "core/market/market.h"

/* Either counts for this many bars, its last one included. */
enum { PT_JUMP_BARS = 24 };

/* A plain value. All zeros is "no bar yet". */
typedef struct {
    double usual_range, last_range; /* As shares of the price. */
    uint32_t moving_bars, bars_left;
    uint32_t still_bars, stall_bars_left;
    float usual_still_bars; /* About the longest of the earlier runs. */
} pt_jump;

void pt_jump_push(pt_jump *jump, const pt_bar *bar, double previous_close);

static inline bool pt_jump_is_recent(const pt_jump *jump) { return jump->bars_left > 0; }
static inline bool pt_stall_is_recent(const pt_jump *jump) { return jump->stall_bars_left > 0; }
