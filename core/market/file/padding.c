/* Vendors and resampling fill the hours when a market is closed with bars at which nobody could
 * trade, and which a live feed does not have. */
#include <string.h>

#include "base/times.h"
#include "core/market/file/reading.h"

/* A quiet market has flat bars too, so only long runs are padding. Shorter ones will do where a
 * volume of 0 says that nothing was traded. */
enum { LEAST_SECONDS = 12 * PT_HOUR, LEAST_UNTRADED_SECONDS = PT_HOUR };
enum { FEWEST_LIVE_BARS = 16 }; /* With fewer, the flat bars are the file. */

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

/* Or it was filled from the next open. */
static size_t run_end(const pt_bar *bars, size_t first, size_t count) {
    size_t end = first;
    while (end < count && is_filler(&bars[end], &bars[end - 1])) end++;
    if (end > first || bars[first - 1].volume == 0) return end;
    while (end < count && bars[end].volume == 0 && is_flat_at(&bars[end], bars[first].close)) end++;
    return end > first + 1 || (end < count && bars[end].open == bars[first].close) ? end : first;
}

void pt_reading_drop_padding(pt_file_reading *reading, pt_bar_file *file) {
    pt_bar *bars = file->bars;
    size_t live = 0, kept = 1;
    for (size_t t = 1; t < file->count && live < FEWEST_LIVE_BARS; t++)
        live += !is_filler(&bars[t], &bars[t - 1]);
    if (live < FEWEST_LIVE_BARS) return;
    for (size_t t = 1, end; t < file->count; t = end) {
        end = run_end(bars, t, file->count);
        bool untraded = bars[t].volume == 0 && bars[t - 1].volume > 0;
        if ((int64_t)(end - t) * file->timeframe_seconds >=
            (untraded ? LEAST_UNTRADED_SECONDS : LEAST_SECONDS)) {
            if (reading->padding == 0) reading->first_padding = bars[t].time;
            reading->padding += end - t;
            continue;
        }
        end += end == t;
        if (kept < t) memmove(bars + kept, bars + t, (end - t) * sizeof *bars);
        kept += end - t;
    }
    file->count = kept;
}
