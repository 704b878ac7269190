/* core/features/volatility.h: how large a market's moves are now, and are about to be. */
#pragma once

#include "core/market/market.h"

/* Beyond this many bars, earlier ones no longer matter. */
enum { PT_VOLATILITY_BARS = 2048, PT_MOST_HORIZON_BARS = 256 };

/* A small plain value, which is copied to go back to an earlier bar. All zeros is "no bar yet". */
typedef struct {
    uint64_t count;
    double close, fast, slow;
} pt_volatility;

/* What is too large to copy. It starts with any contents, and a push may only overwrite what the
 * volatility of two bars before would no longer read. */
typedef struct {
    char unused;
} pt_volatility_memory;

void pt_volatility_push(pt_volatility *v, pt_volatility_memory *memory, const pt_bar *bar);

/* All of these are log returns, positive and finite. */

/* The typical true range. */
double pt_volatility_level(const pt_volatility *v);
/* The unit of a forecast for the next `horizon` bars. */
double pt_volatility_unit(const pt_volatility *v, const pt_volatility_memory *memory,
                          uint32_t horizon);
/* The unit of a trading step: from the next bar's open to the open after it. */
double pt_volatility_step_unit(const pt_volatility *v, const pt_volatility_memory *memory);
