#include "core/market/series.h"

#include <stdlib.h>
#include <string.h>

#include "base/times.h"
#include "core/market/tick.h"
#include "core/market/timeframe.h"

void pt_bar_file_free(pt_bar_file *file) {
    free(file->bars);
    free(file->splits);
    free(file->zones);
    free(file->summary);
    free(file->input_names);
    free(file->input_values);
    *file = (pt_bar_file){0};
}

pt_code pt_bar_file_check_jumps(const pt_bar_file *file, pt_error *err) {
    const pt_bar *bar = &file->wild_bar;
    if (bar->open == 0 || bar->time > file->bars[file->count - 1].time) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "the bar of %s spans %.10g to %.10g, and nothing in the file explains that; "
                   "correct the price, or give %s real if the market moved so%s",
                   pt_time_format(bar->time).text, bar->low, bar->high, PT_NAMED("jumps"),
                   fabs(log(bar->close / bar->open)) > log(bar->high / bar->low) / 2
                       ? ", or " PT_NAMED("jumps") " splits if it is a split"
                       : "");
}

double pt_bar_file_point(const pt_bar_file *file, size_t end) {
    if (file->point != 0 && end == file->count) return file->point;
    size_t next = 0;
    while (next < file->split_count && file->splits[next].bar < end) next++;
    const size_t since = next ? file->splits[next - 1].bar : 0;
    return pt_tick_divided_point(file->bars + since, end - since,
                                 next < file->split_count ? file->splits[next].divisor : 1);
}

pt_bar_file pt_bar_file_part(const pt_bar_file *file, size_t first, size_t end) {
    pt_bar_file part = *file;
    part.bars += first;
    part.count = end - first;
    part.splits = NULL;
    part.split_count = 0;
    part.zones = NULL;
    part.zone_count = 0;
    part.point = pt_bar_file_point(file, end);
    return part;
}

pt_code pt_bar_file_name_input(pt_bar_file *file, const char *name, size_t length, pt_error *err) {
    if (length == 0 || length >= PT_INPUT_NAME_BYTES)
        return pt_fail(err, PT_ERR_USAGE, "an input's name must have 1 to %d bytes",
                       PT_INPUT_NAME_BYTES - 1);
    if (file->input_count == PT_MOST_INPUTS)
        return pt_fail(err, PT_ERR_USAGE, "there may be at most %d inputs", PT_MOST_INPUTS);
    if (!file->input_names) file->input_names = calloc(PT_MOST_INPUTS, sizeof *file->input_names);
    if (!file->input_names) return pt_fail_memory(err);
    char *added = file->input_names[file->input_count];
    *(char *)mempcpy(added, name, length) = '\0';
    for (size_t i = 0; i < file->input_count; i++)
        if (strcmp(file->input_names[i], added) == 0)
            return pt_fail(err, PT_ERR_USAGE, "the input %s is named twice", added);
    file->input_count++;
    return PT_OK;
}

static pt_zone zone_at(const pt_bar_file *file, int64_t time) {
    if (!file->zones) return (pt_zone){.name = PT_ZONE_UNSAID};
    size_t low = 0;
    for (size_t high = file->zone_count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(file->zones[middle].time <= time ? &low : &high) = middle;
    }
    return file->zones[low].zone;
}

int64_t pt_bar_file_lead(const pt_bar_file *file, const pt_bar_file *other, int64_t time) {
    if (!file->zones || !other->zones) return 0;
    return (isnan(file->shift_hours) ? 0 : llround(file->shift_hours * PT_HOUR)) +
           (file->utc ? 0 : zone_at(file, time).seconds);
}

static int64_t opening_time(const pt_bar_file *file, const pt_bar_file *other, size_t t) {
    return file->bars[t].time - pt_bar_file_lead(file, other, file->bars[t].time);
}

/* A day's first bar may be cut short by the next. A bar of several hours lasts longer when the
 * clocks go back in it, and one of months may be longer than most, or be followed by holidays. */
static int64_t closing_time(const pt_bar_file *file, const pt_bar_file *other, size_t t) {
    enum { SHORTEST_MONTH = 28 * PT_DAY, LONGEST_MONTH = 31 * PT_DAY };
    const int64_t span = file->timeframe_seconds, opening = opening_time(file, other, t);
    const int64_t months = span < SHORTEST_MONTH ? 0 : (span + LONGEST_MONTH - 1) / LONGEST_MONTH;
    const int64_t full = opening + (months ? months * LONGEST_MONTH : span);
    if (t + 1 == file->count) return full;
    const int64_t next = opening_time(file, other, t + 1);
    if (months && pt_timeframe_same(next - opening, span)) return next;
    const int64_t back =
        zone_at(file, file->bars[t].time).seconds - zone_at(file, file->bars[t + 1].time).seconds;
    const bool longer = other->zones && file->timeframe_seconds > PT_HOUR && next <= full + back;
    return next < full || longer ? next : full;
}

/* A zone without an offset must be that of the other file's bar before, or of the one after. */
static pt_code check_zones(const pt_bar_file *file, const pt_bar_file *other, pt_error *err) {
    if (!file->zones || !other->zones) return PT_OK;
    for (size_t t = 0, after = 0; t < file->count; t++) {
        const int64_t time = file->bars[t].time;
        while (after < other->count && other->bars[after].time < time) after++;
        if (after == other->count || time < other->bars->time) continue;
        const uint32_t name = zone_at(file, time).name;
        if (name != zone_at(other, time).name &&
            name != zone_at(other, other->bars[after].time).name)
            return pt_fail(
                err, PT_ERR_INVALID,
                "at %s the two files are in different zones, and one gives no offset, so "
                "the input may show the future; write offsets such as +09:00, or put both on one "
                "clock",
                pt_time_format(time).text);
    }
    return PT_OK;
}

static pt_code check_order(const pt_bar_file *file, const pt_bar_file *other, pt_error *err) {
    for (size_t t = 1; t < file->count; t++)
        if (opening_time(file, other, t) <= opening_time(file, other, t - 1))
            return pt_fail(
                err, PT_ERR_INVALID,
                "by its offset, the bar of %s is no later than the one before; " PT_NAMED(
                    "utc") " puts them in order",
                pt_time_format(file->bars[t].time).text);
    return PT_OK;
}

static bool has_ranges(const pt_bar_file *file) {
    for (size_t t = 0; t < file->count; t++)
        if (file->bars[t].high > file->bars[t].low) return true;
    return false;
}

/* Sets how long the other file's bars last, and the timeframe that it plainly has, or 0. Values at
 * irregular times are known from then on, but nothing says when such bars closed. */
static pt_code settle_timeframe(pt_bar_file *other, uint32_t *plain, pt_error *err) {
    enum { FEWEST_BARS = 5 };
    *plain = 0;
    if (other->timeframe_seconds == 0)
        return pt_fail(err, PT_ERR_INVALID, "a single bar does not show when it closed");
    if (other->count < FEWEST_BARS) return PT_OK;
    if (pt_timeframe_fits(other->bars, other->count, other->timeframe_seconds))
        *plain = (uint32_t)other->timeframe_seconds;
    else if (has_ranges(other))
        return pt_fail(err, PT_ERR_INVALID,
                       "its bars have no timeframe, so they do not show when they closed; give "
                       "bars of one length, or only each close and its time");
    else
        other->timeframe_seconds = 1;
    return PT_OK;
}

pt_code pt_bar_file_join(pt_bar_file *file, const char *name, const pt_bar_file *given,
                         pt_error *err) {
    pt_bar_file copy = *given, *other = &copy;
    uint32_t timeframe;
    if (settle_timeframe(other, &timeframe, err) || check_zones(file, other, err) ||
        check_order(file, other, err) || check_order(other, file, err))
        return pt_error_prefix(err, "the input %.64s", name);
    size_t before = file->input_count, closed = 0;
    double *values = calloc(file->count, (before + 1) * sizeof *values), *row = values;
    if (!values) return pt_fail_memory(err);
    if (pt_bar_file_name_input(file, name, strlen(name), err)) {
        free(values);
        return err->code;
    }
    file->input_timeframes[before] = timeframe;
    for (size_t t = 0; t < file->count; t++, row += before + 1) {
        const int64_t now = closing_time(file, other, t);
        while (closed < other->count && closing_time(other, file, closed) <= now) closed++;
        for (size_t i = 0; i < before; i++) row[i] = file->bars[t].inputs[i];
        row[before] = closed > 0 ? other->bars[closed - 1].close : NAN;
        file->bars[t].inputs = row;
    }
    free(file->input_values);
    file->input_values = values;
    return PT_OK;
}
