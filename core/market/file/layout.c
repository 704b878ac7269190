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
bool pt_layout_looks_priced(const pt_csv *rows) {
    return pt_csv_count_numbers(rows, 3) >= 3 ||
           count_numbers_in(rows->cells[0]) >= (pt_is_digit(*rows->cells[0]) ? 8 : 10);
}

static bool is_event(const char *cell) {
    for (const char *const *event = events; *event; event++)
        if (strcasestr(cell, *event)) return true;
    return false;
}

bool pt_layout_has_prices(const pt_layout *layout, const pt_csv *rows) {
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

const char *pt_layout_stamp(const pt_layout *layout, const pt_csv *rows, pt_column column,
                            pt_joined *room) {
    const pt_sequel *sequel = &layout->sequel[column];
    if (sequel->count == 0) return pt_layout_cell(layout, rows, column);
    char *at = room->text;
    at += sprintf(at, "%.15s", pt_layout_cell(layout, rows, column));
    for (size_t i = 0; i < sequel->count; i++)
        at += sprintf(at, "%c%.15s", column == PT_COLUMN_DATE ? '-' : ':',
                      pt_csv_cell(rows, sequel->column[i]));
    return room->text;
}

pt_code pt_layout_advise(const pt_layout *layout, const char *advice, pt_error *err) {
    return pt_error_append(
        err, "; %s",
        layout->values_too ? "give a column named close, or only a time and one value" : advice);
}

bool pt_layout_uses(const pt_layout *layout, int column) {
    for (int meaning = 0; meaning < PT_COLUMNS; meaning++) {
        if (layout->column[meaning] == column) return true;
        for (size_t i = 0; meaning <= PT_COLUMN_TIME && i < layout->sequel[meaning].count; i++)
            if (layout->sequel[meaning].column[i] == column) return true;
    }
    return false;
}

/* Symbols may stand under any heading or none. They are rather in capitals than other labels are.
 */
static void guess_symbols(pt_layout *layout, const pt_csv *bar) {
    int best = -1, best_merit = 0;
    for (int column = 0; column < (int)layout->width; column++) {
        const char *cell = pt_csv_cell(bar, column);
        if (!pt_is_letter(cell[strspn(cell, "#^$.0123456789")]) || pt_number_missing(cell) ||
            pt_number_is(cell) || pt_layout_uses(layout, column))
            continue;
        if (layout->label_count < PT_MOST_LABELS) layout->labels[layout->label_count++] = column;
        int merit = 1 + !strpbrk(cell, "abcdefghijklmnopqrstuvwxyz ");
        if (merit <= best_merit) continue;
        best_merit = merit;
        best = column;
    }
    layout->column[PT_COLUMN_SYMBOL] = best;
    layout->symbol_guessed =
        best >= 0 && !(layout->assumed && best_merit > 1 && best < layout->column[PT_COLUMN_DATE]);
}

void pt_layout_finish(pt_layout *layout, const pt_csv *bar) {
    for (int column = 0; column < (int)bar->count; column++)
        if (*bar->cells[column]) layout->filled_width = column + 1;
    if (layout->column[PT_COLUMN_SYMBOL] < 0) guess_symbols(layout, bar);
}
