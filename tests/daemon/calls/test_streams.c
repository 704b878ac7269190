#include "base/random.h"
#include "tests/daemon/fixture.h"

static response *send_bars(int fd, const char *stream, size_t from, size_t count) {
    return pt_test_call(fd, decide("trader", stream, some_bars() + from, count));
}

static void expect_more_bars(const response *r, const char *part) {
    expect_error(r, CODE(MORE_BARS_NEEDED), part);
    ck_assert_uint_eq(r->error->bars_needed, NEEDED);
}

static void save_market(const char *name, size_t history, int timeframe) {
    save_model(name,
               pt_test_format("{\"input\":{\"size\":%zu},\"market\":{\"history\":%zu,"
                              "\"timeframe\":%d},\"layers\":[{\"type\":\"batch_norm\"},"
                              "{\"type\":\"dense\",\"size\":8},"
                              "{\"type\":\"fqf\",\"actions\":4,\"quantiles\":4}]}",
                              pt_test_input_size(history), history, timeframe),
               1);
}

/* The whole histories of the long model are large frames too, which keep their place in line. */
START_TEST(pipelined_bars_answer_as_the_whole_history_does) {
    enum { STEPS = 30 };
    const size_t history = _i ? 1024 : 3, first = history + PT_TEST_WARM_UP;
    save_market("m", history, 3600);
    pt_test_daemon daemon = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    request *requests[STEPS] = {decide("m", "s", some_bars(), first)};
    for (size_t i = 1; i < STEPS; i++)
        requests[i] = decide("m", "s", some_bars() + first + i - 2, 2);
    response **streamed = call_together(fd, requests, STEPS);
    for (size_t i = 0; i < STEPS; i++) {
        ck_assert_int_eq(decision_of(streamed[i])->bar_time, some_bars()[first + i - 1].time);
        ck_assert(
            same_answer(streamed[i], pt_test_call(fd, decide("m", "", some_bars(), first + i))));
    }
    expect_clean_stop(&daemon);
}

/* More than the daemon reads in a turn, or prepares at once. Some hang up while they wait. */
START_TEST(many_large_histories_at_once_are_all_answered) {
    enum { CLIENTS = 48, HISTORY = 1024, FIRST = HISTORY + PT_TEST_WARM_UP };
    save_market("m", HISTORY, 3600);
    pt_test_daemon daemon = pt_test_daemon_start(NULL, NULL);
    int fds[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) fds[i] = pt_test_connect(daemon.address);
    for (size_t i = 0; i < CLIENTS; i++)
        pt_test_send(fds[i], decide("m", "s", some_bars(), FIRST + i % 8));
    for (size_t i = CLIENTS; i-- > 0;)
        if (i % 3 == 0) close(fds[i]);
    for (size_t i = 0; i < CLIENTS; i++)
        if (i % 3)
            ck_assert_int_eq(decision_of(pt_test_receive(fds[i]))->bar_time,
                             some_bars()[FIRST + i % 8 - 1].time);
    expect_clean_stop(&daemon);
}

START_TEST(a_retry_is_harmless_and_a_revised_bar_counts) {
    int fd = connect_trader(NULL, NULL);
    send_bars(fd, "s", 0, NEEDED);
    const response *first = send_bars(fd, "s", NEEDED - 1, 2);
    ck_assert(same_answer(first, send_bars(fd, "s", NEEDED - 1, 2)));

    request *revised = decide("trader", "s", some_bars() + NEEDED - 1, 2);
    request *whole = decide("trader", "", some_bars(), NEEDED + 1);
    revised->decide->bars[0]->volume = whole->decide->bars[NEEDED - 1]->volume = 1;
    const response *second = pt_test_call(fd, revised);
    ck_assert(!same_answer(first, second));
    ck_assert(same_answer(second, pt_test_call(fd, whole)));
}

START_TEST(a_refused_call_leaves_the_stream_as_it_was) {
    save_market("longer", PT_TEST_HISTORY + 1, 3600);
    save_market("daily", PT_TEST_HISTORY, 86400);
    pt_test_daemon daemon = start_trader(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    const pt_bar *last = some_bars() + NEEDED - 1;
    expect_more_bars(send_bars(fd, "s", 0, NEEDED - 1), "no such stream");
    send_bars(fd, "s", 0, NEEDED);

    expect_more_bars(send_bars(pt_test_connect(daemon.address), "s", NEEDED - 1, 2), "no such");
    expect_more_bars(send_bars(fd, "s", NEEDED, 1), "two newest");
    expect_more_bars(send_bars(fd, "s", NEEDED - 3, 4), "two newest");
    expect_more_bars(send_bars(fd, "s", 0, 0), "two newest");
    expect_more_bars(send_bars(fd, "s", NEEDED - 2, 1), "too little history");
    expect_more_bars(pt_test_call(fd, decide("daily", "s", last, 2)), "another timeframe");
    expect_error(pt_test_call(fd, decide("longer", "s", last, 9)), CODE(MORE_BARS_NEEDED),
                 "little");
    expect_error(pt_test_call(fd, decide("daily", "s", last, NEEDED)), CODE(INVALID), "1 day");
    request *r = decide("trader", "s", last, 3);
    r->decide->symbol = "EURUSD.m";
    expect_more_bars(pt_test_call(fd, r), "another symbol");
    r = decide("trader", "s", last, 3);
    r->decide->bars[2]->time = r->decide->bars[1]->time + 1799;
    expect_error(pt_test_call(fd, r), CODE(INVALID), "does not fit");

    ck_assert(same_answer(send_bars(fd, "s", NEEDED - 1, 2), send_bars(fd, "", 0, NEEDED + 1)));
}

START_TEST(a_stream_survives_a_reload) {
    pt_test_daemon daemon = start_trader(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    const char *old = decision_of(send_bars(fd, "s", 0, NEEDED))->model_version;
    pt_test_save_trader("trader", (pt_test_trader){.seed = 2});
    pt_test_daemon_await(&daemon, "serving version", 2);
    const response *next = send_bars(fd, "s", NEEDED - 1, 2);
    ck_assert_str_ne(decision_of(next)->model_version, old);
    ck_assert(same_answer(next, send_bars(fd, "", 0, NEEDED + 1)));
}

START_TEST(a_reload_to_other_features_asks_for_the_history_again) {
    pt_test_daemon daemon = start_trader(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    ck_assert_uint_eq(decision_of(send_bars(fd, "s", 0, NEEDED))->n_forecasts, 0);
    pt_test_save_forecaster("trader", 1);
    pt_test_daemon_await(&daemon, "serving version", 2);
    expect_error(send_bars(fd, "s", NEEDED - 1, 2), CODE(MORE_BARS_NEEDED), "other features");
    ck_assert_uint_eq(decision_of(send_bars(fd, "s", 0, NEEDED))->n_forecasts, 3);
    ck_assert(same_answer(send_bars(fd, "s", NEEDED - 1, 2), send_bars(fd, "", 0, NEEDED + 1)));
}

START_TEST(a_long_call_continues_a_stream_and_one_that_does_not_join_is_no_history) {
    pt_test_save_forecaster("m", 1);
    pt_test_daemon daemon = pt_test_daemon_start(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    pt_test_call(fd, decide("m", "s", some_bars(), 100));
    const response *joined = pt_test_call(fd, decide("m", "s", some_bars() + 98, 202));
    ck_assert_uint_eq(decision_of(joined)->bars_used, 300);
    ck_assert(same_answer(joined, pt_test_call(fd, decide("m", "", some_bars(), 300))));
    request *apart = decide("m", "s", some_bars() + 310, 100);
    apart->decide->continues = true;
    const response *refused = pt_test_call(fd, apart);
    expect_error(refused, CODE(MORE_BARS_NEEDED), "two newest");
    ck_assert_uint_eq(refused->error->bars_needed, 64);
    apart->decide->continues = false;
    ck_assert_uint_eq(decision_of(pt_test_call(fd, apart))->bars_used, 100);
    ck_assert_double_le(metric(&daemon, "pareto_stream_bytes"), 64000);
}

START_TEST(a_stream_refuses_another_timeframe_and_a_bar_from_another_age) {
    int fd = connect_trader(NULL, NULL);
    send_bars(fd, "s", 0, NEEDED);
    const int64_t gap = _i == 0 ? 4 * 3600 : _i == 1 ? 1800 : INT64_C(150) * 365 * 86400;
    request *r = decide("trader", "s", some_bars() + NEEDED - 1, _i == 2 ? 2 : 18);
    for (size_t i = 1; i < r->decide->n_bars; i++)
        r->decide->bars[i]->time = r->decide->bars[i - 1]->time + gap;
    expect_error(pt_test_call(fd, r), CODE(INVALID), "timeframe");
    ck_assert(same_answer(send_bars(fd, "s", NEEDED - 1, 2), send_bars(fd, "", 0, NEEDED + 1)));
}

START_TEST(streams_are_limited_in_number_and_in_memory) {
    pt_test_daemon daemon = start_trader("limits: {streams: 2, stream_memory: 9000}", NULL);
    int fd = pt_test_connect(daemon.address), other = pt_test_connect(daemon.address);
    decision_of(send_bars(fd, "a", 0, NEEDED));
    decision_of(send_bars(fd, "b", 0, NEEDED));
    expect_error(send_bars(fd, "c", 0, NEEDED), CODE(TOO_LARGE), "limits.streams");
    decision_of(send_bars(other, "a", 0, NEEDED));
    expect_error(send_bars(other, "b", 0, NEEDED), CODE(OVERLOADED), "limits.stream_memory");
    decision_of(send_bars(fd, "a", 5, NEEDED));
    close(fd);
    close(other);
    eventually(metric(&daemon, "pareto_stream_bytes") == 0);
    expect_clean_stop(&daemon);
}

START_TEST(a_forgotten_stream_gives_back_its_place_and_its_memory) {
    pt_test_daemon daemon = start_trader("limits: {streams: 1}", NULL);
    int fd = pt_test_connect(daemon.address);
    Pareto__V1__Request forget = PARETO__V1__REQUEST__INIT;
    forget.id = 1;
    forget.call_case = PARETO__V1__REQUEST__CALL_LIST_MODELS;
    forget.list_models = &(Pareto__V1__ListModels)PARETO__V1__LIST_MODELS__INIT;
    forget.forget = (char *[]){"absent", "a", "a", "b"};
    forget.n_forget = 4;
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "b" : "a";
        decision_of(send_bars(fd, name, 0, NEEDED));
        pt_test_call(fd, &forget);
        expect_error(send_bars(fd, name, NEEDED - 1, 2), CODE(MORE_BARS_NEEDED), "no such stream");
    }
    eventually(metric(&daemon, "pareto_stream_bytes") == 0);
    close(fd);
    expect_clean_stop(&daemon);
}

/* Mostly in turn, which the daemon comes to expect; now and then out of turn, or ended. */
START_TEST(streams_in_any_order_keep_their_own_bars) {
    enum { STREAMS = 4 };
    int fd = connect_trader(NULL, NULL);
    size_t firsts[STREAMS] = {0}, counts[STREAMS] = {0};
    uint64_t random = (uint64_t)_i;
    for (size_t call = 0, s = 0; call < 120; call++) {
        s = (s + (pt_random_below(&random, 5) ? 1 : pt_random_below(&random, STREAMS))) % STREAMS;
        const char *name = pt_test_format("%zu", s);
        const bool anew = !counts[s] || pt_random_below(&random, 10) == 0;
        if (anew) firsts[s] = s + 7 * (firsts[s] == s), counts[s] = NEEDED - 1;
        const size_t count = ++counts[s], sent = anew ? count : 2;
        request *r = decide("trader", name, some_bars() + firsts[s] + count - sent, sent);
        r->forget = &r->decide->stream;
        r->n_forget = anew && _i % 2;
        ck_assert(same_answer(pt_test_call(fd, r), send_bars(fd, "", firsts[s], count)));
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, streams_in_any_order_keep_their_own_bars, 0, 4);
    tcase_add_test(tests, a_forgotten_stream_gives_back_its_place_and_its_memory);
    tcase_add_loop_test(tests, pipelined_bars_answer_as_the_whole_history_does, 0, 2);
    tcase_add_test(tests, many_large_histories_at_once_are_all_answered);
    tcase_add_test(tests, a_retry_is_harmless_and_a_revised_bar_counts);
    tcase_add_test(tests, a_refused_call_leaves_the_stream_as_it_was);
    tcase_add_test(tests, a_stream_survives_a_reload);
    tcase_add_test(tests, a_reload_to_other_features_asks_for_the_history_again);
    tcase_add_test(tests, a_long_call_continues_a_stream_and_one_that_does_not_join_is_no_history);
    tcase_add_loop_test(tests, a_stream_refuses_another_timeframe_and_a_bar_from_another_age, 0, 3);
    tcase_add_test(tests, streams_are_limited_in_number_and_in_memory);
}
