#include "core/market/file/values.h"

#include <string.h>

#include "base/number.h"
#include "base/stamp.h"
#include "core/market/file/locate.h"

enum { NONE = -1, SEVERAL = -2 };

static int add_choice(int chosen, int column) { return chosen == NONE ? column : SEVERAL; }

static int find_close_heading(const pt_csv *rows) {
    int close = NONE;
    for (int i = 0; i < (int)rows->count; i++) {
        const pt_meaning meaning = pt_names_meaning(rows->cells[i]);
        if (meaning.column == PT_COLUMN_CLOSE && !meaning.adjusted) close = add_choice(close, i);
    }
    return close;
}

static int find_date(const pt_csv *rows) {
    pt_stamp stamp;
    for (int i = 0; i < (int)rows->count; i++)
        if (pt_stamp_parse(rows->cells[i], &stamp) && pt_stamp_evident(rows->cells[i])) return i;
    return rows->count == 2 && pt_stamp_parse(rows->cells[0], &stamp) ? 0 : NONE;
}

/* Numbers before the date count the rows, unless the date comes last. */
static int find_value(const pt_csv *rows, int after) {
    const bool date_last = after == (int)rows->count;
    int value = NONE;
    for (int i = date_last ? 0 : after; i < (int)rows->count - date_last; i++)
        if (pt_number_is(rows->cells[i])) value = add_choice(value, i);
    return value;
}

/* Goes to the first row with a date and a number. A heading that names the close settles which. */
static bool try_dialect(pt_layout *layout, pt_csv *rows) {
    int close = NONE;
    while (pt_csv_next(rows, &(pt_error){0})) {
        const int date = find_date(rows);
        if (date == NONE && rows->start.line >= PT_TITLE_LINES) return false;
        if (date == NONE) {
            close = find_close_heading(rows);
            continue;
        }
        const char *next = pt_csv_cell(rows, date + 1);
        const bool timed = strchr(next, ':') && pt_stamp_is_clock(next);
        const int value = close >= 0 ? close : find_value(rows, date + 1 + timed);
        if (value == SEVERAL || value == date) return false;
        if (value == NONE || !pt_number_is(pt_csv_cell(rows, value))) continue;
        *layout = (pt_layout){rows->dialect, rows->start, rows->count, .values = true,
                              .values_too = true};
        for (int column = 0; column < PT_COLUMNS; column++)
            layout->column[column] =
                column >= PT_COLUMN_OPEN && column <= PT_COLUMN_CLOSE ? value : NONE;
        layout->column[PT_COLUMN_DATE] = date;
        if (timed) layout->column[PT_COLUMN_TIME] = date + 1;
        pt_layout_finish(layout, rows);
        return true;
    }
    return false;
}

bool pt_locate_values(pt_layout *layout, pt_csv *rows, const char *text) {
    for (const pt_dialect *dialect = pt_dialects; dialect->name; dialect++) {
        pt_csv_seek(rows, dialect, (pt_place){text, 0});
        if (try_dialect(layout, rows)) return true;
    }
    return false;
}
