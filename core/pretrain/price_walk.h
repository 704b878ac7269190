/* core/pretrain/price_walk.h: a simulated market's true prices, under a volatility that they move.
 */
#pragma once

#include "core/pretrain/timetable.h"

enum { PT_WALK_FACTORS = 6 };

/* Log prices, in a usual bar's standard deviations. */
typedef struct {
    double open, high, low, close;
    double volume; /* Its log. */
    double level;  /* The volatility apart from season and news; about 1. */
} pt_path_bar;

typedef struct {
    const pt_laws *laws;
    uint64_t *random;
    struct {
        double keep, deviation, leverage, feedback;
        double value, volume; /* Logs. */
    } factors[PT_WALK_FACTORS];
    double drift, swing_keep, chop_keep;
    double price, change, swing, overshoot;
    double long_swing;               /* With a variance of about 1. */
    double aftermath;                /* Of earnings: added to the log of volatility. */
    double aftershock;               /* Likewise, of jumps and news. */
    double upheaval, upheaval_keep;  /* Likewise, of a break. */
    double chop, slow_chop, leaning; /* They wander; the last is added to the leverage. */
    double usual_surprise;
} pt_price_walk;

/* Borrows laws and random. */
void pt_price_walk_init(pt_price_walk *w, const pt_laws *laws, uint64_t *random);
pt_path_bar pt_price_walk_next(pt_price_walk *w, const pt_moment *moment);
