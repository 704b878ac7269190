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

bool pt_reading_selects(pt_file_reading *reading, const char *symbol) {
    pt_symbols *symbols = &reading->symbols;
    const char *list = reading->options->select;
    symbols->changed = false;
    if (*symbol) note(symbols, symbol); /* A spreadsheet names it on its first row only. */
    if (!list || strcasecmp(list, "any") == 0 ||
        is_listed(list, *symbol ? symbol : symbols->names[symbols->current]))
        return true;
    pt_tally_add(&reading->unselected, reading->entries[reading->count].line);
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
    return pt_error_append(err, "; choose one with %s %s, or give %s any if they are one market",
                           PT_NAMED("select"), symbols->names[0], PT_NAMED("select"));
}
