/* Real vendors' files against answers worked out elsewhere, as they came and saved again. */
#include <ctype.h>

#include "base/times.h"
#include "core/market/bar_file.h"
#include "core/market/file/decode.h"
#include "core/market/file/locate.h"
#include "tests/support/bar_text.h"
#include "tests/support/suite.h"

typedef struct {
    char separator;
    bool quote_all;
    const char *line_end;
    int (*letter_case)(int);
} style;

static const style styles[] = {{',', true, "\r\n", toupper},
                               {';', false, "\r", tolower},
                               {'\t', false, "\n", toupper},
                               {'|', true, "\n\n", tolower},
                               {',', false, "\n", tolower}};

static void check_answers(const char *name, const char *bytes, size_t size, const char *answers) {
    pt_bar_file file;
    pt_error err;
    ck_assert_msg(!pt_test_parse_bars(&file, bytes, size, NULL, &err), "%s: %s", name, err.message);
    const pt_bar *first = file.bars, *last = first + file.count - 1;
    char *start = pt_test_format("%zu,%s,%s,%d,", file.count, pt_time_format(first->time).text,
                                 pt_time_format(last->time).text, (int)file.timeframe_seconds);
    ck_assert_msg(strncmp(answers, start, strlen(start)) == 0, "%s: %s", name, start);
    double values[] = {first->open, last->close, 0, 0};
    for (const pt_bar *bar = first; bar <= last; bar++) {
        values[2] += bar->high;
        values[3] += bar->volume;
    }
    char *rest = pt_test_format("%s", answers + strlen(start));
    for (size_t i = 0; i < 4; i++) {
        double expected = strtod(strsep(&rest, ","), NULL);
        ck_assert_msg(fabs(values[i] - expected) <= 1e-9 * expected, "%s: %f", name, values[i]);
    }
    pt_bar_file_free(&file);
}

static void write_row(FILE *out, const pt_csv *rows, const style *how) {
    for (size_t i = 0; i < rows->count; i++) {
        const char *quote = how->quote_all || strchr(rows->cells[i], how->separator) ? "\"" : "";
        fprintf(out, "%.*s%s", i > 0, &how->separator, quote);
        for (const char *at = rows->cells[i]; *at; at++)
            fputc(how->letter_case((unsigned char)*at), out);
        fputs(quote, out);
    }
    fputs(how->line_end, out);
}

/* The caller frees the text. */
static char *save_again(const char *bytes, size_t *size, const style *how) {
    pt_error err;
    char *text = pt_decode_text(bytes, size, &err), *saved;
    pt_csv *rows = pt_csv_new(text + *size);
    pt_layout layout;
    pt_test_ok(pt_locate_bars(&layout, rows, text, &(pt_bar_options){0}, &err) == PT_OK, &err);
    FILE *out = open_memstream(&saved, size);
    pt_csv_seek(rows, layout.dialect, (pt_place){text, 0});
    while (pt_csv_next(rows, &err)) write_row(out, rows, how);
    fclose(out);
    pt_csv_free(rows);
    free(text);
    return saved;
}

START_TEST(each_gives_its_answers_however_it_is_saved) {
    char *path = pt_test_data("bars/saved/expected.csv");
    char *text = pt_test_read(path, NULL);
    size_t files = 0;
    strsep(&text, "\n");
    for (char *answers; *(answers = strsep(&text, "\n")); files++) {
        const char *name = strsep(&answers, ",");
        size_t size;
        char *bytes = pt_test_read(pt_test_data(pt_test_format("bars/saved/%s", name)), &size);
        check_answers(name, bytes, size, answers);
        for (size_t i = 0; i < sizeof styles / sizeof *styles; i++) {
            size_t new_size = size;
            char *saved = save_again(bytes, &new_size, &styles[i]);
            check_answers(pt_test_format("%s in style %zu", name, i), saved, new_size, answers);
            free(saved);
        }
    }
    ck_assert_uint_gt(files, 20);
}

void pt_test_add(TCase *tests) {
    (void)tests;
    tcase_add_test(pt_test_with_data(), each_gives_its_answers_however_it_is_saved);
}
