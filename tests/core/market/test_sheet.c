/* A sheet gives the bars, the notes and the errors that its CSV gives. */
#include "base/random.h"
#include "base/times.h"
#include "core/market/bar_file.h"
#include "tests/support/bar_text.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { COUNT = 300 };
enum { TIME, OPEN, HIGH, LOW, CLOSE, VOLUME, SPREAD, ADJUSTED, FLOW, HOUR, SYMBOL, WIDTH };

static pt_sheet clean_sheet(void) {
    const pt_sheet_column columns[WIDTH] = {
        {"time", .kind = PT_SHEET_TIME},
        {.name = "Open"},
        {.name = "High"},
        {.name = "Low"},
        {.name = "Close"},
        {"Volume", .kind = PT_SHEET_WHOLE},
        {.name = "spread"},
        {.name = "Adj Close"},
        {.name = "=flow, \"net\" x"},
        {.name = "hour"},
        {"ticker", PT_SHEET_TEXT, (const char *[]){"AAA", "B,B"}, .text_count = 2},
    };
    pt_sheet sheet;
    pt_error err;
    pt_test_ok(!pt_sheet_init(&sheet, columns, WIDTH, COUNT, &err), &err);
    pt_bar *bars = pt_test_bars(COUNT);
    for (const pt_bar *b = bars; b < bars + COUNT; b++)
        pt_sheet_add(&sheet,
                     (double[]){(double)b->time, b->open, b->high, b->low, b->close, b->volume, 7,
                                b->close, b->high - b->low, pt_time_split(b->time).hour, 0});
    free(bars);
    return sheet;
}

static void damage(pt_sheet *sheet, uint64_t *random) {
    const size_t row = 1 + pt_random_below(random, COUNT - 2);
    pt_sheet_column *c = sheet->columns;
    switch (pt_random_below(random, 9)) {
    case 0: /* A split that the adjusted close states, */
        for (size_t t = 0; t < row; t++)
            for (size_t i = OPEN; i <= CLOSE; i++) c[i].cells[t] *= 4;
        break;
    case 1: /* and one that nothing does. */
        for (size_t t = 0; t < row; t++)
            for (size_t i = OPEN; i <= ADJUSTED; i++) c[i].cells[t] *= 2;
        break;
    case 2:
        for (size_t i = OPEN; i <= CLOSE; i++) c[i].cells[row] = row % 2 ? NAN : 0;
        break;
    case 3: c[OPEN + pt_random_below(random, FLOW)].cells[row] = NAN; break;
    case 4:
        for (size_t i = 0; i < (row % 2 ? WIDTH : 1); i++) c[i].cells[row] = c[i].cells[row - 1];
        break;
    case 5:
        for (size_t i = 0; i < WIDTH; i++) {
            const double first = c[i].cells[0];
            c[i].cells[0] = c[i].cells[row];
            c[i].cells[row] = first;
        }
        break;
    case 6: c[SYMBOL].cells[row] = 1; break;
    case 7: c[row % 2 ? SPREAD : VOLUME].cells[row] = -1; break;
    default: c[HIGH].cells[row] /= 2;
    }
}

static char *csv_of(const pt_sheet *sheet) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    pt_sheet_write_csv(out, sheet, 0, sheet->rows);
    fclose(out);
    char *kept = pt_test_format("%s", text);
    free(text);
    return kept;
}

/* Returns whether they were read. */
static bool check_like_csv(const pt_sheet *sheet, const pt_bar_options *options) {
    pt_bar_file a, b;
    pt_error direct, parsed;
    const char *text = csv_of(sheet);
    pt_code rc = pt_bar_file_from_sheet(&a, sheet, options, &direct);
    ck_assert_int_eq(rc, pt_test_parse_bars(&b, text, strlen(text), options, &parsed));

    if (rc && !strncmp(parsed.message, "line ", 5)) {
        size_t line = strtoul(parsed.message + strlen("line "), NULL, 10);
        size_t row = strtoul(direct.message + strlen("row "), NULL, 10);
        ck_assert_uint_eq(row + 2, line);
    } else if (rc) {
        ck_assert_str_eq(direct.message, parsed.message);
    }
    ck_assert_uint_eq(a.count, b.count);
    for (size_t t = 0; t < a.count; t++)
        if (memcmp(&a.bars[t], &b.bars[t], offsetof(pt_bar, inputs)) != 0 ||
            (a.input_count && *a.bars[t].inputs != *b.bars[t].inputs &&
             !(isnan(*a.bars[t].inputs) && isnan(*b.bars[t].inputs))))
            ck_abort_msg("bar %zu differs", t);
    pt_bar_file_free(&a);
    pt_bar_file_free(&b);
    return !rc;
}

START_TEST(damaged_sheets_read_as_their_csv) {
    uint64_t random = 5;
    size_t read = 0;
    for (int round = 0; round < 200; round++) {
        pt_sheet sheet = clean_sheet();
        if (round % 2) sheet.columns[FLOW].name = "flow";
        for (int i = 0; i < round % 3; i++) damage(&sheet, &random);
        const pt_bar_options options = {.inputs = round % 2 ? "FLOW" : NULL,
                                        .select = round % 5 ? NULL : "AAA",
                                        .shift_hours = round % 7 ? NAN : 2};
        read += check_like_csv(&sheet, &options);
        pt_sheet_free(&sheet);
    }
    ck_assert(read > 100 && read < 180);
}

START_TEST(times_come_in_any_notation) {
    pt_sheet sheet = clean_sheet();
    pt_sheet_column *times = &sheet.columns[TIME];
    const int64_t last = (int64_t)times->cells[COUNT - 1];
    if (_i > 0) times->kind = PT_SHEET_WHOLE;
    for (size_t t = 0; t < COUNT; t++) {
        if (_i == 0) times->cells[t] -= fmod(times->cells[t], PT_DAY); /* The hour is apart. */
        if (_i == 1) times->cells[t] *= 1000;
    }
    pt_bar_file file;
    pt_error err;
    pt_test_ok(!pt_bar_file_from_sheet(&file, &sheet, NULL, &err), &err);
    ck_assert_uint_eq(file.count, COUNT);
    ck_assert_int_eq(file.bars[COUNT - 1].time, last);
    ck_assert_int_eq(file.foreign_clock, _i == 1);
    pt_bar_file_free(&file);
    pt_sheet_free(&sheet);
}

START_TEST(an_error_names_the_row) {
    pt_sheet sheet = clean_sheet();
    pt_bar_file file;
    pt_error err;
    sheet.columns[TIME].cells[9] = sheet.columns[TIME].cells[8];
    ck_assert(pt_bar_file_from_sheet(&file, &sheet, NULL, &err));
    pt_test_contains(err.message, "row 9: the time");
    pt_test_contains(err.message, "repeats that of row 8 with");
    sheet.columns[TIME].cells[0] = NAN;
    ck_assert(pt_bar_file_from_sheet(&file, &sheet, NULL, &err));
    ck_assert_str_eq(err.message, "row 0: the time is missing");
    sheet.rows = 0;
    ck_assert(pt_bar_file_from_sheet(&file, &sheet, NULL, &err));
    ck_assert_str_eq(err.message, "no bars: the table is empty");
    pt_sheet_free(&sheet);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, damaged_sheets_read_as_their_csv);
    tcase_add_loop_test(tests, times_come_in_any_notation, 0, 3);
    tcase_add_test(tests, an_error_names_the_row);
}
