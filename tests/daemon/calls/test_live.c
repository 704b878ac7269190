#include <math.h>

#include "core/forecast/scorecard.h"
#include "core/model/base.h"
#include "tests/daemon/fixture.h"

enum { HISTORY = 200 };

static const uint32_t horizons[] = {1, 5, 24};

static double of_base(const pt_test_daemon *d, const char *name, uint32_t horizon) {
    return metric(d, pt_test_format("pareto_%s{model=\"base\",horizon=\"%u\"}", name, horizon));
}

static double scored(const pt_test_daemon *d, uint32_t horizon) {
    return of_base(d, "forecasts_scored_total", horizon);
}

/* Small batches on several workers come back out of order. */
START_TEST(the_scores_are_those_of_a_file_of_the_same_bars) {
    enum { LAST = HISTORY + 600 };
    pt_test_daemon d = pt_test_daemon_start("engine: {workers: 4, batch: 3}", NULL);
    stream_bars(pt_test_connect(d.address), "EURUSD", some_bars(), HISTORY, LAST);

    pt_error err;
    pt_model *model = pt_base_model(&err);
    pt_scorecard *card = allocate(sizeof *card);
    const pt_scoring scoring = {model, NULL, some_bars(), LAST + 1, HISTORY, LAST, .threads = 1};
    pt_test_ok(pt_scorecard_measure(card, &scoring, &err) == PT_OK, &err);
    for (size_t k = 0; k < 3; k++) {
        const pt_score *s = &card->scores[k][PT_PRICE_CLOSE];
        ck_assert_double_eq(scored(&d, s->horizon), LAST - HISTORY + 1 - s->horizon);
        ck_assert_double_eq_tol(of_base(&d, "forecast_loss_bp_total", s->horizon), s->contest.loss,
                                1e-6);
        ck_assert_double_eq_tol(of_base(&d, "baseline_loss_bp_total", s->horizon),
                                s->contest.rival_loss, 1e-6);
        for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
            ck_assert_double_eq(
                metric(&d, pt_test_format("pareto_forecasts_below_total{model=\"base\","
                                          "horizon=\"%u\",level=\"%g\"}",
                                          s->horizon, pt_forecast_levels[i])),
                (double)s->below[i]);
    }
    pt_model_free(model);
    expect_clean_stop(&d);
}

START_TEST(a_bar_counts_once_however_many_ask) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    stream_bars(pt_test_connect(d.address), "EURUSD", some_bars(), HISTORY + 100, HISTORY + 150);
    stream_bars(pt_test_connect(d.address), "EURUSD", some_bars(), HISTORY + 100, HISTORY + 150);
    ck_assert_double_eq(scored(&d, 1), 50);
    stream_bars(pt_test_connect(d.address), "EURUSD", some_bars(), HISTORY, HISTORY + 160);
    ck_assert_double_eq(scored(&d, 1), 160);
    ck_assert_double_eq(scored(&d, 24), 137);
    stream_bars(pt_test_connect(d.address), "GBPUSD", some_bars(), HISTORY, HISTORY + 10);
    ck_assert_double_eq(scored(&d, 1), 170);
    ck_assert_double_eq(metric(&d, "pareto_decisions_total{model=\"base\",action=\"hold\"}"),
                        51 + 51 + 161 + 11);
}

START_TEST(retries_and_revisions_count_once_and_leave_the_rule_as_it_would_be) {
    pt_test_daemon plain = pt_test_daemon_start(NULL, NULL);
    stream_bars(pt_test_connect(plain.address), "X", some_bars(), HISTORY, HISTORY + 40);
    const double loss = of_base(&plain, "baseline_loss_bp_total", 5);
    expect_clean_stop(&plain);

    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), 0, HISTORY)));
    ck_assert_double_eq(scored(&d, 1), 0);
    for (size_t t = HISTORY + 1; t <= HISTORY + 40; t++) {
        request *wrong = bars_from_to("X", some_bars(), t - 1, t);
        wrong->decide->bars[1]->high *= 1.01;
        decision_of(pt_test_call(fd, wrong));
        if (t % 2) decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), t - 1, t - 1)));
        decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), t - 1, t)));
        decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), t, t)));
    }
    ck_assert_double_eq(scored(&d, 1), 40);
    ck_assert_double_eq(scored(&d, 5), 36);
    ck_assert_double_eq(of_base(&d, "baseline_loss_bp_total", 5), loss);
}

START_TEST(bars_that_come_together_settle_what_is_pending) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    const Pareto__V1__Decision *made =
        decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), 0, HISTORY)));
    decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), HISTORY - 1, HISTORY + 500)));
    for (size_t k = 0; k < 3; k++) {
        const pt_bar *bar = &some_bars()[HISTORY];
        const double outcome = 1e4 * (bar[horizons[k]].close / bar->close - 1);
        ck_assert_double_eq(scored(&d, horizons[k]), 1);
        ck_assert_double_eq_tol(of_base(&d, "forecast_loss_bp_total", horizons[k]),
                                pt_score_loss(made->forecasts[k]->close, outcome), 1e-9);
    }
}

static pt_bar *copy_of_bars(void) {
    return memcpy(allocate(BAR_COUNT * sizeof(pt_bar)), some_bars(), BAR_COUNT * sizeof(pt_bar));
}

static void hang_up(const pt_test_daemon *d, int fd) {
    close(fd);
    eventually(metric(d, "pareto_stream_bytes") == 0);
}

/* A window that slides: in place of the stream, after forgetting it, or on a new connection. */
START_TEST(a_history_in_each_call_is_scored_as_one_stream_is) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    double loss = 0;
    for (size_t t = HISTORY; t <= HISTORY + 30; t += t == HISTORY + 10 ? 3 : 1) {
        request *r = bars_from_to("X", some_bars(), t - 100, t);
        r->forget = &r->decide->stream;
        r->n_forget = _i == 1;
        const float *close = decision_of(pt_test_call(fd, r))->forecasts[1]->close;
        const pt_bar *bar = &some_bars()[t];
        if (t <= HISTORY + 25) loss += pt_score_loss(close, 1e4 * (bar[5].close / bar->close - 1));
        if (_i < 2) continue;
        hang_up(&d, fd);
        fd = pt_test_connect(d.address);
    }
    for (size_t k = 0; k < 2; k++) ck_assert_double_eq(scored(&d, horizons[k]), 29 - horizons[k]);
    ck_assert_double_eq(scored(&d, 24), 7);
    ck_assert_double_eq_tol(of_base(&d, "forecast_loss_bp_total", 5), loss, 1e-6);
    expect_clean_stop(&d);
}

START_TEST(a_history_that_was_adjusted_for_a_split_settles_nothing) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "X", some_bars(), HISTORY, HISTORY + 10);
    pt_bar *halved = copy_of_bars();
    for (pt_bar *b = halved; b < halved + BAR_COUNT; b++)
        b->open /= 2, b->high /= 2, b->low /= 2, b->close /= 2;
    stream_bars(fd, "X", halved, HISTORY + 11, HISTORY + 12);
    ck_assert_double_eq(scored(&d, 1), 11);
}

START_TEST(calls_that_a_closed_connection_left_hold_up_no_later_one) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), 0, HISTORY)));
    for (size_t t = HISTORY + 1; t <= HISTORY + 200; t++)
        pt_test_send(fd, bars_from_to("X", some_bars(), t - 1, t));
    hang_up(&d, fd);
    eventually(metric(&d, "pareto_queue_requests") == 0);
    fd = pt_test_connect(d.address);
    stream_bars(fd, "X", some_bars(), HISTORY + 201, HISTORY + 202);
    const double before = scored(&d, 1);
    decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), HISTORY + 202, HISTORY + 203)));
    ck_assert_double_eq(scored(&d, 1), before + 1);
    expect_clean_stop(&d);
}

START_TEST(a_price_that_stands_still_is_no_drift) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    pt_bar *bars = copy_of_bars();
    for (pt_bar *b = bars + (_i ? HISTORY + 50 : 1); b < bars + BAR_COUNT; b++)
        b->open = b->high = b->low = b->close = b[-1].close;
    if (!_i) bars->open = bars->high = bars->low = bars->close;
    stream_bars(pt_test_connect(d.address), "X", bars, HISTORY, HISTORY + 300);
    ck_assert_double_eq(scored(&d, 1), 300);
    ck_assert_ptr_null(strstr(pt_test_daemon_log(&d), "drift:"));
    ck_assert_double_eq(metric(&d, "pareto_forecast_drift{model=\"base\"}"), 0);
    if (!_i) pt_test_contains(pt_test_http_get(d.http_address, "/"), "<td>0.00<td>-\n");
}

START_TEST(a_call_that_expires_holds_up_no_later_one) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    request *late = bars_from_to("X", some_bars(), 0, BAR_COUNT - 11);
    late->timeout_us = 1;
    expect_error(pt_test_call(fd, late), CODE(TIMED_OUT), "");
    for (size_t t = BAR_COUNT - 10; t < BAR_COUNT; t++)
        decision_of(pt_test_call(fd, bars_from_to("X", some_bars(), t - 1, t)));
    ck_assert_double_eq(scored(&d, 1), 9);
}

START_TEST(two_models_on_one_stream_each_get_their_score) {
    pt_test_save_forecaster("own", 1);
    pt_test_save_forecaster("base", 2);
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    pt_test_call(fd, decide("own", "s", some_bars(), HISTORY));
    for (size_t t = HISTORY; t <= HISTORY + 10; t++) {
        decision_of(pt_test_call(fd, decide("own", "s", some_bars() + t - 1, 2)));
        decision_of(pt_test_call(fd, decide("base", "s", some_bars() + t, 1)));
    }
    ck_assert_double_eq(scored(&d, 1), 10);
    ck_assert_double_eq(metric(&d, "pareto_forecasts_scored_total{model=\"own\",horizon=\"1\"}"),
                        11);
    close(fd);
    eventually(metric(&d, "pareto_stream_bytes") == 0);
    expect_clean_stop(&d);
}

static size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

START_TEST(no_client_adds_a_series) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    const size_t lines = count_of(pt_test_http_get(d.http_address, "/metrics"), "\n");
    int fd = pt_test_connect(d.address);
    for (int i = 0; i < 20; i++) {
        stream_bars(fd, pt_test_format("S%d", i), some_bars(), 64, 66);
        pt_test_call(fd, decide(pt_test_format("m%d", i), "", some_bars(), 64));
    }
    ck_assert_uint_eq(count_of(pt_test_http_get(d.http_address, "/metrics"), "\n"), lines);
}

static const char *drift_of_last_model(int fd) {
    const Pareto__V1__ModelList *list = pt_test_call(fd, list_models())->model_list;
    return list->models[list->n_models - 1]->drift;
}

START_TEST(drift_is_said_in_three_places_until_another_version_comes) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    const char *version = pt_test_call(fd, list_models())->model_list->models[0]->version;
    stream_bars(fd, "SOUND", some_bars(), HISTORY, HISTORY + 300);
    ck_assert_str_eq(drift_of_last_model(fd), "");
    stream_bars(fd, "RISING\xff", rising_bars(), HISTORY, HISTORY + 300);
    ck_assert_double_eq(metric(&d, "pareto_forecast_drift{model=\"base\"}"), 1);
    pt_test_contains(drift_of_last_model(fd), "RISING? on bars of 1 hour: forecasts ");
    pt_test_contains(pt_test_shell("pareto models --server %s", d.address).out, "DRIFT    RISING?");
    pt_test_daemon_await(&d, "model base: drift: RISING", 1);
    ck_assert_uint_eq(count_of(pt_test_daemon_log(&d), ": drift"), 1);

    stream_bars(fd, (char[]){'A', '\xe2', '\x80', '\xae', 0}, rising_bars(), HISTORY,
                HISTORY + 300);
    pt_test_daemon_await(&d, "drift: A\\u202e on", 1);
    const char *shown = pt_test_shell("pareto models --server %s", d.address).out;
    ck_assert(strstr(shown, "\n  DRIFT    A\\u202e on") && strstr(shown, "\n  DRIFT    RISING?"));
    pt_test_contains(pt_test_http_get(d.http_address, "/"), "Drift:</b> A\\u202e on");

    pt_test_save_forecaster("base", 1);
    eventually(metric(&d, "pareto_forecast_drift{model=\"base\"}") == 0);
    ck_assert_double_eq(scored(&d, 1), 900);
    const char *page = pt_test_http_get(d.http_address, "/");
    ck_assert(!strstr(page, "pill wrong'>too") && !strstr(page, "band held"));

    unlink(pt_test_path(
        "models/base.safetensors")); /* The version that drifted comes back, and starts afresh. */
    eventually(strstr(pt_test_http_get(d.http_address, "/metrics"), version));
    ck_assert_double_eq(metric(&d, "pareto_forecast_drift{model=\"base\"}"), 0);
}

START_TEST(each_drifting_market_has_one_line_whatever_its_symbol) {
    pt_test_daemon d = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(d.address);
    stream_bars(fd, "A; B", rising_bars(), HISTORY, HISTORY + 300);
    stream_bars(fd, "C; D", rising_bars(), HISTORY, HISTORY + 300);
    const char *shown = pt_test_shell("pareto models --server %s", d.address).out;
    ck_assert(strstr(shown, "\n  DRIFT    A; B on") && strstr(shown, "\n  DRIFT    C; D on"));
    ck_assert_uint_eq(count_of(shown, "DRIFT"), 2);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_scores_are_those_of_a_file_of_the_same_bars);
    tcase_add_test(tests, a_bar_counts_once_however_many_ask);
    tcase_add_test(tests, retries_and_revisions_count_once_and_leave_the_rule_as_it_would_be);
    tcase_add_test(tests, bars_that_come_together_settle_what_is_pending);
    tcase_add_loop_test(tests, a_history_in_each_call_is_scored_as_one_stream_is, 0, 3);
    tcase_add_test(tests, a_history_that_was_adjusted_for_a_split_settles_nothing);
    tcase_add_test(tests, calls_that_a_closed_connection_left_hold_up_no_later_one);
    tcase_add_loop_test(tests, a_price_that_stands_still_is_no_drift, 0, 2);
    tcase_add_test(tests, a_call_that_expires_holds_up_no_later_one);
    tcase_add_test(tests, two_models_on_one_stream_each_get_their_score);
    tcase_add_test(tests, no_client_adds_a_series);
    tcase_add_test(tests, drift_is_said_in_three_places_until_another_version_comes);
    tcase_add_test(tests, each_drifting_market_has_one_line_whatever_its_symbol);
}
