/* Bars from a sheet. Its header and one row are read as text, which finds the columns as in any
 * file; the rest then need not become text. */
#include "base/host.h"
#include "base/times.h"
#include "core/market/file/reading.h"

enum { ROWS_TRIED = 256 };

size_t pt_reading_fullest_row(const pt_sheet *sheet) {
    size_t best = 0, most = 0;
    for (size_t row = 0; row < sheet->rows; row += 1 + sheet->rows / ROWS_TRIED) {
        size_t filled = 0;
        for (size_t i = 0; i < sheet->width; i++)
            filled += !isnan(sheet->columns[i].cells[row]) && sheet->columns[i].cells[row] != 0;
        if (filled <= most) continue;
        most = filled;
        best = row;
    }
    return best;
}

/* NULL where the sheet has none. */
static const pt_sheet_column *column_at(const pt_sheet *sheet, int column) {
    return (size_t)column < sheet->width ? &sheet->columns[column] : NULL;
}

static double cell_at(const pt_sheet *sheet, int column, size_t row) {
    return (size_t)column < sheet->width ? sheet->columns[column].cells[row] : NAN;
}

static bool holds_numbers(const pt_sheet *sheet, int column) {
    return !column_at(sheet, column) || column_at(sheet, column)->kind < PT_SHEET_TIME;
}

static bool holds_whole_times(const pt_file_reading *reading, const pt_sheet *sheet,
                              size_t sample) {
    const pt_layout *layout = &reading->layout;
    const pt_sheet_column *dates = column_at(sheet, layout->column[PT_COLUMN_DATE]);
    if (!dates || layout->sequel[PT_COLUMN_DATE].count) return false;
    if (dates->kind == PT_SHEET_TIME) {
        bool clock_apart = layout->column[PT_COLUMN_TIME] >= 0;
        for (size_t row = 0; clock_apart && row < sheet->rows; row++)
            clock_apart = !(fabs(fmod(dates->cells[row], PT_DAY)) > 0);
        return !clock_apart;
    }
    char room[PT_SHEET_CELL_BYTES];
    pt_stamp stamp;
    pt_stamp_split(pt_sheet_text(dates, sample, room), &stamp);
    return dates->kind < PT_SHEET_TIME && reading->notation.reading == PT_READ_COUNT &&
           stamp.epoch && (double)stamp.count_time == dates->cells[sample];
}

bool pt_reading_needs_text(const pt_file_reading *reading, const pt_sheet *sheet, size_t sample,
                           const pt_bar_file *file) {
    bool plain = holds_whole_times(reading, sheet, sample);
    for (pt_column column = PT_COLUMN_OPEN; column < PT_COLUMN_SYMBOL; column++)
        plain &= holds_numbers(sheet, reading->layout.column[column]);
    for (size_t i = 0; i < file->input_count; i++)
        plain &= holds_numbers(sheet, reading->extra_columns[i]);
    return !plain;
}

static pt_code take_extras(pt_file_reading *reading, const pt_sheet *sheet, size_t row,
                           pt_bar_file *file, pt_error *err) {
    double *values = pt_reading_extras_room(reading, file);
    if (!values) return pt_fail_memory(err);
    for (size_t i = 0; i < file->input_count; i++)
        if (isinf(*values++ = cell_at(sheet, reading->extra_columns[i], row)))
            return pt_fail(err, PT_ERR_INVALID, "the input %s is infinite", file->input_names[i]);
    if (reading->extra_count == file->input_count) return PT_OK;
    values[PT_EXTRA_ADJUSTED] = cell_at(sheet, reading->layout.column[PT_COLUMN_ADJUSTED], row);
    values[PT_EXTRA_SPLIT] = cell_at(sheet, reading->layout.column[PT_COLUMN_SPLIT], row);
    return PT_OK;
}

static pt_code take_row(pt_file_reading *reading, const pt_sheet *sheet, size_t row,
                        pt_bar_file *file, pt_error *err) {
    const int *columns = reading->layout.column;
    pt_bar *bar = pt_reading_begin_entry(reading, row + PT_SHEET_FIRST_LINE);
    double *values[] = {&bar->open, &bar->high, &bar->low, &bar->close, &bar->volume, &bar->spread};
    bool priced = false;
    for (pt_column column = PT_COLUMN_OPEN; column <= PT_COLUMN_CLOSE; column++)
        priced |= !isnan(cell_at(sheet, columns[column], row));
    const pt_sheet_column *symbols = column_at(sheet, columns[PT_COLUMN_SYMBOL]);
    char room[PT_SHEET_CELL_BYTES];
    if (priced && symbols && !pt_reading_selects(reading, pt_sheet_text(symbols, row, room)))
        return PT_OK;
    for (pt_column column = PT_COLUMN_OPEN; priced && column <= PT_COLUMN_SPREAD; column++) {
        const double cell = cell_at(sheet, columns[column], row);
        if (!isnan(cell))
            *values[column - PT_COLUMN_OPEN] = cell;
        else if (column <= PT_COLUMN_CLOSE)
            return pt_fail(err, PT_ERR_INVALID, "the %s is missing", pt_column_names[column]);
    }
    if (!pt_reading_has_prices(reading, priced)) return PT_OK;
    const double time = cell_at(sheet, columns[PT_COLUMN_DATE], row);
    if (!(time >= PT_TIME_FIRST && time < PT_TIME_YEAR_10000))
        return pt_fail(err, PT_ERR_INVALID, "the time is %s", isnan(time) ? "missing" : "no date");
    bar->time = (int64_t)time;
    if (reading->extra_count && take_extras(reading, sheet, row, file, err)) return err->code;
    return pt_reading_keep_entry(reading, err);
}

pt_code pt_reading_collect_sheet(pt_file_reading *reading, const pt_sheet *sheet, pt_bar_file *file,
                                 pt_error *err) {
    reading->entries = pt_host_allocate(sheet->rows * sizeof *reading->entries);
    if (!reading->entries) return pt_fail_memory(err);
    reading->notation.clock_apart = false;
    pt_reading_find_sheet_symbols(reading, sheet);
    for (size_t row = 0; row < sheet->rows; row++)
        if (take_row(reading, sheet, row, file, err))
            return pt_error_prefix(err, "line %zu", row + PT_SHEET_FIRST_LINE);
    return pt_reading_end_entries(reading, file, err);
}
