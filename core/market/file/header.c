#include "core/market/file/header.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/stamp.h"
#include "base/words.h"

typedef struct {
    pt_meaning meaning;
    char name[sizeof((pt_layout *)0)->name[0]];
} heading;

pt_column pt_header_lacks(const pt_csv *rows) {
    bool named[PT_COLUMNS + 1] = {0};
    for (size_t i = 0; i < rows->count; i++) named[pt_names_meaning(rows->cells[i]).column] = true;
    for (pt_column column = PT_COLUMN_OPEN; column <= PT_COLUMN_CLOSE; column++)
        if (!named[column]) return column;
    return PT_COLUMNS;
}

/* The first of the best-named cells for a column from `from` on, or -1. */
static int best_named(const heading *headings, int from, int count, pt_column column) {
    int best = -1;
    for (int i = from; i < count; i++)
        if (headings[i].meaning.column == column &&
            (best < 0 || headings[i].meaning.rank < headings[best].meaning.rank))
            best = i;
    return best;
}

/* A file of several symbols has several closes, and nothing says which is wanted. */
static pt_code refuse_rivals(const pt_layout *layout, const heading *headings, const pt_csv *bar,
                             pt_error *err) {
    for (pt_column column = PT_COLUMN_OPEN; column <= PT_COLUMN_CLOSE; column++) {
        int chosen = layout->column[column];
        int rival = best_named(headings, chosen + 1, (int)layout->width, column);
        if (rival >= 0 && headings[rival].meaning.rank == headings[chosen].meaning.rank &&
            strcmp(pt_csv_cell(bar, rival), pt_csv_cell(bar, chosen)) != 0) {
            pt_fail(err, PT_ERR_INVALID, "line %zu: columns %d and %d could both be the %s",
                    layout->start.line, chosen + 1, rival + 1, pt_column_names[column]);
            return pt_layout_advise(layout, "choose with " PT_NAMED("columns"), err);
        }
    }
    return PT_OK;
}

/* "Time" may hold the date and an index may have no name, so cells count as much as names. */
typedef enum {
    NO_DATE,
    NAME_ALONE,   /* Its cell is broken, which the error will then say. */
    OTHER_EPOCH,  /* Under a heading of its own, it is rather a turnover. */
    NAMED_NUMBER, /* Under "Time", 100000 may be a day's number but is rather a time of day. */
    UNNAMED_EPOCH,
    UNNAMED,
    NAMED_DAY,
    NAMED_EPOCH,
    NAMED_WITH_TIME,
} date_merit;

static date_merit merit_of(const heading *head, const char *cell) {
    pt_stamp stamp;
    if (strchr(cell, ':') && pt_stamp_is_clock(cell)) return NO_DATE;
    if (!pt_stamp_parse(cell, &stamp))
        return head->meaning.column == PT_COLUMN_DATE ? NAME_ALONE : NO_DATE;
    bool named = head->meaning.column <= PT_COLUMN_TIME;
    if (!pt_stamp_evident(cell)) {
        if (!named) return NO_DATE;
        bool day = head->meaning.column == PT_COLUMN_DATE || !pt_stamp_is_clock(cell);
        return day ? NAMED_DAY : NAMED_NUMBER;
    }
    if (!named && head->meaning.column != PT_COLUMNS && pt_number_is(cell)) return NO_DATE;
    if (!named) return !stamp.epoch ? UNNAMED : *head->name ? OTHER_EPOCH : UNNAMED_EPOCH;
    return stamp.timed ? NAMED_WITH_TIME : stamp.epoch ? NAMED_EPOCH : NAMED_DAY;
}

static int find_part(const pt_layout *layout, const heading *headings, pt_time_part part) {
    for (int i = 0; i < (int)layout->width; i++)
        if (headings[i].meaning.part == part && !pt_layout_uses(layout, i)) return i;
    return -1;
}

static void choose_date(pt_layout *layout, const heading *headings, const pt_csv *bar) {
    int date = -1;
    date_merit best = NO_DATE;
    for (int i = 0; i < (int)layout->width; i++) {
        date_merit merit =
            pt_layout_uses(layout, i) ? NO_DATE : merit_of(&headings[i], pt_csv_cell(bar, i));
        if (merit <= best) continue;
        best = merit;
        date = i;
    }
    int year = find_part(layout, headings, PT_PART_YEAR);
    int month = find_part(layout, headings, PT_PART_MONTH);
    int day = find_part(layout, headings, PT_PART_DAY);
    bool in_parts = best < UNNAMED && year >= 0 && month >= 0 && day >= 0;
    layout->column[PT_COLUMN_DATE] = in_parts ? year : date;
    if (in_parts) layout->sequel[PT_COLUMN_DATE] = (pt_sequel){2, {month, day}};
}

/* The best-named cell, even a broken one, which the error will then name; or a clock that follows
 * the date. */
static int find_clock(const pt_layout *layout, const heading *headings, const pt_csv *bar) {
    int best = -1, date = layout->column[PT_COLUMN_DATE];
    pt_stamp stamp;
    if (pt_stamp_parse(pt_csv_cell(bar, date), &stamp) && stamp.epoch && !stamp.dated) return -1;
    for (int i = 0; i < (int)layout->width; i++) {
        const char *cell = pt_csv_cell(bar, i);
        if (headings[i].meaning.column != PT_COLUMN_TIME || pt_layout_uses(layout, i) ||
            !pt_is_digit(*cell) || (pt_stamp_evident(cell) && !pt_stamp_is_clock(cell)))
            continue;
        if (best < 0 || headings[i].meaning.rank < headings[best].meaning.rank) best = i;
    }
    const char *next = pt_csv_cell(bar, date + 1);
    return best < 0 && strchr(next, ':') && pt_stamp_is_clock(next) ? date + 1 : best;
}

/* A bare hour goes on in the minute and the second, and any clock in an AM or PM after it. */
static void choose_clock(pt_layout *layout, const heading *headings, const pt_csv *bar) {
    int last = layout->column[PT_COLUMN_TIME] = find_clock(layout, headings, bar);
    if (last < 0) return;
    pt_sequel *sequel = &layout->sequel[PT_COLUMN_TIME];
    const char *clock = pt_csv_cell(bar, last);
    bool bare_hour = strlen(clock) <= 2;
    for (pt_time_part part = PT_PART_MINUTE; bare_hour && part < PT_PARTS; part++) {
        int column = find_part(layout, headings, part);
        if (column < 0) break;
        sequel->column[sequel->count++] = last = column;
    }
    if (!strpbrk(clock, "mM") && pt_words_find(pt_csv_cell(bar, last + 1), pt_half_days) >= 0)
        sequel->column[sequel->count++] = last + 1;
}

static bool find_first_bar(const pt_layout *layout, pt_csv *rows, pt_error *err) {
    while (pt_csv_next(rows, err))
        if (pt_layout_has_prices(layout, rows)) return true;
    if (!err->code)
        pt_fail(err, PT_ERR_INVALID, "no row below the header on line %zu has prices",
                layout->start.line);
    return false;
}

static void choose_values(pt_layout *layout, const heading *headings) {
    for (pt_column column = PT_COLUMN_OPEN; column < PT_COLUMNS; column++)
        layout->column[column] = best_named(headings, 0, (int)layout->width, column);
    for (int i = 0; i < (int)layout->width; i++)
        if (headings[i].meaning.column == PT_COLUMN_CLOSE && headings[i].meaning.adjusted &&
            i != layout->column[PT_COLUMN_CLOSE] && layout->column[PT_COLUMN_ADJUSTED] < 0)
            layout->column[PT_COLUMN_ADJUSTED] = i;
}

/* R writes no heading above its index. */
static bool lacks_first_heading(const pt_layout *layout, const heading *headings,
                                const pt_csv *bar) {
    return bar->count == layout->width + 1 && headings[0].meaning.column > PT_COLUMN_TIME &&
           *bar->cells[layout->width] && !pt_number_is(bar->cells[0]) &&
           headings[0].meaning.column <= PT_COLUMN_SPREAD;
}

/* There is room for one more heading before the first. */
static pt_code assign(pt_layout *layout, heading *headings, pt_csv *rows, pt_error *err) {
    choose_values(layout, headings);
    if (!find_first_bar(layout, rows, err)) return err->code;
    if (lacks_first_heading(layout, headings, rows)) {
        *--headings = (heading){.meaning.column = PT_COLUMN_DATE};
        layout->width++;
        layout->index_unnamed = true;
        choose_values(layout, headings);
    }
    if (refuse_rivals(layout, headings, rows, err)) return err->code;
    choose_date(layout, headings, rows);
    if (layout->column[PT_COLUMN_DATE] < 0) {
        pt_fail(err, PT_ERR_INVALID,
                "line %zu: no cell is a date in a known spelling, such as 2023-03-01 12:00",
                pt_csv_line(rows));
        return pt_layout_advise(layout, "name its column with " PT_NAMED("columns"), err);
    }
    choose_clock(layout, headings, rows);
    pt_layout_finish(layout, rows);
    for (int column = 0; column < PT_COLUMNS; column++)
        if (layout->column[column] >= 0 && layout->column[column] < (int)layout->width)
            memcpy(layout->name[column], headings[layout->column[column]].name,
                   sizeof headings->name);
    return PT_OK;
}

pt_code pt_header_read(pt_layout *layout, pt_csv *rows, pt_error *err) {
    heading *headings = calloc(rows->count + 1, sizeof *headings);
    if (!headings) return pt_fail_memory(err);
    for (size_t i = 0; i < rows->count; i++) {
        headings[i + 1].meaning = pt_names_meaning(rows->cells[i]);
        if (strlen(rows->cells[i]) < sizeof headings->name)
            snprintf(headings[i + 1].name, sizeof headings->name, "%s", rows->cells[i]);
    }
    layout->start = rows->next;
    layout->width = rows->count;
    pt_code rc = assign(layout, headings + 1, rows, err);
    free(headings);
    return rc;
}
