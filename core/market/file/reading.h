/* core/market/file/reading.h: the steps from a file's rows to its bars, and what they share. */
#pragma once

#include "base/sheet.h"
#include "core/market/file/notation.h"

typedef struct {
    pt_bar bar;
    size_t line;
    pt_zone zone;
} pt_bar_entry;

/* Rows of one kind. */
typedef struct {
    size_t count, first_line;
} pt_skipped;

enum { PT_SYMBOLS_LISTED = 8, PT_SPLITS_LISTED = 8 };

typedef struct {
    char names[PT_SYMBOLS_LISTED + 1][40];
    size_t count, current;
    bool changed;           /* On the current row. */
    size_t changes, breaks; /* A break is a change at which the series does not go on. */
} pt_symbols;

typedef struct {
    int64_t time;
    double ratio; /* New shares for each old one. */
} pt_share_split;

/* While a file with a column for either is read, these follow each bar's inputs. */
enum { PT_EXTRA_ADJUSTED, PT_EXTRA_SPLIT, PT_SPLIT_EXTRAS };

typedef struct {
    const pt_bar_options *options;
    pt_layout layout;
    pt_notation notation;
    pt_bar_entry *entries;
    size_t count, falls; /* A fall is a time before that of the row above. */
    bool json, sheet, zoned, epochs;
    bool marked_utc;    /* A sheet says so of its times. */
    bool spread_unread; /* The column does not hold whole points. */
    pt_skipped priceless, repeated, unselected;
    pt_symbols symbols;
    int extra_columns[PT_MOST_INPUTS];
    size_t extra_count; /* For each bar: its inputs, and perhaps PT_SPLIT_EXTRAS more. */
    char *unused;       /* The other columns' names. */
    size_t padding, split_count;
    int64_t first_padding;
    pt_share_split splits[PT_SPLITS_LISTED];
} pt_file_reading;

static inline bool pt_reading_newest_first(const pt_file_reading *reading) {
    return reading->falls > 0 && reading->falls == reading->count - 1;
}

static inline void pt_skipped_add(pt_skipped *skipped, size_t line) {
    if (skipped->count++ == 0) skipped->first_line = line;
}

/* The steps, in their order. */

/* If the column that was guessed to hold symbols never changes, takes another of text that does. */
void pt_reading_find_symbols(pt_file_reading *reading, pt_csv *rows);
/* Names the file's inputs, and finds their columns and the unused ones. */
pt_code pt_reading_find_extras(pt_file_reading *reading, pt_csv *rows, const char *text,
                               pt_bar_file *file, pt_error *err);
/* Makes a checked entry of each selected row that has prices, in the file's order. */
pt_code pt_reading_collect(pt_file_reading *reading, pt_csv *rows, pt_bar_file *file,
                           pt_error *err);
/* Turns the entries into the file's bars, oldest first and one for each time, and checks an assumed
 * order of columns. */
pt_code pt_reading_arrange(pt_file_reading *reading, pt_bar_file *file, pt_error *err);
void pt_reading_drop_padding(pt_file_reading *reading, pt_bar_file *file);
/* Fails at a jump that looks like a split, unless the file or an option says what it is. */
pt_code pt_reading_adjust_splits(pt_file_reading *reading, pt_bar_file *file, pt_error *err);
/* Returns lines that say what was understood, which the caller frees; NULL without memory. */
char *pt_reading_describe(const pt_file_reading *reading, const pt_bar_file *file);

/* Collecting from a sheet, once its header and the row `sample` have been read as text. */

/* The line that a sheet's row 0 has in its CSV. */
enum { PT_SHEET_FIRST_LINE = 2 };

/* Of some rows throughout the sheet, the one with the most cells that are neither missing nor 0. */
size_t pt_reading_fullest_row(const pt_sheet *sheet);
/* Whether the times or a column of values are in a notation that only the text's reader knows. */
bool pt_reading_needs_text(const pt_file_reading *reading, const pt_sheet *sheet, size_t sample,
                           const pt_bar_file *file);
pt_code pt_reading_collect_sheet(pt_file_reading *reading, const pt_sheet *sheet, pt_bar_file *file,
                                 pt_error *err);

/* As pt_reading_find_symbols. */
void pt_reading_find_sheet_symbols(pt_file_reading *reading, const pt_sheet *sheet);

/* Parts of collecting. */

/* Returns the next entry's bar, as zeros. */
static inline pt_bar *pt_reading_begin_entry(pt_file_reading *reading, size_t line) {
    reading->entries[reading->count] = (pt_bar_entry){.line = line};
    return &reading->entries[reading->count].bar;
}

/* Notes that entry's symbol, and returns whether its row is to be read. */
bool pt_reading_selects(pt_file_reading *reading, const char *symbol);
/* Once it has its values, if its row is `filled` with any: false for a row to skip. */
bool pt_reading_has_prices(pt_file_reading *reading, bool filled);
/* Once it has its time and its extras too: shifts, checks and counts it. */
pt_code pt_reading_keep_entry(pt_file_reading *reading, pt_error *err);
/* After the last row. */
pt_code pt_reading_end_entries(pt_file_reading *reading, const pt_bar_file *file, pt_error *err);
/* Notes whether the series goes on between two entries of different symbols. */
void pt_reading_note_change(pt_file_reading *reading, const pt_bar *last, const pt_bar *bar);
/* That the entries are of one market. */
pt_code pt_reading_check_symbols(const pt_file_reading *reading, pt_error *err);
/* Where that entry's extras go; NULL without memory. */
double *pt_reading_extras_room(const pt_file_reading *reading, pt_bar_file *file);
/* Stores the current row's extras as those of the next entry. */
pt_code pt_reading_read_extras(pt_file_reading *reading, const pt_csv *rows, pt_bar_file *file,
                               pt_error *err);
