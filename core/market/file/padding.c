/* Vendors and resampling fill the hours when a market is closed with bars at which nobody could
 * trade, and which a live feed does not have. */
#include <string.h>

#include "base/times.h"
#include "core/market/file/reading.h"

/* A quiet market has flat bars too, so only long runs are padding. Shorter ones will do where a
 * volume of 0 says that nothing was traded. */
enum { LEAST_SECONDS = 12 * PT_HOUR, LEAST_UNTRADED_SECONDS = PT_HOUR };
enum {
    FEWEST_LIVE_BARS = 16,   /* With fewer, the flat bars are the file. */
    FEWEST_PADDING_BARS = 2, /* One in a whole file may be a coincidence. */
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
    return end > first + 1 || (end < count && bars[end].open == bars[first].close) ? end : first;
}

/* Sets the end of the run from bar t, which has at least that bar. */
static bool is_padding(const pt_bar_file *file, size_t t, size_t *end) {
    size_t length = run_end(file->bars, t, file->count) - t;
    bool untraded = file->bars[t].volume == 0 && file->bars[t - 1].volume > 0;
    *end = t + (length > 0 ? length : 1);
    return (int64_t)length * file->timeframe_seconds >=
           (untraded ? LEAST_UNTRADED_SECONDS : LEAST_SECONDS);
}

static bool is_padded(const pt_bar_file *file) {
    size_t live = 0, padding = 0;
    for (size_t t = 1, end; t < file->count; t = end) {
        if (is_padding(file, t, &end))
            padding += end - t;
        else
            live++;
    }
    return live >= FEWEST_LIVE_BARS && padding >= FEWEST_PADDING_BARS;
}

void pt_reading_drop_padding(pt_file_reading *reading, pt_bar_file *file) {
    if (!is_padded(file)) return;
    size_t kept = 1;
    for (size_t t = 1, end; t < file->count; t = end) {
        if (is_padding(file, t, &end)) {
            if (reading->padding == 0) reading->first_padding = file->bars[t].time;
            reading->padding += end - t;
        } else {
            memmove(file->bars + kept, file->bars + t, (end - t) * sizeof *file->bars);
            kept += end - t;
        }
    }
    file->count = kept;
}
