#include <assert.h>

#include "base/host.h"
#include "base/number.h"
#include "core/market/file/reading.h"

enum { LEAST_ROW_BYTES = sizeof "1,1,1,1,1" }; /* Five cells and a line end. */

static pt_code read_stamp(const pt_file_reading *reading, const pt_csv *rows, pt_stamp *stamp,
                          int64_t *time, pt_error *err) {
    const pt_notation *notation = &reading->notation;
    pt_joined rooms[2];
    const char *date = pt_layout_stamp(&reading->layout, rows, PT_COLUMN_DATE, &rooms[0]);
    pt_stamp_split(date, stamp);
    if (notation->clock_apart && stamp->seconds == 0) {
        const char *clock = pt_layout_stamp(&reading->layout, rows, PT_COLUMN_TIME, &rooms[1]);
        if (!pt_stamp_parse_clock(clock, notation->clock_width, stamp))
            return pt_fail(err, PT_ERR_INVALID, "\"%.40s\" is not a time of day", clock);
    }
    if (stamp->coarse)
        return pt_fail(err, PT_ERR_INVALID,
                       "the time of day \"%.40s\" is rounded to too few decimals to tell its "
                       "minute; save it with five or more, or as a date and a time",
                       stamp->timed ? pt_layout_cell(&reading->layout, rows, PT_COLUMN_TIME)
                                    : date);
    bool in_doubt = notation->reading != PT_READ_COUNT && !stamp->certain && !notation->ordered;
    if (!in_doubt && pt_stamp_time(stamp, notation->reading, time)) return PT_OK;
    if (!pt_stamp_parse(date, stamp))
        return pt_fail(err, PT_ERR_INVALID, "\"%.40s\" is not a date", date);
    return pt_fail(err, PT_ERR_INVALID,
                   "the date \"%.40s\" is not written as the others "
                   "are; " PT_NAMED("date-order") " sets the order of day, month and year",
                   date);
}

static pt_code read_time(pt_file_reading *reading, const pt_csv *rows, pt_error *err) {
    const pt_bar_options *options = reading->options;
    pt_bar_entry *entry = &reading->entries[reading->count];
    int64_t *time = &entry->bar.time;
    pt_stamp stamp;
    if (read_stamp(reading, rows, &stamp, time, err)) return err->code;
    const bool epoch = stamp.epoch && reading->notation.reading == PT_READ_COUNT;
    reading->zoned |= stamp.zoned;
    reading->epochs |= epoch;
    entry->zone = stamp.zone_seconds == PT_ZONE_NAMED ? (pt_zone){.name = stamp.zone_name}
                  : stamp.zoned || epoch              ? (pt_zone){.seconds = stamp.zone_seconds}
                                                      : (pt_zone){.name = PT_ZONE_UNSAID};
    if (options->utc && stamp.zone_seconds == PT_ZONE_NAMED)
        return pt_fail(err, PT_ERR_INVALID,
                       PT_NAMED("utc") " needs offsets such as +02:00, not zones' names");
    if (options->utc) *time -= stamp.zone_seconds;
    return PT_OK;
}

static char mark_of(const pt_file_reading *reading, pt_column column) {
    return column == PT_COLUMN_VOLUME ? reading->notation.volume_decimal
                                      : reading->notation.decimal;
}

/* For a cell that is no number with the file's decimal mark. A volume or a spread may be missing,
 * or have the other mark: a spreadsheet converts the prices but leaves 48.39K as text. */
static pt_code read_odd_cell(const pt_file_reading *reading, const pt_csv *rows, pt_column column,
                             double *value, pt_error *err) {
    const char *cell = pt_layout_cell(&reading->layout, rows, column);
    const char *name = pt_column_names[column];
    if (reading->layout.column[column] >= (int)rows->count && column != PT_COLUMN_SPREAD)
        return pt_fail(err, PT_ERR_INVALID, "the row ends before its %s", name);
    if (pt_number_missing(cell))
        return column > PT_COLUMN_CLOSE ? PT_OK
                                        : pt_fail(err, PT_ERR_INVALID, "the %s is missing", name);
    if (column > PT_COLUMN_CLOSE &&
        pt_number_parse(cell, mark_of(reading, column) == '.' ? ',' : '.', value))
        return PT_OK;
    if (!pt_number_is(cell))
        return pt_fail(err, PT_ERR_INVALID, "the %s \"%.40s\" is not a number", name, cell);
    return pt_fail(err, PT_ERR_INVALID,
                   "the %s \"%.40s\" is not a number where the decimal mark is "
                   "'%c'; " PT_NAMED("decimal") " sets the mark for the whole file",
                   name, cell, reading->notation.decimal);
}

static pt_code read_values(pt_file_reading *reading, const pt_csv *rows, pt_bar *bar,
                           pt_error *err) {
    for (size_t i = reading->layout.width; i < rows->count; i++)
        if (*rows->cells[i]) {
            pt_fail(err, PT_ERR_INVALID,
                    "the row has %zu cells instead of %zu; a number with the separator in it needs "
                    "quotes",
                    rows->count, reading->layout.width);
            return pt_layout_advise(&reading->layout, PT_NAMED("columns") " can list more columns",
                                    err);
        }
    double *values[] = {&bar->open, &bar->high, &bar->low, &bar->close, &bar->volume, &bar->spread};
#pragma GCC unroll 6
    for (pt_column column = PT_COLUMN_OPEN; column <= PT_COLUMN_SPREAD; column++)
        if (!pt_number_parse(pt_layout_cell(&reading->layout, rows, column),
                             mark_of(reading, column), values[column - PT_COLUMN_OPEN]) &&
            read_odd_cell(reading, rows, column, values[column - PT_COLUMN_OPEN], err))
            return err->code;
    return PT_OK;
}

static pt_code add_row(pt_file_reading *reading, const pt_csv *rows, pt_bar_file *file,
                       pt_error *err) {
    const pt_layout *layout = &reading->layout;
    pt_bar *bar = pt_reading_begin_entry(reading, pt_csv_line(rows));
    bool priced = pt_layout_has_prices(layout, rows);
    if (priced && layout->column[PT_COLUMN_SYMBOL] >= 0 &&
        !pt_reading_selects(reading, pt_layout_cell(layout, rows, PT_COLUMN_SYMBOL)))
        return PT_OK;
    if (priced && read_values(reading, rows, bar, err)) return err->code;
    if (!pt_reading_has_prices(reading, priced)) return PT_OK;
    if (read_time(reading, rows, err)) return err->code;
    if (reading->extra_count && pt_reading_read_extras(reading, rows, file, err)) return err->code;
    return pt_reading_keep_entry(reading, err);
}

pt_code pt_reading_collect(pt_file_reading *reading, pt_csv *rows, pt_bar_file *file,
                           pt_error *err) {
    /* Room that is never written to costs nothing, unlike a pass to count the lines. */
    size_t room = (size_t)(rows->end - reading->layout.start.at) / LEAST_ROW_BYTES + 1;
    reading->entries = pt_host_allocate(room * sizeof *reading->entries);
    if (!reading->entries) return pt_fail_memory(err);
    pt_csv_seek(rows, reading->layout.dialect, reading->layout.start);
    while (pt_csv_next(rows, err)) {
        assert(reading->count < room);
        if (add_row(reading, rows, file, err))
            return pt_error_prefix(err, "line %zu", pt_csv_line(rows));
    }
    return err->code ? err->code : pt_reading_end_entries(reading, file, err);
}
