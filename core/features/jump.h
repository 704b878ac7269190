/* core/features/jump.h: a move that is too large to trust, such as a wrong price or a split. */
#pragma once

#include <stdbool.h>

#include "core/market/market.h"

/* A jump counts for this many bars, its own included. */
enum { PT_JUMP_BARS = 24 };

/* A plain value. All zeros is "no bar yet". */
typedef struct {
    double usual_range; /* As a share of the price. */
    uint32_t moving_bars, bars_left;
} pt_jump;

void pt_jump_push(pt_jump *jump, const pt_bar *bar, double previous_close);

static inline bool pt_jump_is_recent(const pt_jump *jump) { return jump->bars_left > 0; }
