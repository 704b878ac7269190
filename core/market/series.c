#include "core/market/series.h"

#include <stdlib.h>
#include <string.h>

#include "base/clamp.h"
#include "base/times.h"
#include "core/market/tick.h"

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

/* A day's first bar may be cut short by the next, and months differ. A bar of several hours lasts
 * longer when the clocks go back in it. */
static int64_t closing_time(const pt_bar_file *file, const pt_bar_file *other, size_t t) {
    const int64_t full = opening_time(file, other, t) + file->timeframe_seconds;
    if (t + 1 == file->count) return full;
    const int64_t next = opening_time(file, other, t + 1);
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

pt_code pt_bar_file_join(pt_bar_file *file, const char *name, const pt_bar_file *other,
                         pt_error *err) {
    if (other->timeframe_seconds == 0)
        return pt_fail(err, PT_ERR_INVALID,
                       "the input %.64s: a single bar does not show when it closed", name);
    if (check_zones(file, other, err) || check_order(file, other, err) ||
        check_order(other, file, err))
        return pt_error_prefix(err, "the input %.64s", name);
    size_t before = file->input_count, closed = 0;
    double *values = calloc(file->count, (before + 1) * sizeof *values), *row = values;
    if (!values) return pt_fail_memory(err);
    if (pt_bar_file_name_input(file, name, strlen(name), err)) {
        free(values);
        return err->code;
    }
    file->input_timeframes[before] = (uint32_t)pt_clamp(
        (size_t)other->timeframe_seconds, (size_t)file->timeframe_seconds, UINT32_MAX);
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
