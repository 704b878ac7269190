#include <locale.h>
#include <pty.h>
#include <unistd.h>
#include <wchar.h>

#include "client/cli/outlook_chart.h"
#include "tests/support/suite.h"

/* Buy always makes 20, sell always loses 20, close is spread between the two, and hold makes 0. */
static pareto_decision example(float scale) {
    static const float levels[] = {0, 1}, ends[][2] = {{20, 20}, {-20, -20}, {-20, 20}, {0, 0}};
    static float quantiles[PARETO_ACTIONS][2];
    pareto_decision decision = {.action = PARETO_BUY};
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        for (int j = 0; j < 2; j++) quantiles[i][j] = scale * ends[i][j];
        decision.outlooks[i] = (pareto_outlook){PARETO_BUY + i, i != 2, 0, 2, levels, quantiles[i]};
    }
    return decision;
}

static char *draw(pareto_decision decision) {
    const char *path = pt_test_path("chart");
    FILE *file = fopen(path, "w");
    pt_outlook_chart_print(file, &decision);
    fclose(file);
    return pt_test_read(path, NULL);
}

/* The column of a mark, on the line that contains `line`. */
static size_t column_of(const char *chart, const char *line, const char *mark) {
    const char *start = strstr(chart, line);
    while (start > chart && start[-1] != '\n') start--;
    const char *at = strstr(start, mark);
    ck_assert(at && at < strchr(start, '\n'));
    setlocale(LC_CTYPE, "C.UTF-8");
    return mbstowcs(NULL, pt_test_format("%.*s", (int)(at - start), start), 0);
}

START_TEST(every_distribution_sits_over_its_own_value) {
    const char *chart = draw(example(1));
    ck_assert_uint_eq(column_of(chart, "▶ buy", "█"), column_of(chart, " bp", "+20") + 1);
    ck_assert_uint_eq(column_of(chart, "  sell", "█"), column_of(chart, " bp", "-20") + 1);
    ck_assert_uint_eq(column_of(chart, "  hold", "█"), column_of(chart, " bp", " 0 ") + 1);
    ck_assert_uint_eq(column_of(chart, "  sell", "█"), column_of(chart, "─", "┬"));
    pt_test_contains(chart, "+0.00   -18.0   +18.0\n");
}
END_TEST

START_TEST(the_figures_stay_within_the_levels) {
    pareto_decision decision = example(1);
    decision.outlooks[2].levels = (float[]){0.1f, 0.9f};
    pt_test_contains(draw(decision), "expected     10%     90%\n");
    pt_test_contains(draw(decision), "+0.00   -20.0   +20.0\n");
    decision.outlooks[2].levels = (float[]){0.25f, 0.5f};
    pt_test_contains(draw(decision), "+0.00   -20.0       -\n");
}
END_TEST

START_TEST(any_scale_can_be_drawn) {
    const float scales[] = {0, 1e-30f, 1e-3f, 777, 1e36f};
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        const char *chart = draw(example(scales[i]));
        pt_test_contains(chart, "█");
        ck_assert(!strstr(chart, "nan") && !strstr(chart, "inf"));
    }
}
END_TEST

static char *draw_on_terminal(unsigned short columns) {
    static char text[1 << 14];
    int screen, terminal;
    ck_assert(!openpty(&screen, &terminal, NULL, NULL, &(struct winsize){.ws_col = columns}));
    FILE *out = fdopen(terminal, "w");
    const pareto_decision decision = example(1);
    pt_outlook_chart_print(out, &decision);
    fclose(out);
    FILE *in = fdopen(screen, "r");
    text[fread(text, 1, sizeof text - 1, in)] = 0;
    fclose(in);
    return text;
}

START_TEST(a_terminal_gets_colours_and_its_own_width) {
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
    pt_test_contains(draw_on_terminal(80), "\033[0;32m");
    setenv("NO_COLOR", "1", 1);
    const char *chart = draw_on_terminal(64);
    ck_assert_ptr_null(strchr(chart, '\033'));
    ck_assert_uint_eq(column_of(chart, "▶ buy", "\r"), 63);
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, every_distribution_sits_over_its_own_value);
    tcase_add_test(tests, the_figures_stay_within_the_levels);
    tcase_add_test(tests, any_scale_can_be_drawn);
    tcase_add_test(tests, a_terminal_gets_colours_and_its_own_width);
}
