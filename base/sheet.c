#include "base/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "base/host.h"
#include "base/times.h"

pt_code pt_sheet_init(pt_sheet *sheet, const pt_sheet_column *columns, size_t width, size_t rows,
                      pt_error *err) {
    size_t texts = 0;
    for (size_t i = 0; i < width; i++) texts += columns[i].text_count;
    *sheet = (pt_sheet){pt_host_allocate(width * (sizeof *columns + rows * sizeof(double)) +
                                         texts * sizeof(char *)),
                        .width = width};
    if (!sheet->columns) return pt_fail_memory(err);
    double *cells = (double *)(sheet->columns + width);
    const char **text = (const char **)(cells + width * rows);
    for (size_t i = 0; i < width; i++) {
        sheet->columns[i] = columns[i];
        sheet->columns[i].cells = cells + i * rows;
        sheet->columns[i].texts = text;
        for (size_t k = 0; k < columns[i].text_count; k++) *text++ = columns[i].texts[k];
    }
    return PT_OK;
}

void pt_sheet_add(pt_sheet *sheet, const double *cells) {
    for (size_t i = 0; i < sheet->width; i++) sheet->columns[i].cells[sheet->rows] = cells[i];
    sheet->rows++;
}

void pt_sheet_free(pt_sheet *sheet) { free(sheet->columns); }

const char *pt_sheet_text(const pt_sheet_column *column, size_t row,
                          char room[PT_SHEET_CELL_BYTES]) {
    const double cell = column->cells[row];
    if (isnan(cell)) return "";
    if (column->kind >= PT_SHEET_LABEL) return column->texts[(size_t)cell];
    if (column->kind == PT_SHEET_TIME && cell >= PT_TIME_FIRST && cell < PT_TIME_YEAR_10000)
        *pt_time_write_clock(pt_time_write_day(room, (int64_t)cell), (int64_t)cell) = '\0';
    else if (column->kind == PT_SHEET_FLOAT)
        *pt_number_format_float(room, (float)cell) = '\0';
    else
        *pt_number_format(room, cell) = '\0';
    return room;
}

/* A spreadsheet would run a text that begins like a formula. */
void pt_sheet_quote(FILE *out, const char *text) {
    fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", out);
    for (; *text; text++) {
        if (*text == '"') fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}

static void put_cell(FILE *out, const char *text, bool quoted, bool last) {
    if (quoted)
        pt_sheet_quote(out, text);
    else
        fputs(text, out);
    fputc(last ? '\n' : ',', out);
}

void pt_sheet_write_csv(FILE *out, const pt_sheet *sheet, size_t first, size_t end) {
    const pt_sheet_column *last = sheet->columns + sheet->width - 1;
    for (const pt_sheet_column *c = sheet->columns; c <= last; c++)
        put_cell(out, c->name, c->name[strspn(c->name, "abcdefghijklmnopqrstuvwxyz_")], c == last);
    char room[PT_SHEET_CELL_BYTES];
    for (size_t row = first; row < end; row++)
        for (const pt_sheet_column *c = sheet->columns; c <= last; c++)
            put_cell(out, pt_sheet_text(c, row, room), c->kind == PT_SHEET_TEXT, c == last);
}
