/* core/features/season_clock.h: which earlier bar had the same time of day, and of the week.
 *
 * It reads only the time between bars, so it needs no calendar and no zone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/times.h"

enum {
    PT_SEASON_WEEK = 7 * PT_DAY,
    /* Rings hold this many bars, of which only the newest PT_SEASON_REACH are looked for. The rest
     * are their neighbours, and room for bars that are taken back. */
    PT_SEASON_RING = 3072,
    PT_SEASON_REACH = PT_SEASON_RING - 16,
    PT_CLOCK_STEPS = 16,
    PT_CLOCK_DAYS = 5, /* Enough to cross a long weekend. */
    PT_CLOCK_WEEKS = 3,
};

/* All zeros is "no bar yet". */
typedef struct {
    uint64_t count;
    int64_t time;
    uint32_t place; /* The newest bar's, in the rings. */
    /* The shortest of the last steps, in seconds; 0 without any. Unlike pt_timeframe, it has no
     * memory beyond them. */
    uint32_t timeframe;
    int32_t steps[PT_CLOCK_STEPS];
    /* Where the last searches ended, in bars ago. They save time, and change no result. */
    uint16_t day_hints[PT_CLOCK_DAYS], week_hints[PT_CLOCK_WEEKS];
} pt_season_clock;

typedef struct {
    /* A time that wraps, skips whole weeks of a hole, and follows the market's summer time. */
    uint32_t seconds[PT_SEASON_RING];
    /* How many bars earlier it was last this time of day, or of the week; 0 if never. */
    uint16_t day_back[PT_SEASON_RING], week_back[PT_SEASON_RING];
} pt_season_links;

void pt_season_clock_push(pt_season_clock *clock, pt_season_links *links, int64_t time);

/* The place in the rings of the bar `ago` before the newest. */
static inline uint32_t pt_season_place(const pt_season_clock *clock, uint32_t ago) {
    return clock->place >= ago ? clock->place - ago : clock->place + PT_SEASON_RING - ago;
}

/* How many bars before the newest can be read. */
static inline uint32_t pt_season_known(const pt_season_clock *clock) {
    return clock->count > PT_SEASON_REACH ? PT_SEASON_REACH : (uint32_t)clock->count - 1;
}

static inline uint32_t pt_season_age(const pt_season_clock *clock, const pt_season_links *links,
                                     uint32_t ago) {
    return links->seconds[clock->place] - links->seconds[pt_season_place(clock, ago)];
}
