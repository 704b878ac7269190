#include "core/market/file/notation.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/words.h"

const char *const pt_date_orders[] = {"ymd", "dmy", "mdy", NULL};
static const char *const decimal_names[] = {"point", "comma", NULL};
static const char *const clock_names[] = {"hhmm", "hhmmss", NULL};
static const char decimal_marks[] = ".,";

enum { POINT = 1, COMMA = 2, CALENDAR = (1 << PT_READ_COUNT) - 1, YEAR_FIRST = 1 << PT_READ_YMD };

enum { VOLUME_ROWS = 10000 }; /* So many show how the volume is written. */

/* The first cell that could be read in two ways. */
typedef struct {
    size_t line;
    char text[40];
} doubt;

/* Readings and marks are sets of bits. A row that fits none of those left is passed over: it is
 * refused, with its cause, when the bars are read. */
typedef struct {
    unsigned readings, marks;
    bool dates_settled, uncertain, clock_apart;
    int clock_width;
    long latest_clock;  /* Of those that are digits alone. */
    bool clock_is_hhmm; /* A leading zero, a second day or an odd minute says so. */
    doubt clock_doubt, first_date;
    bool differ[PT_READINGS][PT_READINGS];
    unsigned rises, falls; /* The readings under which a time has been later, or earlier. */
    int64_t last[PT_READINGS];
    doubt date_doubt, number_doubt;
} survey;

static bool several(unsigned set) { return (set & (set - 1)) != 0; }

static void note_doubt(doubt *noted, const pt_csv *rows, const char *cell) {
    if (noted->line) return;
    noted->line = pt_csv_line(rows);
    snprintf(noted->text, sizeof noted->text, "%s", cell);
}

static void survey_date(survey *s, const pt_csv *rows, const char *cell) {
    pt_stamp stamp;
    int64_t times[PT_READINGS] = {0};
    unsigned fits = 0;
    if (!pt_stamp_parse(cell, &stamp)) return;
    for (int r = 0; r < PT_READINGS; r++) fits |= pt_stamp_time(&stamp, r, &times[r]) << r;
    if (!(s->readings & fits)) return;
    s->readings &= fits;
    s->uncertain |= stamp.dated && !stamp.certain;
    s->dates_settled = !several(s->readings) || (!s->uncertain && s->readings == CALENDAR);
    for (int r = 0; r < PT_READ_COUNT; r++) {
        if (!(s->readings >> r & 1)) continue;
        for (int other = 0; other < r; other++) {
            s->differ[r][other] |= times[r] != times[other];
            if (s->differ[r][other] && s->readings >> other & 1)
                note_doubt(&s->date_doubt, rows, cell);
        }
        s->rises |= (unsigned)(s->last[r] && times[r] > s->last[r]) << r;
        s->falls |= (unsigned)(s->last[r] && times[r] < s->last[r]) << r;
        s->last[r] = times[r];
    }
}

static void survey_number(survey *s, const pt_csv *rows, const char *cell) {
    if (!cell[pt_count_digits(cell)]) return;
    double by_point, by_comma;
    unsigned fits = (pt_number_parse(cell, '.', &by_point) ? POINT : 0) |
                    (pt_number_parse(cell, ',', &by_comma) ? COMMA : 0);
    if (s->marks & fits) s->marks &= fits;
    if (fits == (POINT | COMMA) && by_point != by_comma) note_doubt(&s->number_doubt, rows, cell);
}

/* Returns whether a later row may tell more: a date at midnight may be the first of many times. */
static bool survey_clock(survey *s, const pt_csv *rows, const char *date, const char *clock) {
    pt_stamp stamp;
    pt_stamp_split(date, &stamp);
    s->clock_apart = stamp.seconds == 0;
    size_t digits = pt_count_digits(clock);
    if (digits == 0 || digits > 6 || clock[digits]) return stamp.timed;
    long value = strtol(clock, NULL, 10);
    if ((int)digits > s->clock_width) s->clock_width = (int)digits;
    if (value > s->latest_clock) s->latest_clock = value;
    if (digits > 2) note_doubt(&s->clock_doubt, rows, clock);
    note_doubt(&s->first_date, rows, date);
    s->clock_is_hhmm |=
        (digits > 1 && *clock == '0') || value % 100 != 0 || strcmp(date, s->first_date.text) != 0;
    return stamp.timed || s->clock_width < 5;
}

/* Returns whether anything is still open. */
static bool survey_row(survey *s, const pt_layout *layout, const pt_csv *rows) {
    pt_joined rooms[2];
    const char *date = pt_layout_stamp(layout, rows, PT_COLUMN_DATE, &rooms[0]);
    const char *clock = pt_layout_stamp(layout, rows, PT_COLUMN_TIME, &rooms[1]);
    if (!s->dates_settled) survey_date(s, rows, date);
    for (pt_column column = PT_COLUMN_OPEN; column <= PT_COLUMN_VOLUME; column++)
        if (several(s->marks)) survey_number(s, rows, pt_layout_cell(layout, rows, column));
    bool clock_open = s->clock_apart && survey_clock(s, rows, date, clock);
    return !s->dates_settled || several(s->marks) || clock_open;
}

/* Taking 31/12/23 for the year 2031 scrambles the rows, which rules that reading out. Order is not
 * trusted to tell day from month: a short file is often in order both ways. */
static unsigned without_scrambled_years(const survey *s, unsigned readings) {
    unsigned orderly = readings & ~(s->rises & s->falls);
    if (!(readings & YEAR_FIRST) || !orderly) return readings;
    return orderly == YEAR_FIRST  ? YEAR_FIRST
           : orderly & YEAR_FIRST ? readings
                                  : readings - YEAR_FIRST;
}

static pt_code choose_reading(const survey *s, pt_notation *notation, pt_error *err) {
    unsigned readings = without_scrambled_years(s, s->readings & CALENDAR);
    notation->reading = readings ? (pt_reading)__builtin_ctz(readings) : PT_READ_COUNT;
    notation->ordered = s->uncertain || !several(readings);
    for (int other = (int)notation->reading + 1; other < PT_READ_COUNT; other++)
        if (readings >> other & 1 && s->differ[other][notation->reading])
            return pt_fail(err, PT_ERR_INVALID,
                           "line %zu: the date \"%s\" is ambiguous, and no other row tells day, "
                           "month and year apart; give " PT_NAMED("date-order") " %s or %s",
                           s->date_doubt.line, s->date_doubt.text,
                           pt_date_orders[notation->reading], pt_date_orders[other]);
    return PT_OK;
}

/* Prices such as 110.123 are everyday in the yen, and a point groups thousands only in files that
 * are separated by semicolons. */
static pt_code choose_decimal(const survey *s, const pt_layout *layout, pt_notation *notation,
                              pt_error *err) {
    notation->decimal = decimal_marks[s->marks == COMMA];
    if (!several(s->marks) || !s->number_doubt.line ||
        (strchr(s->number_doubt.text, '.') && layout->dialect->separator != ';'))
        return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "line %zu: the number \"%s\" is ambiguous, and no other row tells "
                   "decimals from thousands; give " PT_NAMED("decimal") " point or comma",
                   s->number_doubt.line, s->number_doubt.text);
}

/* Without leading zeros, HHMMSS has at most four digits until 01:00, and so looks like HHMM. */
static pt_code choose_clock(const survey *s, const pt_layout *layout, const char *given,
                            pt_notation *notation, pt_error *err) {
    const char *heading = layout->name[PT_COLUMN_TIME];
    int named = given                         ? pt_words_find(given, clock_names)
                : strcasestr(heading, "hhmm") ? strcasestr(heading, "hhmmss") != NULL
                                              : -1;
    if (given && named < 0)
        return pt_fail(err, PT_ERR_USAGE, PT_NAMED("clock") " takes hhmmss or hhmm");
    notation->clock_apart = s->clock_apart;
    notation->clock_width = s->clock_width;
    if (s->clock_width > 4) return PT_OK;
    if (named >= 0) notation->clock_width = 4 + 2 * named;
    if (named >= 0 || !s->clock_apart || s->clock_is_hhmm || !s->clock_doubt.line) return PT_OK;
    notation->clock_width = 6;
    if (s->latest_clock > 2400) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "line %zu: the time \"%s\" is ambiguous, and no other row tells hours "
                   "from minutes; give " PT_NAMED("clock") " hhmm or hhmmss",
                   s->clock_doubt.line, s->clock_doubt.text);
}

/* A spreadsheet may group a volume's thousands with the prices' decimal mark, as in 65.937. That
 * shows where a volume fits no other reading, where it counts ticks, or where all have three
 * decimals except for those below a thousand, which have none. */
static char choose_volume_decimal(const pt_layout *layout, pt_csv *rows, char own, bool given,
                                  pt_error *err) {
    char other = own == '.' ? ',' : '.';
    bool fits_other_only = false, ungrouped = false, small = false;
    size_t doubtful = 0;
    pt_csv_seek(rows, layout->dialect, layout->start);
    for (size_t row = 0; row < VOLUME_ROWS && pt_csv_next(rows, err); row++) {
        const char *cell = pt_layout_cell(layout, rows, PT_COLUMN_VOLUME);
        size_t length = strlen(cell), digits = pt_count_digits(cell);
        double by_own, by_other;
        if (strspn(cell, "0123456789.,") < length || !pt_layout_has_prices(layout, rows)) continue;
        bool fits_own = pt_number_parse(cell, own, &by_own);
        if (!pt_number_parse(cell, other, &by_other)) {
            if (fits_own) return own;
            continue;
        }
        fits_other_only |= !fits_own;
        ungrouped |= digits == length && digits > 3;
        small |= digits == length && by_other > 0;
        doubtful += cell[digits] == own ? (cell[length - 1] == '0' ? 3 : 1) : 0;
    }
    bool ticks = strcasestr(layout->name[PT_COLUMN_VOLUME], "tick");
    bool grouped = !given && !ungrouped && (ticks ? doubtful > 0 : small && doubtful >= 3);
    return fits_other_only || grouped ? other : own;
}

pt_code pt_notation_find(pt_notation *notation, const pt_layout *layout, pt_csv *rows,
                         const pt_bar_options *options, pt_error *err) {
    survey s = {.readings = (1 << PT_READINGS) - 1,
                .marks = POINT | COMMA,
                .clock_apart = layout->column[PT_COLUMN_TIME] >= 0};
    if (options->date_order) {
        int order = pt_words_find(options->date_order, pt_date_orders);
        if (order < 0)
            return pt_fail(err, PT_ERR_USAGE, PT_NAMED("date-order") " takes dmy, mdy or ymd");
        s.readings = 1U << order | 1U << PT_READ_COUNT;
    }
    if (options->decimal) {
        int mark = pt_words_find(options->decimal, decimal_names);
        if (mark < 0)
            return pt_fail(err, PT_ERR_USAGE, PT_NAMED("decimal") " takes point or comma");
        s.marks = 1U << mark;
    }
    pt_csv_seek(rows, layout->dialect, layout->start);
    while (pt_csv_next(rows, err))
        if (pt_layout_has_prices(layout, rows) && !survey_row(&s, layout, rows)) break;
    if (err->code || choose_reading(&s, notation, err) ||
        choose_clock(&s, layout, options->clock, notation, err) ||
        choose_decimal(&s, layout, notation, err))
        return err->code;
    notation->volume_decimal =
        choose_volume_decimal(layout, rows, notation->decimal, options->decimal != NULL, err);
    return err->code;
}
