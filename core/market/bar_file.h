/* core/market/bar_file.h: price history as vendors, terminals and spreadsheets save it. */
#pragma once

#include <stdio.h>

#include "base/sheet.h"
#include "core/market/series.h"

/* Fills in a file that the caller frees. An error names the line, the cause, and any option
 * that settles it, and leaves the file empty. options may be NULL. */
pt_code pt_bar_file_read(pt_bar_file *file, const char *path, const pt_bar_options *options,
                         pt_error *err);
/* The same bars and checks as from the sheet's CSV, except that whole seconds since 1970 are on the
 * broker's clock, as MetaTrader gives them. Messages count rows from 0. */
pt_code pt_bar_file_from_sheet(pt_bar_file *file, const pt_sheet *sheet,
                               const pt_bar_options *options, pt_error *err);

/* The index of the first bar at or after time; count if there is none. */
size_t pt_bars_find(const pt_bar *bars, size_t count, int64_t time);
/* Further columns to write beside bars. */
typedef struct {
    size_t count; /* At most PT_MOST_WRITTEN_COLUMNS. */
    const char *const *names;
    const float *values; /* [bar][count] */
} pt_bar_columns;

enum { PT_MOST_WRITTEN_COLUMNS = 16 };

/* Writes clean CSV that reads back to the same bars. `extra` may be NULL. */
pt_code pt_bars_write(FILE *out, const pt_bar *bars, size_t count, const pt_bar_columns *extra,
                      pt_error *err);
