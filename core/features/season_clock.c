#include "core/features/season_clock.h"

#include <stdbool.h>

/* A change of the clocks is only looked for where a week has at most this many bars, because it
 * must not matter whether the history began a week before the oldest bar within reach. */
enum { MOST_WEEK_BARS = 700 };

/* The newest bar that is at least this old, in bars ago; past the known bars if there is none. */
static uint32_t search(const pt_season_clock *c, const pt_season_links *links, uint32_t age,
                       uint32_t hint) {
    uint32_t known = pt_season_known(c), ago = hint < 1 ? 1 : hint;
    while (ago <= known && pt_season_age(c, links, ago) < age) ago++;
    while (ago > 1 && pt_season_age(c, links, ago - 1) >= age) ago--;
    return ago;
}

/* The newest bar that is a whole number of periods old, or 0. */
static uint16_t find_link(const pt_season_clock *c, const pt_season_links *links, uint32_t period,
                          uint16_t *hints, uint32_t tries) {
    /* A long bar that opens an hour later in winter is still the same bar. */
    uint32_t slack = c->timeframe > 2 * PT_HOUR ? PT_HOUR : 0;
    if (2 * c->timeframe > period) return 0;
    for (uint32_t i = 0, age = period; i < tries; i++, age += period) {
        uint32_t ago = search(c, links, age - slack, hints[i]);
        hints[i] = (uint16_t)ago;
        if (ago > pt_season_known(c)) break;
        if (pt_season_age(c, links, ago) <= age + slack) return (uint16_t)ago;
    }
    return 0;
}

/* Whether a bar of exactly this age followed a break of a day or more. */
static bool reopened(const pt_season_clock *c, const pt_season_links *links, uint32_t age) {
    uint32_t ago = search(c, links, age, 1);
    return ago < pt_season_known(c) && ago <= MOST_WEEK_BARS &&
           pt_season_age(c, links, ago) == age && pt_season_age(c, links, ago + 1) >= age + PT_DAY;
}

/* A market whose week opens an hour off the last one's has gone to or from summer time. */
static void follow_summer_time(const pt_season_clock *c, pt_season_links *links) {
    if (reopened(c, links, PT_SEASON_WEEK + PT_HOUR))
        links->seconds[c->place] -= PT_HOUR;
    else if (reopened(c, links, PT_SEASON_WEEK - PT_HOUR))
        links->seconds[c->place] += PT_HOUR;
}

static void infer_timeframe(pt_season_clock *c, int32_t step) {
    if (c->count == 2)
        for (size_t i = 0; i < PT_CLOCK_STEPS; i++) c->steps[i] = step;
    c->steps[c->count % PT_CLOCK_STEPS] = step;
    for (size_t i = 0; i < PT_CLOCK_STEPS; i++) step = c->steps[i] < step ? c->steps[i] : step;
    c->timeframe = (uint32_t)step;
}

void pt_season_clock_push(pt_season_clock *c, pt_season_links *links, int64_t time) {
    uint64_t step = (uint64_t)time - (uint64_t)c->time;
    c->time = time;
    if (c->count++ == 0) {
        links->seconds[0] = links->day_back[0] = links->week_back[0] = 0;
        return;
    }
    if (step > PT_SEASON_WEEK) step = PT_SEASON_WEEK + step % PT_SEASON_WEEK;
    infer_timeframe(c, (int32_t)step);
    uint32_t seconds = links->seconds[c->place] + (uint32_t)step;
    c->place = c->place + 1 < PT_SEASON_RING ? c->place + 1 : 0;
    links->seconds[c->place] = seconds;
    if (step >= PT_DAY && c->timeframe <= PT_HOUR) follow_summer_time(c, links);
    links->day_back[c->place] = find_link(c, links, PT_DAY, c->day_hints, PT_CLOCK_DAYS);
    links->week_back[c->place] = find_link(c, links, PT_SEASON_WEEK, c->week_hints, PT_CLOCK_WEEKS);
}
