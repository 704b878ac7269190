#include <math.h>

#include "base/stamp.h"
#include "core/forecast/policy.h"
#include "core/market/bar_file.h"
#include "tests/daemon/fixture.h"

static double next_number(char **line) { return strtod(strsep(line, ","), NULL); }

/* Checks one line of MODEL.decisions.csv, which starts with the account. */
static void check_line(int fd, request *r, char *line) {
    Pareto__V1__Account *a = r->decide->account;
    double *const fields[] = {&a->balance,   &a->equity,     &a->free_margin, &a->order_lots,
                              &a->long_lots, &a->short_lots, &a->long_profit, &a->short_profit};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) *fields[i] = next_number(&line);
    const Pareto__V1__Decision *d = decision_of(pt_test_call(fd, r));
    ck_assert_str_eq(pt_action_names[d->action - 1], strsep(&line, ","));

    const Pareto__V1__Outlook *buy = d->outlooks[PT_BUY];
    const float got[] = {buy->expected,
                         d->outlooks[PT_SELL]->expected,
                         d->outlooks[PT_CLOSE]->expected,
                         d->outlooks[PT_HOLD]->expected,
                         buy->levels[0],
                         buy->quantiles[0],
                         buy->quantiles[buy->n_quantiles - 1]};
    enum { VALUES = sizeof got / sizeof *got };
    double expected[VALUES], largest = 1;
    for (size_t i = 0; i < VALUES; i++)
        largest = fmax(largest, fabs(expected[i] = next_number(&line)));
    for (size_t i = 0; i < VALUES; i++)
        ck_assert_double_eq_tol(got[i], expected[i], 1e-4 * largest);
}

static void check_decisions(int fd, const char *model, const pt_bar_file *file) {
    enum { HISTORY = 300 };
    char *text =
        pt_test_read(pt_test_data(pt_test_format("vectors/%s.decisions.csv", model)), NULL);
    strsep(&text, "\n");
    size_t previous = 0, lines = 0;
    for (char *line; (line = strsep(&text, "\n")) && *line; lines++) {
        int64_t time;
        ck_assert(pt_time_parse(strsep(&line, ","), &time));
        size_t t = pt_bars_find(file->bars, file->count, time), oldest = t + 1 - HISTORY;
        size_t from = previous ? previous : oldest;
        check_line(fd, decide(model, "", file->bars + oldest, HISTORY), pt_test_format("%s", line));
        check_line(fd, decide(model, model, file->bars + from, t + 1 - from), line);
        previous = t;
    }
    ck_assert_uint_gt(lines, 250);
}

START_TEST(gives_the_reference_decisions_with_and_without_a_stream) {
    const char *bars = pt_test_data("bars/pandas_copyrates_EURUSD_H1_2017_2025.csv");
    pt_bar_file file;
    pt_error err;
    pt_test_ok(pt_bar_file_read(&file, bars, NULL, &err) == PT_OK, &err);
    const char *flags =
        pt_test_format("--models %s --backend %s", pt_test_data("models"), _i ? "opencl" : "cpu");
    int fd = pt_test_connect(pt_test_daemon_start(NULL, flags).address);
    check_decisions(fd, "eurusd_h1", &file);
    check_decisions(fd, "planted_lag", &file);
    pt_bar_file_free(&file);
}

START_TEST(chooses_the_best_action_that_the_account_allows) {
    pt_test_save_trader("keen", (pt_test_trader){.expected = (float[]){4, 3, 2, 1}});
    int fd = connect_trader(NULL, NULL);
    request *r = decide("keen", "", some_bars(), NEEDED);
    r->decide->symbol = "eurusd.m";
    const Pareto__V1__Decision *d = decision_of(pt_test_call(fd, r));
    ck_assert_int_eq(d->action, PARETO__V1__ACTION__ACTION_BUY);
    for (int a = 0; a < PT_ACTIONS; a++) {
        ck_assert_int_eq(d->outlooks[a]->action, a + 1);
        ck_assert_int_eq(d->outlooks[a]->allowed, a != PT_CLOSE);
        ck_assert_float_eq(d->outlooks[a]->expected, 4 - a);
    }
    r->decide->account->long_lots = 1;
    ck_assert_int_eq(decision_of(pt_test_call(fd, r))->action, PARETO__V1__ACTION__ACTION_CLOSE);

    r->decide->account->long_lots = 0;
    for (Pareto__V1__Bar **b = r->decide->bars; b < r->decide->bars + NEEDED; b++)
        (*b)->open *= 2000, (*b)->high *= 2000, (*b)->low *= 2000, (*b)->close *= 2000;
    d = decision_of(pt_test_call(fd, r));
    ck_assert(d->out_of_range && d->action == PARETO__V1__ACTION__ACTION_HOLD);
}

START_TEST(more_history_changes_next_to_nothing_and_less_is_refused) {
    int fd = connect_trader(NULL, NULL);
    const Pareto__V1__Decision *exact = decision_of(pt_test_call(fd, decide_at("", NEEDED + 999)));
    const Pareto__V1__Decision *longer =
        decision_of(pt_test_call(fd, decide("trader", "", some_bars(), NEEDED + 1000)));
    for (int a = 0; a < PT_ACTIONS; a++)
        ck_assert_float_eq_tol(exact->outlooks[a]->expected, longer->outlooks[a]->expected, 1e-5);
    const response *r = pt_test_call(fd, decide("trader", "", some_bars(), NEEDED - 1));
    expect_error(r, CODE(MORE_BARS_NEEDED), pt_test_format("%d", NEEDED));
    ck_assert_uint_eq(r->error->bars_needed, NEEDED);
}

/* Sends a good request with one thing changed. */
#define REFUSED(change, code, part)                                                                \
    do {                                                                                           \
        request *r = decide_at("", NEEDED);                                                        \
        r->decide->change;                                                                         \
        expect_error(pt_test_call(fd, r), CODE(code), part);                                       \
    } while (0)

START_TEST(a_refusal_names_the_field) {
    save_dense("plain", 2, 1);
    int fd = connect_trader(NULL, NULL);
    REFUSED(account = NULL, INVALID, "account");
    REFUSED(account->balance = 0, INVALID, "balance");
    REFUSED(symbol = "", INVALID, "symbol");
    REFUSED(symbol = "XAUUSD", INVALID, "symbol");
    REFUSED(bars[7]->close = NAN, INVALID, "bars[7]");
    REFUSED(bars[9]->time = 0, INVALID, "bars[9]");
    REFUSED(bars[NEEDED - 1]->time -= 1801, INVALID, "does not fit a series");
    REFUSED(n_bars = 0, MORE_BARS_NEEDED, "bars");
    REFUSED(stream = memset(allocate(257), 's', 256), INVALID, "stream: longer than 255");
    REFUSED(model = "plain", INVALID, "not a trading model");
    REFUSED(model = "../trader", UNKNOWN_MODEL, "no model named \"../trader\"");
    REFUSED(model = "caf\xe9", UNKNOWN_MODEL, "\"caf?\""); /* A reply must be UTF-8. */
}

START_TEST(an_output_that_is_not_finite_is_no_decision) {
    request *r = decide_at("", NEEDED);
    for (Pareto__V1__Bar **b = r->decide->bars; b < r->decide->bars + NEEDED; b++)
        (*b)->open = (*b)->close = 1e300, (*b)->high = 1e308, (*b)->low = 1e200;
    expect_error(pt_test_call(connect_trader(NULL, NULL), r), CODE(INVALID), "finite");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, an_output_that_is_not_finite_is_no_decision);
    tcase_add_loop_test(pt_test_with_data(),
                        gives_the_reference_decisions_with_and_without_a_stream, 0, 2);
    tcase_add_test(tests, chooses_the_best_action_that_the_account_allows);
    tcase_add_test(tests, more_history_changes_next_to_nothing_and_less_is_refused);
    tcase_add_test(tests, a_refusal_names_the_field);
}
