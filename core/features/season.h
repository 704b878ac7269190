/* core/features/season.h: what followed this time of day, of the week and of the quarter before.
 *
 * A season is a mean over the earlier bars of the same time, within a ring of a few thousand
 * bars. So it forgets exactly. */
#pragma once

#include "core/features/season_clock.h"

/* A profile runs over this many bars up to the newest, and then this many to come. */
enum {
    PT_SEASON_BEHIND = 8,
    PT_SEASON_AHEAD = 24,
    PT_SEASON_SPAN = PT_SEASON_BEHIND + PT_SEASON_AHEAD,
    /* Values other than the range are followed for fewer bars, of which two are not to come. */
    PT_SEASON_NEAR = 8,
    PT_SEASON_NEXT = 2,
};

/* What is remembered of a bar. */
typedef struct {
    /* In typical ranges of the days before it. A drop is from the close before to the low. */
    float range, change, drop;
    float gap;    /* The share of its range that lay before its open. */
    float volume; /* The log of its ratio to the usual volume. */
} pt_season_bar;

/* The first bars are repeated past the end, so that a profile never wraps. */
typedef struct {
    pt_season_links links;
    uint8_t range[PT_SEASON_RING + PT_SEASON_SPAN], gap[PT_SEASON_RING + PT_SEASON_SPAN];
    uint8_t drop[PT_SEASON_RING + PT_SEASON_SPAN];
    int8_t change[PT_SEASON_RING + PT_SEASON_SPAN], volume[PT_SEASON_RING + PT_SEASON_SPAN];
} pt_season_memory;

/* Means around the earlier bars of one time. Ranges are near 1 at an ordinary time. */
typedef struct {
    float range[PT_SEASON_SPAN]; /* The next bar's is at PT_SEASON_BEHIND. */
    /* The next bar's is at PT_SEASON_NEXT. A size is a change without its sign. */
    float change[PT_SEASON_NEAR], size[PT_SEASON_NEAR], drop[PT_SEASON_NEAR];
    float gap[PT_SEASON_NEAR], volume[PT_SEASON_NEAR];
    float weight; /* About how many bars they rest on. */
} pt_season_profile;

/* Each profile is shrunk to the one before it, so `week` is the best single estimate. `quarter`
 * rests on the few bars that are a multiple of 13 weeks old, and `year` on the one of 52. */
typedef struct {
    pt_season_profile day, week, quarter, year;
} pt_season;

/* A quick estimate of the next bar, from the last few weeks alone. */
typedef struct {
    float range, day_range, volume;
} pt_season_next;

/* Stores the bar that the clock has just taken in. */
void pt_season_store(const pt_season_clock *clock, pt_season_memory *memory, pt_season_bar bar);
pt_season_next pt_season_of_next(const pt_season_clock *clock, const pt_season_memory *memory);
/* Asks the processor for what these read most of. */
void pt_season_prefetch(const pt_season_memory *memory);
/* The profiles around the newest bar, moved `later` bars on. */
void pt_season_around(const pt_season_clock *clock, const pt_season_memory *memory, uint32_t later,
                      pt_season *season);
