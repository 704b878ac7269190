/* core/market/bar_file.h: price history as vendors, terminals and spreadsheets save it. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "core/market/market.h"

/* What settles a file that can be read in more than one way. NULL leaves it to the file. */
typedef struct {
    const char *columns;    /* Each column's meaning in order, as "date,time,open,-,...". */
    const char *date_order; /* dmy, mdy or ymd. */
    const char *decimal;    /* point or comma. */
    const char *repeats; /* first or last: the row to keep where a time has two sets of prices. */
    double shift_hours;  /* Added to every time; NAN if the user has not said. */
    bool utc;            /* Apply the offsets that times carry, instead of dropping them. */
} pt_bar_options;

#define PT_BAR_DEFAULTS                                                                            \
    { .shift_hours = NAN }

typedef struct {
    pt_bar *bars; /* Checked, oldest first; at least one. */
    size_t count;
    int64_t timeframe_seconds; /* The most common gap; 0 for a single bar. */
    bool foreign_clock;        /* Times were epochs or had a zone, so may not be the broker's. */
    double shift_hours;        /* As in the options. */
    char *summary;             /* What was understood, as lines for the user. */
} pt_bar_file;

/* Both fill in a file that the caller frees. An error names the line, the cause, and any option
 * that settles it, and leaves the file empty. options may be NULL. */
pt_code pt_bar_file_read(pt_bar_file *file, const char *path, const pt_bar_options *options,
                         pt_error *err);
pt_code pt_bar_file_parse(pt_bar_file *file, const void *bytes, size_t size,
                          const pt_bar_options *options, pt_error *err);
void pt_bar_file_free(pt_bar_file *file);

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
