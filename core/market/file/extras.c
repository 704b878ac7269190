/* The columns beside a bar's own: those that the user takes as inputs, and those left unused. */
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "base/words.h"
#include "core/market/file/reading.h"

enum { NAMES_LISTED = 24 };

static const char *const truths[] = {"false", "true", "no", "yes", NULL};

/* Makes the row above the bars current, and returns the column of its first cell; R writes no
 * heading above its index. Without a header, that row has no cells. */
static int seek_header(const pt_layout *layout, pt_csv *rows, const char *text) {
    pt_error ignored; /* These rows have been read before. */
    pt_place header = {0};
    pt_csv_seek(rows, layout->dialect, (pt_place){text, 0});
    while (!layout->assumed && pt_csv_next(rows, &ignored) && rows->start.at < layout->start.at)
        if (rows->count + 1 >= layout->width) header = rows->start;
    rows->count = 0;
    if (!header.at) return 0;
    pt_csv_seek(rows, layout->dialect, header);
    pt_csv_next(rows, &ignored);
    return layout->index_unnamed;
}

static int find_heading(const pt_csv *header, const char *name, int from,
                        int (*compare)(const char *, const char *)) {
    for (int i = from; i < (int)header->count; i++)
        if (compare(header->cells[i], name) == 0) return i;
    return -1;
}

static pt_code find_input(const pt_csv *header, const char *name, int *column, pt_error *err) {
    int (*compare)(const char *, const char *) =
        find_heading(header, name, 0, strcmp) >= 0 ? strcmp : strcasecmp;
    *column = find_heading(header, name, 0, compare);
    if (*column >= 0 && find_heading(header, name, *column + 1, compare) >= 0)
        return pt_fail(err, PT_ERR_INVALID, "two columns are named \"%.64s\"", name);
    if (*column >= 0) return PT_OK;
    pt_fail(err, PT_ERR_INVALID, "no column is named \"%.64s\"; the file has%s", name,
            header->count ? "" : " no header");
    for (size_t i = 0, listed = 0; i < header->count; i++)
        if (*header->cells[i])
            pt_error_append(err, "%s %.40s", listed++ ? "," : "", header->cells[i]);
    return err->code;
}

static pt_code find_inputs(pt_file_reading *reading, const pt_csv *header, int first,
                           pt_bar_file *file, pt_error *err) {
    for (const char *at = reading->options->inputs; at && *at; at += *at == ',') {
        at += strspn(at, " ");
        size_t length = strcspn(at, ","), i = file->input_count;
        const char *name = at;
        at += length;
        while (length > 0 && name[length - 1] == ' ') length--;
        if (pt_bar_file_name_input(file, name, length, err) ||
            find_input(header, file->input_names[i], &reading->extra_columns[i], err))
            return err->code;
        reading->extra_columns[i] += first;
    }
    return PT_OK;
}

static bool is_input(const pt_file_reading *reading, size_t inputs, int column) {
    for (size_t i = 0; i < inputs; i++)
        if (reading->extra_columns[i] == column) return true;
    return false;
}

static pt_code list_unused(pt_file_reading *reading, const pt_csv *header, int first, size_t inputs,
                           pt_error *err) {
    const pt_layout *layout = &reading->layout;
    size_t size, count = 0;
    FILE *out = open_memstream(&reading->unused, &size);
    if (!out) return pt_fail_memory(err);
    for (int column = 0; column < (int)layout->width; column++) {
        const char *name = pt_csv_cell(header, column - first);
        bool idle_clock =
            column == layout->column[PT_COLUMN_TIME] && !reading->notation.clock_apart;
        bool idle_label = column == layout->column[PT_COLUMN_SYMBOL] && layout->symbol_guessed;
        if ((pt_layout_uses(layout, column) && !idle_clock && !idle_label) ||
            is_input(reading, inputs, column) || (!*name && column >= layout->filled_width) ||
            ++count > NAMES_LISTED)
            continue;
        fputs(count > 1 ? ", " : "", out);
        if (*name && strlen(name) < PT_INPUT_NAME_BYTES)
            pt_text_print(out, name);
        else
            fprintf(out, "column %d", column + 1);
    }
    if (count > NAMES_LISTED) fprintf(out, " and %zu more", count - NAMES_LISTED);
    return fclose(out) == 0 ? PT_OK : pt_fail_memory(err);
}

pt_code pt_reading_find_extras(pt_file_reading *reading, pt_csv *rows, const char *text,
                               pt_bar_file *file, pt_error *err) {
    const int *columns = reading->layout.column;
    int first = seek_header(&reading->layout, rows, text);
    if (find_inputs(reading, rows, first, file, err)) return err->code;
    reading->extra_count = file->input_count;
    if (columns[PT_COLUMN_ADJUSTED] >= 0 || columns[PT_COLUMN_SPLIT] >= 0)
        reading->extra_count += PT_SPLIT_EXTRAS;
    return list_unused(reading, rows, first, file->input_count, err);
}

static bool parse_input(const char *cell, char decimal, double *value) {
    int truth = pt_words_find(cell, truths);
    *value = truth >= 0 ? (double)(truth % 2) : NAN;
    if (truth >= 0 || pt_number_missing(cell)) return true;
    char text[PT_INPUT_NAME_BYTES];
    size_t length = strlen(cell);
    if (length >= sizeof text) return false;
    bool percent = length > 0 && cell[length - 1] == '%';
    *(char *)mempcpy(text, cell, length - percent) = '\0';
    if (!pt_number_parse(text, decimal, value) &&
        !pt_number_parse(text, decimal == '.' ? ',' : '.', value))
        return false;
    if (percent) *value /= 100;
    return true;
}

/* As 4, 4:1 or 4/1; NAN for anything else. */
static double parse_ratio(const char *cell, char decimal) {
    double shares, old_shares = 1;
    const char *end = cell + strlen(cell), *mark = strpbrk(cell, ":/");
    if (mark ? pt_number_scan(cell, mark, &shares) && pt_number_scan(mark + 1, end, &old_shares)
             : pt_number_parse(cell, decimal, &shares))
        return shares / old_shares;
    return NAN;
}

double *pt_reading_extras_room(const pt_file_reading *reading, pt_bar_file *file) {
    size_t width = reading->extra_count, index = reading->count;
    if ((index & (index - 1)) == 0) {
        double *grown = reallocarray(file->input_values, 2 * index + 1, width * sizeof *grown);
        if (!grown) return NULL;
        file->input_values = grown;
    }
    return file->input_values + index * width;
}

pt_code pt_reading_read_extras(pt_file_reading *reading, const pt_csv *rows, pt_bar_file *file,
                               pt_error *err) {
    double *values = pt_reading_extras_room(reading, file);
    if (!values) return pt_fail_memory(err);
    char decimal = reading->notation.decimal;
    for (size_t i = 0; i < file->input_count; i++) {
        const char *cell = pt_csv_cell(rows, reading->extra_columns[i]);
        if (!parse_input(cell, decimal, values++))
            return pt_fail(err, PT_ERR_INVALID, "the input %s, \"%.40s\", is not a number",
                           file->input_names[i], cell);
    }
    if (reading->extra_count == file->input_count) return PT_OK;
    values[PT_EXTRA_ADJUSTED] =
        parse_ratio(pt_layout_cell(&reading->layout, rows, PT_COLUMN_ADJUSTED), decimal);
    values[PT_EXTRA_SPLIT] =
        parse_ratio(pt_layout_cell(&reading->layout, rows, PT_COLUMN_SPLIT), decimal);
    return PT_OK;
}
