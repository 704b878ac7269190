#include "core/market/bar_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "core/market/file/decode.h"
#include "core/market/file/locate.h"
#include "core/market/file/reading.h"
#include "core/market/timeframe.h"

static pt_code read_entries(pt_file_reading *reading, const char *text, size_t size,
                            pt_error *err) {
    if (size == 0) return pt_fail(err, PT_ERR_INVALID, "no bars: the file is empty");
    pt_rows *rows = pt_rows_new(text + size);
    if (!rows) return pt_fail_memory(err);
    pt_code rc = pt_locate_bars(&reading->layout, rows, text, reading->options->columns, err);
    if (!rc)
        rc = pt_notation_find(&reading->notation, &reading->layout, rows, reading->options, err);
    if (!rc) rc = pt_reading_collect(reading, rows, err);
    pt_rows_free(rows);
    return rc;
}

static pt_code finish(pt_bar_file *file, pt_file_reading *reading, pt_error *err) {
    if (pt_reading_arrange(reading, file, err)) return err->code;
    file->shift_hours = reading->options->shift_hours;
    file->foreign_clock = reading->zoned || reading->epochs;
    file->timeframe_seconds = pt_timeframe_of(file->bars, file->count).seconds;
    file->summary = pt_reading_describe(reading, file);
    return file->summary ? PT_OK : pt_fail_memory(err);
}

/* Takes over the bytes. */
static pt_code parse_bytes(pt_bar_file *file, char *bytes, size_t size,
                           const pt_bar_options *options, pt_error *err) {
    static const pt_bar_options defaults = PT_BAR_DEFAULTS;
    char *text = pt_decode_marked(bytes, &size, err);
    if (!text) return err->code;
    pt_file_reading reading = {.options = options ? options : &defaults};
    pt_code rc = read_entries(&reading, text, size, err);
    free(text);
    if (!rc) rc = finish(file, &reading, err);
    free(reading.entries);
    if (rc) pt_bar_file_free(file);
    return rc;
}

pt_code pt_bar_file_parse(pt_bar_file *file, const void *bytes, size_t size,
                          const pt_bar_options *options, pt_error *err) {
    *file = (pt_bar_file){0};
    char *copy = malloc(size + 1);
    if (!copy) return pt_fail_memory(err);
    copy[size] = '\0';
    return parse_bytes(file, memcpy(copy, size ? bytes : "", size), size, options, err);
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

void pt_bar_file_free(pt_bar_file *file) {
    free(file->bars);
    free(file->summary);
    *file = (pt_bar_file){0};
}
