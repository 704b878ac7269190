/* A file of several symbols is no market: one of them must be selected. */
#include <string.h>

#include "core/market/file/reading.h"

static bool is_listed(const char *list, const char *symbol) {
    size_t length = strlen(symbol);
    for (const char *at = list; at; at = strchr(at, ',')) {
        at += strspn(at, ", ");
        if (strncasecmp(at, symbol, length) == 0 && (!at[length] || at[length] == ',')) return true;
    }
    return false;
}

static void note(pt_symbols *symbols, const char *symbol) {
    char name[sizeof symbols->names[0]];
    *(char *)mempcpy(name, symbol, strnlen(symbol, sizeof name - 1)) = '\0';
    size_t i = 0;
    while (i < symbols->count && strcasecmp(symbols->names[i], name) != 0) i++;
    symbols->changed = symbols->count > 0 && (i != symbols->current || i == PT_SYMBOLS_LISTED);
    symbols->current = i;
    if (i == symbols->count && i < PT_SYMBOLS_LISTED)
        memcpy(symbols->names[symbols->count++], name, sizeof name);
}

enum { FIRST_ROWS = 8, PLACES = 64 }; /* The rows by which columns of text are judged. */

typedef struct {
    pt_symbols seen;
    size_t changes;
} label;

static void note_label(label *l, const char *cell) {
    if (!*cell) return;
    note(&l->seen, cell);
    l->changes += l->seen.changed;
}

/* Symbols that follow one another change less often than a label such as the weekday. */
static void choose_label(pt_file_reading *reading, const label *labels) {
    pt_layout *layout = &reading->layout;
    const label *best = NULL;
    for (const label *l = labels; l < labels + layout->label_count; l++) {
        if (layout->labels[l - labels] == layout->column[PT_COLUMN_SYMBOL] &&
            (l->changes > 0 || is_listed(reading->options->select, l->seen.names[0])))
            return;
        if (l->changes > 0 && (!best || l->changes < best->changes)) best = l;
    }
    if (!best) return;
    layout->column[PT_COLUMN_SYMBOL] = layout->labels[best - labels];
    layout->symbol_guessed = true;
}

void pt_reading_find_symbols(pt_file_reading *reading, pt_csv *rows) {
    const pt_layout *layout = &reading->layout;
    if (layout->label_count < 2) return;
    label labels[PT_MOST_LABELS] = {0};
    const char *start = layout->start.at;
    for (size_t place = 0; place <= PLACES; place++) {
        const char *at = start + (size_t)(rows->end - start) * place / PLACES;
        while (at > start && strchr("\r\n", *at)) at--;
        while (at > start && !strchr("\r\n", at[-1])) at--;
        pt_error ignored; /* Collecting will name it. */
        pt_csv_seek(rows, layout->dialect, (pt_place){at, 0});
        for (size_t n = place ? 1 : FIRST_ROWS; n > 0 && pt_csv_next(rows, &ignored); n--)
            for (size_t i = 0; i < layout->label_count && pt_layout_has_prices(layout, rows); i++)
                note_label(&labels[i], pt_csv_cell(rows, layout->labels[i]));
    }
    choose_label(reading, labels);
}

void pt_reading_find_sheet_symbols(pt_file_reading *reading, const pt_sheet *sheet) {
    const pt_layout *layout = &reading->layout;
    if (layout->label_count < 2) return;
    label labels[PT_MOST_LABELS] = {0};
    for (size_t n = 0; n < FIRST_ROWS + PLACES; n++) {
        size_t row = n < FIRST_ROWS ? n : (sheet->rows - 1) * (n - FIRST_ROWS + 1) / PLACES;
        char room[PT_SHEET_CELL_BYTES];
        for (size_t i = 0; i < layout->label_count && row < sheet->rows; i++)
            if ((size_t)layout->labels[i] < sheet->width)
                note_label(&labels[i],
                           pt_sheet_text(&sheet->columns[layout->labels[i]], row, room));
    }
    choose_label(reading, labels);
}

bool pt_reading_selects(pt_file_reading *reading, const char *symbol) {
    pt_symbols *symbols = &reading->symbols;
    const char *list = reading->options->select;
    symbols->changed = false;
    if (*symbol) note(symbols, symbol); /* A spreadsheet names it on its first row only. */
    if (!list || strcasecmp(list, "any") == 0 ||
        is_listed(list, *symbol ? symbol : symbols->names[symbols->current]))
        return true;
    pt_skipped_add(&reading->unselected, reading->entries[reading->count].line);
    return false;
}

void pt_reading_note_change(pt_file_reading *reading, const pt_bar *last, const pt_bar *bar) {
    double apart = fmax(bar->low - last->high, last->low - bar->high);
    bool goes_back = bar->time < last->time && reading->falls < reading->count / 2;
    reading->symbols.changes++;
    reading->symbols.breaks += bar->time == last->time || goes_back ||
                               apart > 2 * (bar->high - bar->low + last->high - last->low);
}

static pt_code list_symbols(const pt_symbols *symbols, pt_error *err) {
    for (size_t i = 0; i < symbols->count; i++)
        pt_error_append(err, "%s %s", i ? "," : "", symbols->names[i]);
    return pt_error_append(err, "%s", symbols->count == PT_SYMBOLS_LISTED ? ", ..." : "");
}

/* A column of text under an unknown heading holds symbols if the series breaks where it changes. */
pt_code pt_reading_check_symbols(const pt_file_reading *reading, pt_error *err) {
    const pt_symbols *symbols = &reading->symbols;
    const char *list = reading->options->select;
    if (list && symbols->count == 0 && strcasecmp(list, "any") != 0)
        return pt_fail(err, PT_ERR_INVALID,
                       PT_NAMED("select") " is given, but no column holds "
                                          "symbols; " PT_NAMED("columns") " can name one");
    if (list && reading->count == 0 && symbols->count > 0) {
        pt_fail(err, PT_ERR_INVALID, "no bar is of the symbol %.40s; the file has", list);
        return list_symbols(symbols, err);
    }
    if (list || symbols->count < 2 ||
        (reading->layout.symbol_guessed && 2 * symbols->breaks <= symbols->changes))
        return PT_OK;
    pt_fail(err, PT_ERR_INVALID,
            "column %d holds several symbols:", reading->layout.column[PT_COLUMN_SYMBOL] + 1);
    list_symbols(symbols, err);
    const char *name = symbols->names[0];
    const char *quote = strchr(name, '\'')                      ? "\""
                        : strpbrk(name, " !\"#$&()*;<>?[\\`|~") ? "'"
                                                                : "";
    return pt_error_append(err,
                           "; choose one with %s %s%s%s, or give %s any if they are one market",
                           PT_NAMED("select"), quote, name, quote, PT_NAMED("select"));
}
