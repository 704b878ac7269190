#include "core/market/rollover.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/significance.h"
#include "base/sort.h"
#include "base/times.h"

enum {
    HOURS = 24,
    BEFORE = 15 * PT_MINUTE, /* Spreads are wide from so long before the rollover, */
    AFTER = 2 * PT_HOUR,     /* until so long after it. */
    WEEKEND = 36 * PT_HOUR,
    FULL_WEEK = 100 * PT_HOUR, /* Of trading, for a market that is open round the clock. */
    /* Slot 1 is the step into the rollover. Those after it count bars, or else hours of the day. */
    FIRST_HOUR_SLOT = PT_ROLLOVER_SLOTS - HOURS,
};

static const double wide_spread = 2;
/* Low, since overlooking a rollover costs money, and suspecting one only some evidence. */
static const double suspicious_z = 1.65;

static int64_t time_of_day(int64_t time) { return (time - PT_TIME_FIRST) % PT_DAY; }

/* The week ends at the rollover, which follows New York's summer time on most other clocks. One
 * early close does not move it. */
static void mark_week_ends(uint8_t *opens, const pt_bar *bars, size_t count, int64_t timeframe) {
    int64_t rollover = -1, last_end = -1;
    for (size_t t = 1, week_start = 0; t < count; t++) {
        if (bars[t].time - bars[t - 1].time >= WEEKEND) {
            int64_t end = time_of_day(bars[t - 1].time + timeframe);
            if ((int64_t)(t - week_start) * timeframe >= FULL_WEEK) {
                if (rollover < 0 || end == last_end) rollover = end;
                last_end = end;
            }
            week_start = t;
        }
        int64_t since = time_of_day(bars[t].time + PT_DAY - rollover + BEFORE);
        if (rollover < 0 || since > BEFORE + AFTER) continue;
        opens[t] = (uint8_t)(2 + since / (timeframe > PT_MINUTE ? timeframe : PT_MINUTE));
    }
}

/* A bar with a wide spread may close with it, so the next one's open is in doubt too. */
static void mark_wide_spreads(uint8_t *opens, const pt_bar *bars, size_t count, size_t known) {
    double sums[HOURS] = {0}, counts[HOURS] = {0}, means[HOURS];
    for (size_t t = 0; t < known; t++) {
        sums[time_of_day(bars[t].time) / PT_HOUR] += bars[t].spread;
        counts[time_of_day(bars[t].time) / PT_HOUR] += bars[t].spread > 0;
    }
    size_t hours = 0;
    for (size_t h = 0; h < HOURS; h++)
        if (counts[h] > 0) means[hours++] = sums[h] / counts[h];
    if (!hours) return;
    pt_sort_doubles(means, hours);
    bool was_wide = false;
    for (size_t t = 0; t < count; t++) {
        int64_t h = time_of_day(bars[t].time) / PT_HOUR;
        bool wide = counts[h] > 0 && sums[h] / counts[h] >= wide_spread * means[hours / 2];
        if ((wide || was_wide) && !opens[t]) opens[t] = (uint8_t)(FIRST_HOUR_SLOT + h);
        was_wide = wide;
    }
}

static uint8_t slot_of_step(const uint8_t *opens, size_t t) {
    return opens[t] ? opens[t] : opens[t + 1] != 0;
}

/* Sets the slots' means, and returns how far they are from all being 0, as a standard normal score.
 */
static double measure(pt_rollover *r, const uint8_t *opens, const pt_bar *bars, size_t known) {
    double sums[PT_ROLLOVER_SLOTS] = {0}, squares[PT_ROLLOVER_SLOTS] = {0};
    double counts[PT_ROLLOVER_SLOTS] = {0}, chi_square = 0, freedom = 0;
    for (size_t t = 0; t + 1 < known; t++) {
        double move_bp = 1e4 * (bars[t + 1].open / bars[t].open - 1);
        sums[slot_of_step(opens, t)] += move_bp;
        squares[slot_of_step(opens, t)] += move_bp * move_bp;
        counts[slot_of_step(opens, t)]++;
    }
    for (size_t slot = 1; slot < PT_ROLLOVER_SLOTS; slot++) {
        r->mean_bp[slot] = squares[slot] > 0 ? sums[slot] / counts[slot] : 0;
        chi_square += squares[slot] > 0 ? sums[slot] * sums[slot] / squares[slot] : 0;
        freedom += squares[slot] > 0;
    }
    return pt_chi_square_z(chi_square, freedom);
}

pt_code pt_rollover_find(pt_rollover *r, const pt_bar *bars, size_t count, size_t known,
                         int64_t timeframe_seconds, pt_error *err) {
    *r = (pt_rollover){.slots = calloc(count + 1, sizeof *r->slots)};
    if (!r->slots) return pt_fail_memory(err);
    if (timeframe_seconds >= PT_DAY) return PT_OK;
    uint8_t *opens = r->slots; /* First each bar's open is marked, and then its step. */
    mark_week_ends(opens, bars, count, timeframe_seconds);
    if (measure(r, opens, bars, known) < suspicious_z) memset(opens, 0, count);
    mark_wide_spreads(opens, bars, count, known);
    measure(r, opens, bars, known);
    for (size_t t = 0; t < count; t++) r->slots[t] = slot_of_step(opens, t);
    return PT_OK;
}

void pt_rollover_free(pt_rollover *rollover) {
    free(rollover->slots);
    rollover->slots = NULL;
}
