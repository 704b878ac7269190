/* core/pretrain/timetable.h: when a simulated market is open, and what each time is like. */
#pragma once

#include "core/pretrain/laws.h"

enum { PT_MOST_DAY_SLOTS = 1440, PT_YEAR_DAYS = 364, PT_RELEASES = 12 };

/* One bar's time. */
typedef struct {
    int64_t time;
    int second;           /* Of its day. */
    bool closed;          /* The feed shows a flat bar all the same. */
    bool earnings;        /* They came out just before it. */
    double season, wicks; /* Factors on volatility and on the wicks. */
    double news;          /* Added to the log of volatility, which no one could know for sure. */
    double today;         /* The same for its whole day. */
    double gap, pull;     /* The standard deviation of its gap, and its own drift. */
    double volume;        /* Added to the log of volume. */
} pt_moment;

typedef struct {
    const pt_laws *laws;
    uint64_t *random;
    struct {
        double season, wicks, pull, volume;
    } slots[PT_MOST_DAY_SLOTS];
    double hours[24], week_hours[7][24], week_drifts[7][24]; /* Logs; the first and last wander. */
    double year[PT_YEAR_DAYS];                               /* A factor; 0 on a holiday. */
    struct {
        int weekday, slot;
        double chance;
    } releases[PT_RELEASES];
    int summer_slot, earnings_days[4];
    int day, slot, quarter, next_earnings;
    double today;
    bool rested; /* It has been closed for a day since the last bar. */
} pt_timetable;

/* Borrows laws and random. */
void pt_timetable_init(pt_timetable *t, const pt_laws *laws, uint64_t *random);
pt_moment pt_timetable_next(pt_timetable *t);
