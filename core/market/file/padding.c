/* Vendors and resampling fill the hours when a market is closed with bars at which nobody could
 * trade, and which a live feed does not have. No bar after the one that ends a run has a say in it.
 */
#include <string.h>

#include "base/times.h"
#include "core/market/file/reading.h"
#include "core/market/tick.h"

/* A quiet market has flat bars too, so only long runs are padding. Shorter ones will do where a
 * volume of 0 says that nothing was traded. */
enum { LEAST_SECONDS = 12 * PT_HOUR, LEAST_UNTRADED_SECONDS = PT_HOUR };
enum {
    FEWEST_LIVE_BARS = 16, /* After fewer, a short run may be what the file is like. */
    BARS_PER_POINT = 1024, /* So many are assumed to be rounded alike. */
};

static bool is_flat_at(const pt_bar *bar, double price) {
    return bar->open == price && bar->high == price && bar->low == price && bar->close == price;
}

/* It stays at the last close or repeats the last bar, and has no volume of its own. */
static bool is_filler(const pt_bar *bar, const pt_bar *last) {
    if (bar->close != last->close || (bar->volume != 0 && bar->volume != last->volume))
        return false;
    return is_flat_at(bar, last->close) ||
           (bar->open == last->open && bar->high == last->high && bar->low == last->low);
}

/* Of fillers, or of flat bars without volume at another price, such as the next open. */
static size_t run_end(const pt_bar *bars, size_t first, size_t count) {
    size_t end = first;
    /* Fillers may all have one made-up volume, such as 1. */
    end += first + 1 < count && is_flat_at(&bars[first], bars[first - 1].close) &&
           bars[first + 1].volume == bars[first].volume &&
           is_filler(&bars[first + 1], &bars[first]);
    while (end < count && is_filler(&bars[end], &bars[end - 1])) end++;
    if (end > first || bars[first - 1].volume == 0) return end;
    while (end < count && bars[end].volume == 0 && is_flat_at(&bars[end], bars[first].close)) end++;
    return end;
}

static bool is_untraded(const pt_bar *bar) { return bar->volume == 0 && bar[-1].volume > 0; }

typedef struct {
    pt_bar_file *file;
    size_t kept;        /* The live bars so far, which are at the front. */
    size_t lines_from;  /* Earlier bars have been tried as part of a line. */
    double point;       /* To which prices are rounded, */
    size_t point_until; /* until so many are kept. */
    bool filled;        /* An earlier run was long enough to be padding. */
} sweep;

static double point_of(sweep *s) {
    if (s->kept < s->point_until) return s->point;
    const size_t judged = s->kept < FEWEST_LIVE_BARS ? s->kept : FEWEST_LIVE_BARS;
    const pt_bar *newest = s->file->bars + s->kept - judged;
    s->point_until = s->kept + (s->kept < BARS_PER_POINT ? s->kept : BARS_PER_POINT);
    return s->point = fmax(pt_tick_point(newest, judged), 2e-7 * newest->close);
}

/* Whether each price lies so far along the straight line between two bars, but for its rounding. */
static bool is_between(const pt_bar *bar, const pt_bar *from, const pt_bar *to, double along,
                       double point) {
    const double within = 0.51 * point;
    return fabs(from->close + along * (to->close - from->close) - bar->close) <= within &&
           fabs(from->open + along * (to->open - from->open) - bar->open) <= within &&
           fabs(from->high + along * (to->high - from->high) - bar->high) <= within &&
           fabs(from->low + along * (to->low - from->low) - bar->low) <= within;
}

static bool has_own_volume(const pt_bar *bar) {
    return bar->volume != 0 && bar->volume != bar[-1].volume &&
           fabs(bar[-1].volume + bar[1].volume - 2 * bar->volume) > 2;
}

/* Of bars that are interpolated between those around them. */
static size_t line_end(sweep *s, size_t first) {
    if (first < s->lines_from) return first;
    const pt_bar *bars = s->file->bars, *from = &bars[first - 1];
    size_t end = first;
    while (end + 1 < s->file->count && !has_own_volume(&bars[end]) &&
           is_between(&bars[end], &bars[end - 1], &bars[end + 1], 0.5, point_of(s)))
        end++;
    if (end == first) return first;
    s->lines_from = end;
    const double length = (double)(end - first);
    for (size_t t = first; t < end; t++)
        if (!is_between(&bars[t], from, &bars[end], (double)(t - first + 1) / (length + 1),
                        s->point))
            return first;
    /* Prices that move by few points fall in line by chance, but not for long. */
    bool plain = length >= 24 || length * (bars[first].high - bars[first].low) >= 100 * s->point;
    return plain || is_untraded(&bars[first]) ? end : first;
}

static bool is_padding(sweep *s, size_t first, size_t length) {
    if (s->kept < FEWEST_LIVE_BARS && (s->kept == 1 || length < FEWEST_LIVE_BARS)) return false;
    const pt_bar *bar = &s->file->bars[first];
    if ((int64_t)length * s->file->timeframe_seconds <
        (is_untraded(bar) ? LEAST_UNTRADED_SECONDS : LEAST_SECONDS))
        return false;
    /* The first lone bar with a range may be a coincidence. */
    const bool doubtful = !s->filled && length == 1 && bar->high > bar->low;
    s->filled = true;
    return !doubtful;
}

void pt_reading_drop_padding(pt_file_reading *reading, pt_bar_file *file) {
    sweep s = {file, .kept = 1};
    for (size_t t = 1, length; t < file->count; t += length) {
        const size_t flat = run_end(file->bars, t, file->count), line = line_end(&s, t);
        length = (line > flat ? line : flat) - t;
        if (length > 0 && is_padding(&s, t, length)) {
            if (reading->padding == 0) reading->first_padding = file->bars[t].time;
            reading->padding += length;
            continue;
        }
        length += length == 0;
        if (s.kept < t) memmove(file->bars + s.kept, file->bars + t, length * sizeof *file->bars);
        s.kept += length;
    }
    file->count = s.kept;
}
