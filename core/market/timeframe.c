#include "core/market/timeframe.h"

#include <stdlib.h>

#include "base/times.h"

enum {
    WEEK = 7 * PT_DAY,
    LONGEST_HOLE = 366 * PT_DAY,
    RUN = 16,      /* So many gaps show a timeframe, if they are regular, */
    LONG_RUN = 48, /* and so many if sessions cut them up. */
};

static size_t remembered(const pt_timeframe *t) {
    return t->bars > PT_TIMEFRAME_GAPS ? PT_TIMEFRAME_GAPS : t->bars - (t->bars > 0);
}

/* Age 0 is the gap before the newest bar. */
static uint32_t gap_at(const pt_timeframe *t, size_t age) {
    return t->gaps[(t->bars - 2 - age) % PT_TIMEFRAME_GAPS];
}

typedef struct {
    uint32_t gap, votes;
} tally;

/* Counts each length among so many of the newest gaps, and returns the most common. */
static tally count_gaps(const pt_timeframe *t, size_t newest, tally *lengths, size_t *count) {
    tally best = {0};
    *count = 0;
    for (size_t age = 0; age < newest; age++) {
        tally *length = lengths;
        lengths[*count] = (tally){.gap = gap_at(t, age)};
        while (length->gap != gap_at(t, age)) length++;
        *count += length->votes++ == 0;
        if (length->votes > best.votes) best = *length;
    }
    return best;
}

/* The most common gap, or a shorter one that is nearly as common: a session of two bars has as many
 * nights as steps. A thin market has no usual gap, but all are multiples of the timeframe. */
static uint32_t infer(const pt_timeframe *t) {
    tally lengths[PT_TIMEFRAME_GAPS];
    size_t count;
    const tally best = count_gaps(t, remembered(t), lengths, &count);
    bool thin = 5 * best.votes < 2 * remembered(t);
    uint32_t seconds = best.gap;
    for (const tally *length = lengths; length < lengths + count; length++)
        if (length->gap < seconds &&
            (4 * length->votes >= 3 * best.votes || (thin && best.gap % length->gap == 0)))
            seconds = length->gap;
    return seconds;
}

/* Once the ring is full, another timeframe must outlast the present one to replace it. */
void pt_timeframe_add(pt_timeframe *t, int64_t time) {
    int64_t elapsed = time - t->newest;
    t->newest = time;
    if (t->bars++ == 0) return;
    uint32_t gap = elapsed < UINT32_MAX ? (uint32_t)elapsed : UINT32_MAX;
    uint32_t *slot = &t->gaps[(t->bars - 2) % PT_TIMEFRAME_GAPS];
    t->regular += gap == t->seconds;
    t->regular -= *slot && *slot == t->seconds;
    *slot = gap;
    uint32_t shown = gap == t->seconds || 2 * t->regular > remembered(t) ? t->seconds : infer(t);
    if (shown == t->seconds) {
        t->lead++;
    } else if (t->lead > 0 && t->bars > PT_TIMEFRAME_GAPS) {
        t->lead--;
    } else {
        t->seconds = shown;
        t->lead = t->regular = 0;
        for (size_t age = 0; age < remembered(t); age++) t->regular += gap_at(t, age) == shown;
    }
}

pt_timeframe pt_timeframe_of(const pt_bar *bars, size_t count) {
    pt_timeframe timeframe = {0};
    for (size_t i = 0; i < count; i++) pt_timeframe_add(&timeframe, bars[i].time);
    return timeframe;
}

/* A day's bar may be stamped at an early close, and a week's moved by holidays; months vary. */
static int64_t slack(int64_t span) {
    return span >= WEEK ? span * 2 / 7 : span >= PT_DAY ? 3 * PT_HOUR : 0;
}

static bool is_step(int64_t gap, int64_t span) { return llabs(gap - span) <= slack(span); }
static bool is_short(int64_t gap, int64_t span) { return gap < span - slack(span); }

bool pt_timeframe_same(int64_t a, int64_t b) { return is_step(a, b) || is_step(b, a); }

bool pt_timeframe_fits(const pt_bar *bars, size_t count, int64_t seconds) {
    size_t fitting = 0;
    for (size_t t = 1; t < count; t++) {
        const int64_t gap = bars[t].time - bars[t - 1].time;
        fitting += is_step(gap, seconds) || (seconds >= PT_MINUTE && gap % seconds == 0);
    }
    return 2 * fitting >= count - 1;
}

/* The other timeframe that the newest gaps plainly show, or 0. A thin market may go as long without
 * a single step, but its gaps are irregular multiples of the timeframe. */
static uint32_t other_timeframe(const pt_timeframe *t) {
    if (remembered(t) < RUN) return 0;
    size_t run = 0, shorter = 0, strays = 0, count;
    while (run < remembered(t) && !is_step(gap_at(t, run), t->seconds)) run++;
    for (size_t age = 0; age < RUN; age++) shorter += is_short(gap_at(t, age), t->seconds);
    if (run < RUN && shorter <= RUN / 2) return 0;
    tally lengths[RUN];
    const tally usual = count_gaps(t, RUN, lengths, &count);
    for (size_t age = 0; age < RUN; age++) strays += gap_at(t, age) % usual.gap != 0;
    bool regular = strays <= 1 || usual.votes >= RUN * 3 / 4 || usual.gap % t->seconds != 0;
    bool plain = usual.votes >= RUN / 2 - 1 && (regular || run >= LONG_RUN);
    return usual.gap != t->seconds && (plain || shorter > RUN / 2) ? usual.gap : 0;
}

static bool near_multiple(int64_t elapsed, int64_t period, int64_t within) {
    return (elapsed + within) % period <= 2 * within;
}

/* Whether the newest bar opens in step with any earlier one, perhaps after the clocks changed. */
static bool in_step(const pt_timeframe *t) {
    int64_t span = t->seconds, elapsed = 0;
    for (size_t age = 0; age < remembered(t); age++) {
        elapsed += gap_at(t, age);
        if (near_multiple(elapsed, PT_DAY, span >= PT_DAY ? slack(PT_DAY) : 0)) return true;
        for (int64_t shift = span > PT_HOUR ? -1 : 0; shift <= (span > PT_HOUR); shift++)
            if ((elapsed + shift * PT_HOUR) % span == 0) return true;
    }
    return false;
}

/* Whether an earlier day had the newest gap at the same time, give or take a change of the clocks,
 * as before a closing auction. */
static bool is_daily_habit(const pt_timeframe *t) {
    int64_t elapsed = 0;
    for (size_t age = 1; age < remembered(t); age++) {
        elapsed += gap_at(t, age - 1);
        bool same_time = elapsed % PT_HOUR == 0 && near_multiple(elapsed, PT_DAY, PT_HOUR);
        if (same_time && elapsed > PT_HOUR && gap_at(t, age) == gap_at(t, 0)) return true;
    }
    return false;
}

/* After a night, a market may open at any minute. After a pause, only short bars resume out of
 * step, and at a round time. */
static bool follows_break(int64_t gap, int64_t span) {
    if (span >= PT_DAY || gap < 2 * span || gap % PT_MINUTE != 0) return false;
    return gap >= 4 * PT_HOUR || (span < PT_HOUR && gap % (5 * PT_MINUTE) == 0);
}

/* The first bar after a break may be a short one. */
static bool newest_belongs(const pt_timeframe *t) {
    int64_t span = t->seconds, gap = gap_at(t, 0);
    if (is_step(gap, span)) return true;
    if (gap > span) return in_step(t) || follows_break(gap, span);
    int64_t before = gap_at(t, 1);
    if (is_short(before, span)) return false;
    bool clocks_changed = span > PT_HOUR && gap == span - PT_HOUR;
    return clocks_changed || (before > span && in_step(t)) || is_daily_habit(t);
}

pt_code pt_timeframe_check(const pt_timeframe *t, uint32_t model_seconds, pt_error *err) {
    if (t->bars < 2) return PT_OK;
    if (model_seconds ? t->seconds != model_seconds : t->seconds < PT_MINUTE || t->seconds > WEEK)
        return pt_fail(err, PT_ERR_INVALID, "the bars' timeframe is %s, but the model's is %s",
                       pt_time_format_span(t->seconds).text,
                       model_seconds ? pt_time_format_span(model_seconds).text
                                     : "any from a minute to a week");
    uint32_t other = other_timeframe(t);
    if (other)
        return pt_fail(err, PT_ERR_INVALID, "the newest bars' timeframe is %s, but %s is %s",
                       pt_time_format_span(other).text,
                       model_seconds ? "the model's" : "that of the earlier ones",
                       pt_time_format_span(t->seconds).text);
    int64_t time = t->newest;
    for (size_t age = 0; age < RUN && age < remembered(t); time -= gap_at(t, age++))
        if (gap_at(t, age) > LONGEST_HOLE)
            return pt_fail(
                err, PT_ERR_INVALID,
                "the bar of %s comes more than a year after the one before it, which does "
                "not fit a series whose timeframe is %s",
                pt_time_format(time).text, pt_time_format_span(t->seconds).text);
    if (newest_belongs(t)) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "the bar of %s comes %s after the one before it, which does not fit a series "
                   "whose timeframe is %s",
                   pt_time_format(t->newest).text, pt_time_format_span(gap_at(t, 0)).text,
                   pt_time_format_span(t->seconds).text);
}
