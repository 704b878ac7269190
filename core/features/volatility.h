/* core/features/volatility.h: how large a market's moves are now, and are about to be. */
#pragma once

#include "core/features/season.h"
#include "core/market/market.h"

/* Beyond this many bars, earlier ones no longer matter. */
enum { PT_VOLATILITY_BARS = 4856, PT_MOST_HORIZON_BARS = 256 };

/* A bar as shares of the price, with the season divided out. An outlier is scaled down whole. */
typedef struct {
    float range;       /* The true range. */
    float change, gap; /* From the close before, to its close and to its open. */
    float up, down;    /* From its close to the ends of the true range. */
    float volume;      /* The log of its ratio to what is usual at that time. */
    float season;      /* What it was divided by. */
    float weight;      /* Up to 1. A quiet hour says less about the market than a busy one. */
} pt_moves;

/* A mean whose weights fall exponentially. */
typedef struct {
    float sum, weight;
} pt_fading_mean;

/* A small plain value, which is copied to go back to an earlier bar. All zeros is "no bar yet". */
typedef struct {
    pt_season_clock clock;
    pt_season_next next;
    pt_moves last;
    float level, level_before;
    pt_fading_mean fast, slow, raw;
    float late_ranges[2]; /* Those that `raw` has yet to take in. */
    double close, volume_sum, volume_weight;
} pt_volatility;

/* What is too large to copy. It starts with any contents, and a push only overwrites what the
 * volatility of two bars before would no longer read. */
typedef struct {
    pt_season_memory season;
    uint32_t range_totals[PT_SEASON_RING]; /* Running, in fixed point; they wrap. */
} pt_volatility_memory;

void pt_volatility_push(pt_volatility *v, pt_volatility_memory *memory, const pt_bar *bar);

/* All of these are log returns, positive and finite. `season` is that around the newest bar. */

/* The typical true range, with the season divided out. */
static inline double pt_volatility_level(const pt_volatility *v) { return v->level; }
/* The plain mean of the newest true ranges, as far as they are known. */
float pt_volatility_mean_range(const pt_volatility *v, const pt_volatility_memory *memory,
                               uint32_t bars);
/* The unit of a forecast for the next `horizon` bars. */
double pt_volatility_unit(const pt_volatility *v, const pt_volatility_memory *memory,
                          const pt_season *season, uint32_t horizon);
/* The unit of a trading step: from the next bar's open to the open after it. */
double pt_volatility_step_unit(const pt_volatility *v, const pt_season *season);
