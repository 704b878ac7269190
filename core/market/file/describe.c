#include <stdlib.h>

#include "base/text.h"
#include "base/times.h"
#include "core/market/file/reading.h"

enum { GAPS_LISTED = 3 };

static void describe_columns(FILE *out, const pt_file_reading *reading) {
    const pt_layout *layout = &reading->layout;
    fputs(layout->assumed ? "columns, by position:" : "columns:", out);
    for (int column = 0; column < PT_COLUMNS; column++) {
        if (column == PT_COLUMN_TIME && !reading->notation.clock_apart) continue;
        if (column > PT_COLUMN_SPREAD && layout->column[column] < 0) continue;
        if (column == PT_COLUMN_SYMBOL && layout->symbol_guessed) continue;
        if (layout->column[column] < 0) {
            fprintf(out, ", no %s", pt_column_names[column]);
            continue;
        }
        fprintf(out, "%s %s = ", column ? "," : "", pt_column_names[column]);
        if (*layout->name[column])
            pt_text_print(out, layout->name[column]);
        else
            fprintf(out, "column %d", layout->column[column] + 1);
        for (size_t i = 0; column <= PT_COLUMN_TIME && i < layout->sequel[column].count; i++)
            fprintf(out, " + column %d", layout->sequel[column].column[i] + 1);
        if (column == PT_COLUMN_SPREAD && reading->spread_unread)
            fputs(" (left unread: it is not in whole points)", out);
    }
    fputc('\n', out);
}

static void describe_extras(FILE *out, const pt_file_reading *reading, const pt_bar_file *file) {
    for (size_t i = 0; i < file->input_count; i++) {
        fputs(i ? ", " : "inputs: ", out);
        pt_text_print(out, file->input_names[i]);
    }
    if (file->input_count) fputc('\n', out);
    if (*reading->unused) fprintf(out, "not used: %s\n", reading->unused);
}

static void describe_splits(FILE *out, const pt_file_reading *reading) {
    for (size_t i = 0; i < reading->split_count && i < PT_SPLITS_LISTED; i++) {
        const pt_share_split *split = &reading->splits[i];
        fprintf(out, "%s %.4g:%.4g at %s",
                i ? "," : "earlier prices are adjusted for splits:", fmax(split->ratio, 1),
                fmax(1 / split->ratio, 1), pt_time_format(split->time).text);
    }
    if (reading->split_count > PT_SPLITS_LISTED)
        fprintf(out, " and %zu more", reading->split_count - PT_SPLITS_LISTED);
    if (reading->split_count) fputc('\n', out);
}

static void describe_notation(FILE *out, const pt_file_reading *reading) {
    static const char *const orders[] = {", year first", ", day first", ", month first", ""};
    const pt_notation *notation = &reading->notation;
    fprintf(out, "notation: %s%s, decimal %s%s%s%s\n", reading->json ? "" : "separated by ",
            reading->json ? "JSON" : reading->layout.dialect->name,
            notation->decimal == '.' ? "point" : "comma",
            notation->volume_decimal == notation->decimal ? "" : " except in the volume",
            notation->ordered ? orders[notation->reading] : "",
            pt_reading_newest_first(reading) ? ", newest first"
            : reading->falls                 ? ", rows out of order"
                                             : "");
}

static void describe_clock(FILE *out, const pt_file_reading *reading) {
    double shift = reading->options->shift_hours;
    fprintf(out, "clock: %s",
            reading->epochs         ? "epoch times, read as UTC"
            : !reading->zoned       ? "as written"
            : reading->options->utc ? "converted to UTC"
                                    : "as written, with the zone dropped");
    if (isnan(shift))
        fputs("; if the broker's clock differs, give " PT_NAMED("shift-hours") "\n", out);
    else
        fprintf(out, ", shifted by %+g hours\n", shift);
}

/* Those longer than a long weekend and than a few bars. */
static void describe_gaps(FILE *out, const pt_bar_file *file) {
    int64_t large = 4 * (file->timeframe_seconds > PT_DAY ? file->timeframe_seconds : PT_DAY);
    int64_t longest = 0;
    size_t count = 0;
    fputs("large gaps:", out);
    for (size_t i = 1; i < file->count; i++) {
        int64_t from = file->bars[i - 1].time, gap = file->bars[i].time - from;
        if (gap > longest) longest = gap;
        if (gap > large && ++count <= GAPS_LISTED)
            fprintf(out, "%s %.1f days after %s", count > 1 ? "," : "", (double)gap / PT_DAY,
                    pt_time_format(from).text);
    }
    if (count == 0) fputs(" none", out);
    if (count > GAPS_LISTED) fprintf(out, " and %zu more", count - GAPS_LISTED);
    if (longest > file->timeframe_seconds)
        fprintf(out, " (the longest gap is %s)", pt_time_format_span(longest).text);
    fputc('\n', out);
}

static void describe_skipped(FILE *out, const pt_skipped *skipped, const char *kind) {
    if (skipped->count == 1)
        fprintf(out, "skipped: line %zu, a row %s\n", skipped->first_line, kind);
    if (skipped->count > 1)
        fprintf(out, "skipped: %zu rows %s, such as line %zu\n", skipped->count, kind,
                skipped->first_line);
}

char *pt_reading_describe(const pt_file_reading *reading, const pt_bar_file *file) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    fprintf(out, "bars: %zu, from %s to %s, timeframe %s\n", file->count,
            pt_time_format(file->bars[0].time).text,
            pt_time_format(file->bars[file->count - 1].time).text,
            file->count > 1 ? pt_time_format_span(file->timeframe_seconds).text : "unknown");
    describe_columns(out, reading);
    describe_extras(out, reading, file);
    if (!reading->sheet) describe_notation(out, reading);
    describe_clock(out, reading);
    describe_gaps(out, file);
    describe_splits(out, reading);
    if (file->wild_bar.open > 0)
        fprintf(out, "in doubt: the bar of %s spans %.10g to %.10g\n",
                pt_time_format(file->wild_bar.time).text, file->wild_bar.low, file->wild_bar.high);
    describe_skipped(out, &reading->unselected, "of another symbol");
    describe_skipped(out, &reading->priceless, "without prices");
    describe_skipped(out, &reading->repeated, "with a repeated time");
    if (reading->padding)
        fprintf(
            out,
            "skipped: %zu bars that only fill the time when the market was closed, such as %s\n",
            reading->padding, pt_time_format(reading->first_padding).text);
    if (fclose(out) == 0) return text;
    free(text);
    return NULL;
}
