#include "core/market/file/locate.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/stamp.h"
#include "base/words.h"
#include "core/market/file/header.h"

enum { LEADING_CELLS = 3 }; /* An index, a symbol or a period may come before an unnamed date. */

static pt_code parse_columns(pt_layout *layout, const char *list, pt_error *err) {
    for (const char *at = list;; at++) {
        pt_words_skip_spaces(&at);
        int column = pt_words_take(&at, pt_column_names);
        at += column < 0 && *at == '-';
        pt_words_skip_spaces(&at);
        if ((*at && *at != ',') || (column >= 0 && layout->column[column] >= 0))
            return pt_fail(err, PT_ERR_USAGE,
                           PT_NAMED("columns") " takes date, time, open, high, low, close, "
                                               "volume, spread, adjusted, split and symbol, each "
                                               "at most once, and - "
                                               "for a column to skip");
        if (column >= 0) layout->column[column] = (int)layout->width;
        layout->width++;
        if (!*at) break;
    }
    if (layout->column[PT_COLUMN_DATE] < 0) {
        layout->column[PT_COLUMN_DATE] = layout->column[PT_COLUMN_TIME];
        layout->column[PT_COLUMN_TIME] = -1;
    }
    for (int column = 0; column <= PT_COLUMN_CLOSE; column++)
        if (column != PT_COLUMN_TIME && layout->column[column] < 0)
            return pt_fail(err, PT_ERR_USAGE, PT_NAMED("columns") " lacks %s",
                           pt_column_names[column]);
    return PT_OK;
}

static bool is_bar(const pt_layout *layout, const pt_csv *rows) {
    for (pt_column column = PT_COLUMN_OPEN; column <= PT_COLUMN_CLOSE; column++)
        if (!pt_number_is(pt_layout_cell(layout, rows, column))) return false;
    pt_stamp stamp;
    return pt_stamp_parse(pt_layout_cell(layout, rows, PT_COLUMN_DATE), &stamp);
}

/* 103000 is a time of day unless it is near the price that follows it. */
static bool is_clock(const char *cell, const char *next) {
    double value, price;
    if (!pt_stamp_is_clock(cell)) return false;
    if (cell[pt_count_digits(cell)]) return !pt_number_is(cell);
    if (*cell == '0') return true;
    return pt_number_parse(cell, '.', &value) &&
           (!pt_number_parse(next, '.', &price) || fabs(value - price) > 0.5 * price);
}

/* It follows the close, or an adjusted close that is the same. */
static void find_volume(pt_layout *layout, const pt_csv *rows) {
    int close = layout->column[PT_COLUMN_CLOSE];
    int next = close + 1 + !strcmp(pt_csv_cell(rows, close), pt_csv_cell(rows, close + 1));
    const char *cell = pt_csv_cell(rows, next);
    bool found = (size_t)next < rows->count && (pt_number_is(cell) || pt_number_missing(cell));
    layout->column[PT_COLUMN_VOLUME] = found ? next : -1;
}

/* Tries the usual order on the current row: date, perhaps time, four prices, perhaps volume. */
static bool assume_columns(pt_layout *layout, const pt_csv *rows) {
    for (int date = 0; date <= LEADING_CELLS; date++) {
        bool timed = is_clock(pt_csv_cell(rows, date + 1), pt_csv_cell(rows, date + 2));
        layout->column[PT_COLUMN_DATE] = date;
        layout->column[PT_COLUMN_TIME] = timed ? date + 1 : -1;
        for (int column = PT_COLUMN_OPEN; column <= PT_COLUMN_CLOSE; column++)
            layout->column[column] = date + timed + 1 + column - PT_COLUMN_OPEN;
        find_volume(layout, rows);
        layout->assumed = true;
        if (is_bar(layout, rows) && (date == 0 || pt_stamp_evident(rows->cells[date]))) return true;
    }
    return false;
}

/* Where the bars start under one dialect: at the last header above the first row of numbers, since
 * a title may name the prices too, or without a header at the first bar. */
typedef struct {
    const pt_dialect *dialect; /* NULL if there is neither. */
    pt_place place;
    size_t numbers_line; /* PT_TITLE_LINES if a header has no such row. */
} start;

static start try_dialect(const pt_layout *layout, pt_csv *rows, bool listed, size_t lines,
                         pt_error *err) {
    start found = {.numbers_line = PT_TITLE_LINES};
    while (pt_csv_next(rows, err) && rows->start.line < lines) {
        pt_layout trial = *layout;
        if (found.dialect && pt_csv_count_numbers(rows, 1) >= 4)
            return (start){found.dialect, found.place, rows->start.line};
        if (listed ? is_bar(layout, rows) : assume_columns(&trial, rows))
            return (start){rows->dialect, rows->start, rows->start.line};
        if (!listed && pt_header_lacks(rows) == PT_COLUMNS)
            found = (start){rows->dialect, rows->start, PT_TITLE_LINES};
    }
    return found;
}

/* Takes the dialect under which numbers come soonest, and leaves its header or first bar current.
 */
static pt_code find_start(pt_layout *layout, pt_csv *rows, const char *text, bool listed,
                          pt_error *err) {
    pt_error first_failure = {0};
    start best = {.numbers_line = PT_TITLE_LINES};
    for (const pt_dialect *dialect = pt_dialects; dialect->name; dialect++) {
        pt_csv_seek(rows, dialect, (pt_place){text, 0});
        start found = try_dialect(layout, rows, listed, best.numbers_line, err);
        if (!best.dialect || found.numbers_line < best.numbers_line) best = found;
        if (err->code && !first_failure.code) first_failure = *err;
    }
    if (best.dialect) {
        layout->dialect = best.dialect;
        layout->start = best.place;
        pt_csv_seek(rows, best.dialect, best.place);
        pt_csv_next(rows, err);
        return err->code;
    }
    if (first_failure.code) return (*err = first_failure).code;
    pt_fail(err, PT_ERR_INVALID, "no bars: none of the first %d lines %s", PT_TITLE_LINES,
            listed
                ? "has a date and four prices where " PT_NAMED("columns") " says"
                : "names an open, a high, a low and a close, or is a date followed by four prices");
    if (listed) return err->code;
    return pt_layout_advise(layout, PT_NAMED("columns") " can say which column is which", err);
}

static size_t count_words(const pt_csv *rows) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += !pt_number_missing(rows->cells[i]) && !strpbrk(rows->cells[i], "0123456789");
    return count;
}

/* Without a known header, what lies above the first good bar may be a damaged bar, or a header
 * whose order is not the usual one. */
static pt_code check_titles(pt_layout *layout, pt_csv *rows, const char *text, pt_error *err) {
    pt_csv_seek(rows, layout->dialect, (pt_place){text, 0});
    while (pt_csv_next(rows, err) && rows->start.at < layout->start.at) {
        if (pt_layout_looks_priced(rows))
            layout->start = rows->start; /* Reading it will name the cause. */
        if (layout->assumed && count_words(rows) >= 4 &&
            (rows->dialect->separator != ' ' || rows->count + 1 >= layout->width)) {
            pt_fail(err, PT_ERR_INVALID, "line %zu: no heading is a known name for the %s",
                    pt_csv_line(rows), pt_column_names[pt_header_lacks(rows)]);
            return pt_layout_advise(layout,
                                    "say which column is which with " PT_NAMED(
                                        "columns") ", as date,open,high,low,close,volume",
                                    err);
        }
    }
    return err->code;
}

pt_code pt_locate_bars(pt_layout *layout, pt_csv *rows, const char *text,
                       const pt_bar_options *options, pt_error *err) {
    const char *columns = options->columns;
    *layout = (pt_layout){.values_too = options->values_too};
    for (int column = 0; column < PT_COLUMNS; column++) layout->column[column] = -1;
    if (columns && parse_columns(layout, columns, err)) return err->code;
    if (find_start(layout, rows, text, columns != NULL, err)) return err->code;
    if (!columns && pt_header_lacks(rows) == PT_COLUMNS) return pt_header_read(layout, rows, err);
    if (!columns) assume_columns(layout, rows);
    if (rows->count > layout->width) layout->width = rows->count;
    pt_layout_finish(layout, rows);
    return check_titles(layout, rows, text, err);
}
