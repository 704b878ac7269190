/* core/market/file/csv.h: delimited text as rows of trimmed cells, each with its line number. */
#pragma once

#include <csv.h>
#include <stdbool.h>

#include "base/error.h"

enum { PT_ROW_CELLS = 4096, PT_ROW_BYTES = 1 << 18 };

typedef struct {
    char separator; /* A space stands for any run of them. */
    bool quoting;   /* If not, quotes are merely trimmed, as from a line that is quoted whole. */
    const char *name;
} pt_dialect;

/* The ways of splitting a line that are tried; the last has no name. */
extern const pt_dialect pt_dialects[];

typedef struct {
    const char *at;
    size_t line; /* Lines before it. */
} pt_place;

typedef struct {
    pt_place start; /* Of the current row. */
    size_t count;
    const char *cells[PT_ROW_CELLS];

    const pt_dialect *dialect;
    pt_place next;
    const char *end;
    struct csv_parser parser;
    bool complete;
    size_t used;
    char text[PT_ROW_BYTES + 2];
} pt_csv;

/* Over a text whose NUL is at `end`. NULL without memory. Seek before reading. */
pt_csv *pt_csv_new(const char *end);
void pt_csv_free(pt_csv *rows);
void pt_csv_seek(pt_csv *rows, const pt_dialect *dialect, pt_place place);
/* Reads the next row that is not blank. Returns false at the end, with err->code PT_OK, or on an
 * error. */
bool pt_csv_next(pt_csv *rows, pt_error *err);
/* The cells of the current row that are numbers of at least so many characters. */
size_t pt_csv_count_numbers(const pt_csv *rows, size_t shortest);

/* Empty where the row has no such column, as for -1. */
static inline const char *pt_csv_cell(const pt_csv *rows, int column) {
    return (size_t)column < rows->count ? rows->cells[column] : "";
}

static inline size_t pt_csv_line(const pt_csv *rows) { return rows->start.line + 1; }
