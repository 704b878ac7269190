#include "core/market/bar_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "core/market/file/decode.h"
#include "core/market/file/json.h"
#include "core/market/file/locate.h"
#include "core/market/file/reading.h"
#include "core/market/file/unpack.h"
#include "core/market/file/values.h"
#include "core/market/timeframe.h"

/* Headings in another code page are no known names. */
static pt_code suggest_encoding(const char *text, size_t size, pt_error *err) {
    if (err->code != PT_ERR_INVALID || pt_decode_begins_as_utf8(text, size)) return err->code;
    return pt_error_append(err,
                           ". The file is not in UTF-8 but in a code page, such as Windows-1251, "
                           "GBK or Shift JIS: convert it, as with iconv -f CP1251 -t UTF-8");
}

/* With `collect` unset, it stops when it knows the columns. */
static pt_code read_text(pt_bar_file *file, pt_file_reading *reading, const char *text, size_t size,
                         bool collect, pt_error *err) {
    if (size == 0) return pt_fail(err, PT_ERR_INVALID, "no bars: the file is empty");
    pt_csv *rows = pt_csv_new(text + size);
    if (!rows) return pt_fail_memory(err);
    pt_code rc = pt_locate_bars(&reading->layout, rows, text, reading->options, err);
    if (rc && reading->options->values_too && pt_locate_values(&reading->layout, rows, text))
        rc = PT_OK;
    if (rc) suggest_encoding(text, size, err);
    if (!rc)
        rc = pt_notation_find(&reading->notation, &reading->layout, rows, reading->options, err);
    if (!rc) pt_reading_find_symbols(reading, rows);
    if (!rc) rc = pt_reading_find_extras(reading, rows, text, file, err);
    if (!rc && collect) rc = pt_reading_collect(reading, rows, file, err);
    pt_csv_free(rows);
    return rc;
}

static pt_code finish(pt_bar_file *file, pt_file_reading *reading, pt_error *err) {
    if (pt_reading_arrange(reading, file, err)) return err->code;
    file->shift_hours = reading->options->shift_hours;
    file->utc = reading->options->utc;
    file->foreign_clock = reading->zoned || reading->epochs;
    file->timeframe_seconds = pt_timeframe_of(file->bars, file->count).seconds;
    if (!reading->layout.values) {
        pt_reading_drop_padding(reading, file);
        if (pt_reading_adjust_splits(reading, file, err)) return err->code;
    }
    if (reading->extra_count > 0 && file->input_count == 0)
        for (size_t t = 0; t < file->count; t++) file->bars[t].inputs = NULL;
    file->summary = pt_reading_describe(reading, file);
    return file->summary ? PT_OK : pt_fail_memory(err);
}

/* Takes over the bytes, and returns delimited text. */
static char *to_table(pt_file_reading *reading, char *bytes, size_t *size, pt_error *err) {
    char *text = pt_unpack(bytes, size, PT_DECODE_MOST_BYTES, err);
    if (text) text = pt_decode_marked(text, size, err);
    reading->json = text && pt_json_candles_begin(text);
    if (!reading->json) return text;
    char *table = pt_json_candles_to_csv(text, size, err);
    free(text);
    return table;
}

static pt_file_reading begin(const pt_bar_options *options) {
    static const pt_bar_options defaults = PT_BAR_DEFAULTS;
    return (pt_file_reading){.options = options ? options : &defaults};
}

/* `rc` is how collecting went. */
static pt_code end(pt_bar_file *file, pt_file_reading *reading, pt_code rc, pt_error *err) {
    if (!rc) rc = finish(file, reading, err);
    free(reading->entries);
    free(reading->unused);
    if (rc) pt_bar_file_free(file);
    return rc;
}

/* Takes over the bytes. */
static pt_code parse_bytes(pt_bar_file *file, char *bytes, size_t size,
                           const pt_bar_options *options, pt_error *err) {
    pt_file_reading reading = begin(options);
    char *text = to_table(&reading, bytes, &size, err);
    if (!text) return err->code;
    pt_code rc = read_text(file, &reading, text, size, true, err);
    free(text);
    rc = end(file, &reading, rc, err);
    if (rc && reading.json && strncmp(err->message, "line ", 5) == 0)
        pt_error_prefix(err, "as a table with a line for each candle");
    return rc;
}

pt_code pt_bar_file_read(pt_bar_file *file, const char *path, const pt_bar_options *options,
                         pt_error *err) {
    *file = (pt_bar_file){0};
    size_t size;
    char *bytes = pt_file_read(path, PT_DECODE_MOST_BYTES, &size, err);
    if (!bytes) return err->code;
    pt_code rc = parse_bytes(file, bytes, size, options, err);
    return rc == PT_OK || rc == PT_ERR_USAGE ? rc : pt_error_prefix(err, "%s", path);
}

/* As read_text, on the CSV of the sheet's rows from `first` up to `last`. */
static pt_code read_as_text(pt_bar_file *file, pt_file_reading *reading, const pt_sheet *sheet,
                            size_t first, size_t last, bool collect, pt_error *err) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return pt_fail_memory(err);
    pt_sheet_write_csv(out, sheet, first, last);
    pt_code rc = ferror(out) | fclose(out) ? pt_fail_memory(err)
                                           : read_text(file, reading, text, size, collect, err);
    free(text);
    return rc;
}

static pt_code read_sheet(pt_bar_file *file, pt_file_reading *reading, const pt_sheet *sheet,
                          pt_error *err) {
    if (!sheet->rows || !sheet->width)
        return pt_fail(err, PT_ERR_INVALID, "no bars: the table is empty");
    /* One row may leave in doubt what all of them settle, so only the whole text's error counts. */
    const size_t sample = pt_reading_fullest_row(sheet);
    if (!read_as_text(file, reading, sheet, sample, sample + 1, false, err) &&
        !pt_reading_needs_text(reading, sheet, sample, file))
        return pt_reading_collect_sheet(reading, sheet, file, err);
    pt_bar_file_free(file);
    free(reading->unused);
    *reading = begin(reading->options);
    return read_as_text(file, reading, sheet, 0, sheet->rows, true, err);
}

/* Turns each "line N" into the row that it is, which never lengthens the text. */
static void name_rows(char *text) {
    for (char *at = text, *rest; (at = strstr(at, "line ")); at++) {
        const size_t line = strtoul(at + strlen("line "), &rest, 10);
        if (line == 0 || (at > text && at[-1] != ' ')) continue;
        char row[32] = "header";
        if (line >= PT_SHEET_FIRST_LINE)
            snprintf(row, sizeof row, "row %zu", line - PT_SHEET_FIRST_LINE);
        if (strlen(row) <= (size_t)(rest - at))
            memmove(mempcpy(at, row, strlen(row)), rest, strlen(rest) + 1);
    }
}

pt_code pt_bar_file_from_sheet(pt_bar_file *file, const pt_sheet *sheet,
                               const pt_bar_options *options, pt_error *err) {
    *file = (pt_bar_file){0};
    pt_file_reading reading = begin(options);
    pt_code rc = read_sheet(file, &reading, sheet, err);
    reading.sheet = true;
    const size_t dates = (size_t)reading.layout.column[PT_COLUMN_DATE];
    reading.marked_utc = dates < sheet->width && sheet->columns[dates].utc;
    rc = end(file, &reading, rc, err);
    name_rows(rc ? err->message : file->summary);
    return rc;
}
