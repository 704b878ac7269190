#include "core/market/file/csv.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/words.h"

const pt_dialect pt_dialects[] = {
    {',', true, "commas"},      {'\t', true, "tabs"},  {';', true, "semicolons"},
    {'|', true, "bars"},        {' ', true, "spaces"}, {',', false, "commas"},
    {';', false, "semicolons"}, {'\t', false, "tabs"}, {0},
};

static pt_place past_line(pt_place place, size_t size) {
    const char *next = place.at + size + (place.at[size] == '\r');
    return (pt_place){next + (*next == '\n'), place.line + 1};
}

pt_csv *pt_csv_new(const char *end) {
    pt_csv *rows = calloc(1, sizeof *rows);
    if (!rows) return NULL;
    rows->end = end;
    csv_init(&rows->parser, CSV_REPALL_NL);
    return rows;
}

void pt_csv_free(pt_csv *rows) {
    if (rows) csv_free(&rows->parser);
    free(rows);
}

void pt_csv_seek(pt_csv *rows, const pt_dialect *dialect, pt_place place) {
    csv_fini(&rows->parser, NULL, NULL, NULL);
    csv_set_delim(&rows->parser, (unsigned char)dialect->separator);
    csv_set_quote(&rows->parser, dialect->quoting ? '"' : '\0');
    rows->dialect = dialect;
    rows->next = place;
}

/* Spreadsheets keep a cell as text by writing '1.10 or ="1.10". */
static bool is_padding(char c) {
    static const bool padding[256] = {
        [' '] = true, ['\t'] = true, ['"'] = true, ['\''] = true, ['='] = true};
    return padding[(unsigned char)c];
}

/* The text is the row's own, and the byte after it may be overwritten. */
static inline void add_cell(pt_csv *rows, char *text, size_t size) {
    for (; size > 0 && is_padding(*text); size--) text++;
    while (size > 0 && is_padding(text[size - 1])) size--;
    text[size] = '\0';
    if (size == 0 && rows->dialect->separator == ' ') return;
    if (rows->count < PT_ROW_CELLS) rows->cells[rows->count] = text;
    rows->count++;
}

/* Takes a row that is one whole line, with quotes only around cells. Nearly all are, and libcsv is
 * several times slower. It searches the line, as searching the copy would wait for each NUL. */
static bool split_simple(pt_csv *rows) {
    const char *line = rows->start.at, separator = rows->dialect->separator;
    size_t size = strcspn(line, "\r\n");
    if (size >= PT_ROW_BYTES || !line[size]) return false;
    memcpy(rows->text, line, size);
    const char *end = line + size, *quote = memchr(line, '"', size);
    for (const char *at = line, *stop; at <= end; at = stop + 1) {
        bool quoted = at == quote;
        stop = memchr(at + quoted, quoted ? '"' : separator, (size_t)(end - at) - quoted);
        if (quoted && (!stop || (++stop < end && *stop != separator))) return false;
        if (!stop) stop = end;
        if (quoted) quote = memchr(stop, '"', (size_t)(end - stop));
        if ((quote && quote < stop) || rows->count == PT_ROW_CELLS) return false;
        add_cell(rows, rows->text + (at - line), (size_t)(stop - at));
    }
    rows->next = past_line(rows->start, size);
    return true;
}

static void copy_cell(void *bytes, size_t size, void *context) {
    pt_csv *rows = context;
    add_cell(rows, memcpy(rows->text + rows->used, bytes, size), size);
    rows->used += size + 1;
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((pt_csv *)context)->complete = true;
}

/* Whether a cell holds a line break and then what looks like a further row. */
static bool swallowed_a_row(const pt_csv *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        size_t numbers = 0;
        for (const char *at = strchr(rows->cells[i], '\n'); at && *at; at++)
            numbers += *at == rows->dialect->separator && pt_is_digit(at[1 + (at[1] == '"')]);
        if (numbers >= 4) return true;
    }
    return false;
}

/* libcsv is fed line by line, so that the line of each row is known. */
static pt_code split_any(pt_csv *rows, pt_error *err) {
    rows->count = rows->used = 0;
    rows->complete = false;
    while (!rows->complete) {
        const char *line = rows->next.at;
        size_t size = strcspn(line, "\r\n");
        if (line + size < rows->end && line[size] == '\0')
            return pt_fail(err, PT_ERR_INVALID,
                           "a zero byte: this is not text; unpack it, or save it as CSV in UTF-8");
        if (line + size - rows->start.at >= PT_ROW_BYTES)
            return pt_fail(err, PT_ERR_TOO_LARGE, "a row is longer than %d bytes", PT_ROW_BYTES);
        if (csv_parse(&rows->parser, line, size, copy_cell, end_row, rows) != size ||
            csv_parse(&rows->parser, "\n", 1, copy_cell, end_row, rows) != 1)
            return pt_fail_memory(err);
        rows->next = past_line(rows->next, size);
        if (rows->count > PT_ROW_CELLS)
            return pt_fail(err, PT_ERR_TOO_LARGE, "a row has more than %d cells", PT_ROW_CELLS);
        if (rows->complete ? line != rows->start.at && swallowed_a_row(rows)
                           : rows->next.at == rows->end)
            return pt_fail(err, PT_ERR_INVALID, "a quote is not closed");
    }
    return PT_OK;
}

bool pt_csv_next(pt_csv *rows, pt_error *err) {
    err->code = PT_OK;
    while (rows->next.at < rows->end) {
        rows->start = rows->next;
        rows->count = 0;
        if (!(rows->dialect->quoting && split_simple(rows)) && split_any(rows, err)) {
            pt_error_prefix(err, "line %zu", pt_csv_line(rows));
            return false;
        }
        for (size_t i = 0; i < rows->count; i++)
            if (*rows->cells[i]) return true;
    }
    return false;
}

size_t pt_csv_count_numbers(const pt_csv *rows, size_t shortest) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += strlen(rows->cells[i]) >= shortest && pt_number_is(rows->cells[i]);
    return count;
}
