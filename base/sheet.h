/* base/sheet.h: a table in memory, column by column, as a DataFrame holds one. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

/* Every cell is a double, and NAN where it is missing. */
typedef enum {
    PT_SHEET_NUMBER,
    PT_SHEET_FLOAT, /* Of single precision. */
    PT_SHEET_WHOLE,
    PT_SHEET_TIME,  /* Whole seconds since 1970. */
    PT_SHEET_LABEL, /* An index into `texts`, which are plain words of our own, */
    PT_SHEET_TEXT,  /* or anybody's text. */
} pt_sheet_kind;

typedef struct {
    const char *name;
    pt_sheet_kind kind;
    const char *const *texts;
    size_t text_count;
    double *cells;
    bool utc; /* Its times are known to be in UTC. */
} pt_sheet_column;

typedef struct {
    pt_sheet_column *columns;
    size_t width, rows;
} pt_sheet;

/* Makes an empty sheet with room for `rows` rows. It has copies of the columns and of their lists
 * of texts, but borrows the strings. Free it whatever this returns. */
pt_code pt_sheet_init(pt_sheet *sheet, const pt_sheet_column *columns, size_t width, size_t rows,
                      pt_error *err);
/* Appends the first `width` of the cells. */
void pt_sheet_add(pt_sheet *sheet, const double *cells);
void pt_sheet_free(pt_sheet *sheet);

enum { PT_SHEET_CELL_BYTES = 40 };

/* A cell as text, which is put together in `room` unless it is one of the column's. */
const char *pt_sheet_text(const pt_sheet_column *column, size_t row,
                          char room[PT_SHEET_CELL_BYTES]);
/* The header, and the rows from `first` up to `end`. */
void pt_sheet_write_csv(FILE *out, const pt_sheet *sheet, size_t first, size_t end);
/* Writes anybody's text as a cell of CSV that stays text. */
void pt_sheet_quote(FILE *out, const char *text);
