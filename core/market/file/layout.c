#include "core/market/file/layout.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/stamp.h"
#include "base/words.h"

/* A row that starts with one of these sums up the bars, and is not one itself. */
static const char *const totals[] = {"total", "totals", "grand total", "sum", "average",
                                     "mean",  "min",    "max",         NULL};

/* Rows of these have a date, but no prices. */
static const char *const events[] = {"dividend", "split", NULL};

static size_t count_numbers_in(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += pt_is_digit(text[0]) && !pt_is_digit(text[1]);
    return count;
}

/* Column numbers, 0,1,2, are too short to be taken for prices. */
bool pt_layout_looks_priced(const pt_rows *rows) {
    return pt_rows_count_numbers(rows, 3) >= 3 ||
           count_numbers_in(rows->cells[0]) >= (pt_is_digit(*rows->cells[0]) ? 8 : 10);
}

static bool is_event(const char *cell) {
    for (const char *const *event = events; *event; event++)
        if (strcasestr(cell, *event)) return true;
    return false;
}

bool pt_layout_has_prices(const pt_layout *layout, const pt_rows *rows) {
    if (pt_is_digit(*rows->cells[0]) && pt_is_digit(*pt_layout_cell(layout, rows, PT_COLUMN_CLOSE)))
        return true;
    if (pt_words_find(rows->cells[0], totals) >= 0) return false;
    bool all_missing = true, any_digit = false;
    for (pt_column column = PT_COLUMN_OPEN; column <= PT_COLUMN_CLOSE; column++) {
        const char *cell = pt_layout_cell(layout, rows, column);
        if (pt_number_is(cell)) return true;
        all_missing &= (size_t)layout->column[column] < rows->count && pt_number_missing(cell);
        any_digit |= count_numbers_in(cell) > 0 && !is_event(cell);
    }
    pt_stamp stamp;
    if (any_digit && pt_stamp_parse(pt_layout_cell(layout, rows, PT_COLUMN_DATE), &stamp))
        return true;
    return !all_missing && pt_layout_looks_priced(rows);
}

const char *pt_layout_stamp(const pt_layout *layout, const pt_rows *rows, pt_column column,
                            pt_joined *room) {
    const pt_sequel *sequel = &layout->sequel[column];
    if (sequel->count == 0) return pt_layout_cell(layout, rows, column);
    char *at = room->text;
    at += sprintf(at, "%.15s", pt_layout_cell(layout, rows, column));
    for (size_t i = 0; i < sequel->count; i++)
        at += sprintf(at, "%c%.15s", column == PT_COLUMN_DATE ? '-' : ':',
                      pt_rows_cell(rows, sequel->column[i]));
    return room->text;
}
