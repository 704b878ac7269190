#include <stdlib.h>

#include "base/times.h"
#include "base/words.h"
#include "core/market/file/reading.h"

typedef enum { REFUSE = -1, KEEP_FIRST, KEEP_LAST } repeat_rule;

static const char *const repeat_rules[] = {"first", "last", NULL};

static int compare_entries(const void *a, const void *b) {
    const pt_bar_entry *x = a, *y = b;
    if (x->bar.time != y->bar.time) return x->bar.time < y->bar.time ? -1 : 1;
    return (x->line > y->line) - (x->line < y->line);
}

static void sort(pt_file_reading *reading) {
    pt_bar_entry *entries = reading->entries;
    size_t count = reading->count;
    bool reversed = pt_reading_newest_first(reading);
    if (reading->falls && !reversed) qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; reversed && i < count / 2; i++) {
        pt_bar_entry early = entries[count - 1 - i];
        entries[count - 1 - i] = entries[i];
        entries[i] = early;
    }
}

static bool same_prices(const pt_bar *a, const pt_bar *b) {
    return a->open == b->open && a->high == b->high && a->low == b->low && a->close == b->close;
}

/* Of the sorted entries, however many of them are kept. */
static pt_code make_room_for_zones(const pt_file_reading *reading, pt_bar_file *file,
                                   pt_error *err) {
    if (!reading->zoned && !reading->epochs && !reading->marked_utc) return PT_OK;
    size_t most = 1;
    for (size_t i = 1; i < reading->count; i++)
        most += !pt_zone_same(reading->entries[i].zone, reading->entries[i - 1].zone);
    return (file->zones = calloc(most, sizeof *file->zones)) ? PT_OK : pt_fail_memory(err);
}

static void keep(const pt_file_reading *reading, pt_bar_file *file, const pt_bar_entry *entry) {
    const pt_zone zone = reading->marked_utc ? (pt_zone){0} : entry->zone;
    if (file->zones &&
        !(file->zone_count && pt_zone_same(file->zones[file->zone_count - 1].zone, zone)))
        file->zones[file->zone_count++] = (pt_zone_change){entry->bar.time, zone};
    file->bars[file->count++] = entry->bar;
}

/* A bar is smaller than an entry, so the bars overwrite only entries that have been read. */
static pt_code merge_repeats(pt_file_reading *reading, repeat_rule rule, pt_bar_file *file,
                             pt_error *err) {
    const pt_bar_entry *entries = reading->entries;
    pt_bar_entry kept = entries[0];
    file->bars = (pt_bar *)reading->entries;
    reading->entries = NULL;
    for (const pt_bar_entry *next = entries + 1; next < entries + reading->count; next++) {
        if (next->bar.time != kept.bar.time) {
            keep(reading, file, &kept);
            kept = *next;
            continue;
        }
        if (rule == REFUSE && !same_prices(&kept.bar, &next->bar))
            return pt_fail(err, PT_ERR_INVALID,
                           "line %zu: the time %s repeats that of line %zu with different "
                           "prices; " PT_NAMED("repeats") " first or last keeps one of them%s",
                           next->line, pt_time_format(next->bar.time).text, kept.line,
                           reading->zoned && !reading->options->utc
                               ? ", and " PT_NAMED("utc") " keeps both if the clocks went back"
                               : "");
        pt_skipped_add(&reading->repeated, next->line);
        /* Of two saves of one bar, the later has the larger volume. */
        if (rule == KEEP_LAST || (rule == REFUSE && next->bar.volume > kept.bar.volume))
            kept = *next;
    }
    keep(reading, file, &kept);
    return PT_OK;
}

/* Prices bear out the usual order: highs and lows enclose the rest, a bar opens nearer the last
 * close than it closes to the last open, and a volume does not move as an average price does. */
static pt_code check_assumed_order(const pt_bar_file *file, const pt_layout *layout,
                                   pt_error *err) {
    size_t outside = 0, swapped = 0, priced = 0, most = 3 + file->count * 2 / 3;
    for (const pt_bar *last = file->bars, *bar = last + 1; bar < file->bars + file->count;
         last = bar++) {
        outside += (bar->open > bar->high) | (bar->close > bar->high) | (bar->open < bar->low) |
                   (bar->close < bar->low);
        swapped += fabs(bar->close - last->open) < fabs(bar->open - last->close);
        double followed = last->volume * bar->close / last->close;
        priced += bar->volume != last->volume && fabs(bar->volume - followed) < 0.02 * followed;
    }
    bool prices_fit = outside <= 3 + file->count / 4 && swapped <= most;
    if (prices_fit && priced <= most) return PT_OK;
    pt_fail(err, PT_ERR_INVALID, "line %zu: there is no header, and %s", layout->start.line + 1,
            prices_fit ? "the column after the close behaves as a price, not as a volume"
                       : "the prices do not behave as open, high, low and close");
    return pt_layout_advise(layout, "give the columns' order with " PT_NAMED("columns"), err);
}

pt_code pt_reading_arrange(pt_file_reading *reading, pt_bar_file *file, pt_error *err) {
    const char *name = reading->options->repeats;
    repeat_rule rule = name ? (repeat_rule)pt_words_find(name, repeat_rules) : REFUSE;
    if (name && rule == REFUSE)
        return pt_fail(err, PT_ERR_USAGE, PT_NAMED("repeats") " takes first or last");
    sort(reading);
    if (make_room_for_zones(reading, file, err) || merge_repeats(reading, rule, file, err))
        return err->code;
    return reading->layout.assumed ? check_assumed_order(file, &reading->layout, err) : PT_OK;
}
