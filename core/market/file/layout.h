/* core/market/file/layout.h: where a file's bars start, and which column holds what. */
#pragma once

#include "core/market/file/csv.h"
#include "core/market/file/names.h"

/* The columns that go on from a date's or a time's own: month and day; minute, second and AM. */
typedef struct {
    size_t count;
    int column[3];
} pt_sequel;

typedef struct {
    char text[64];
} pt_joined;

enum { PT_MOST_LABELS = 8 };

typedef struct {
    const pt_dialect *dialect;
    pt_place start;            /* Past any titles and the header. */
    size_t width;              /* No row may have more cells. */
    int column[PT_COLUMNS];    /* -1 where the file has none. */
    char name[PT_COLUMNS][40]; /* As in the header; empty without one. */
    pt_sequel sequel[PT_COLUMN_TIME + 1];
    bool assumed;               /* Nothing names the columns, so they have the usual order. */
    bool values;                /* One column stands for all four prices, and need be no price. */
    bool values_too;            /* As in the options; then the user cannot list the columns. */
    bool index_unnamed;         /* The header begins above the second column. */
    bool symbol_guessed;        /* Its column holds text, but may hold other labels. */
    int labels[PT_MOST_LABELS]; /* If it was guessed, the first columns of text. */
    size_t label_count;
    int filled_width; /* That of the first bar, without empty cells at its end. */
} pt_layout;

/* Whether a row that does not fit is a damaged bar, or one with another separator, rather than a
 * title or a footer. */
bool pt_layout_looks_priced(const pt_csv *rows);
/* Ends err's message with advice to list the columns, or with what will do where that cannot be
 * done. Returns its code. */
pt_code pt_layout_advise(const pt_layout *layout, const char *advice, pt_error *err);
bool pt_layout_uses(const pt_layout *layout, int column);
/* Completes a layout from its first bar, which is the current row. */
void pt_layout_finish(pt_layout *layout, const pt_csv *bar);
/* Whether the current row has, or was meant to have, prices. A row that has none is no bar. */
bool pt_layout_has_prices(const pt_layout *layout, const pt_csv *rows);
/* The date or the time of day as one text, which is put together in `room` if it has a sequel. */
const char *pt_layout_stamp(const pt_layout *layout, const pt_csv *rows, pt_column column,
                            pt_joined *room);

static inline const char *pt_layout_cell(const pt_layout *layout, const pt_csv *rows,
                                         pt_column column) {
    return pt_csv_cell(rows, layout->column[column]);
}
