#include <math.h>
#include <sys/socket.h>

#include "tests/daemon/fake_device.h"

#define PATIENT "engine: {workers: 1, hang_ms: 600000}\n"

/* Opens the streams "0", "1" and so on, each at its own bar. Returns a short call for each. */
static request **open_streams(int fd, size_t count) {
    request **calls = allocate(count * sizeof(request *));
    for (size_t i = 0; i < count; i++) {
        const char *name = pt_test_format("%zu", i);
        decision_of(pt_test_call(fd, decide_at(name, NEEDED + i)));
        calls[i] = decide("trader", name, some_bars() + NEEDED + i, 2);
    }
    return calls;
}

/* Sends a request and waits until the one worker is stuck in it. */
static request *occupy(const fake_daemon *f) {
    size_t batches = f->controls->batches;
    f->controls->stall_rows = 1;
    request *r = decide_at("", NEEDED);
    pt_test_send(f->fd, r);
    eventually(f->controls->batches > batches);
    return r;
}

START_TEST(a_lone_small_request_stays_on_the_loop_unless_the_device_waits) {
    fake_daemon f = start_fake("", _i);
    decision_of(pt_test_call(f.fd, decide_at("", NEEDED))); /* It may have to wait for the load. */
    f.controls->on_main_thread = 0;
    decision_of(pt_test_call(f.fd, decide_at("", NEEDED)));
    ck_assert_uint_eq(f.controls->on_main_thread, _i);
}

START_TEST(requests_that_wait_together_run_as_one_batch) {
    fake_daemon f = start_fake(PATIENT, false);
    occupy(&f);
    for (size_t i = 0; i < 30; i++)
        pt_test_send(pt_test_connect(f.daemon.address), decide_at("", NEEDED));
    eventually(metric(&f.daemon, "pareto_queue_requests") == 31);
    f.controls->stall_rows = 0;
    eventually(f.controls->rows == 31 && f.controls->batches == 2);
    ck_assert_uint_eq(f.controls->largest_batch, 30);
}

START_TEST(an_answer_is_the_same_in_any_batch) {
    enum { MOST = 64 };
    pt_test_daemon daemon = start_trader(NULL, _i ? "--backend opencl" : NULL);
    int fd = pt_test_connect(daemon.address);
    request **calls = open_streams(fd, MOST);
    const response *alone[MOST];
    for (size_t i = 0; i < MOST; i++) decision_of(alone[i] = pt_test_call(fd, calls[i]));
    ck_assert(!same_answer(alone[0], alone[1]));
    static const size_t sizes[] = {2, 7, MOST};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        response **together = call_together(fd, calls, sizes[s]);
        for (size_t i = 0; i < sizes[s]; i++) ck_assert(same_answer(together[i], alone[i]));
    }
    ck_assert_double_lt(metric(&daemon, "pareto_batch_rows_count"), 2 * MOST + 10);
}

START_TEST(a_bad_request_does_not_touch_its_neighbours) {
    int fd = connect_trader(NULL, NULL);
    request **calls = open_streams(fd, 3);
    calls[1]->decide->bars[1]->close = NAN;
    response **together = call_together(fd, calls, 3);
    expect_error(together[1], CODE(INVALID), "close");
    for (size_t i = 0; i < 3; i += 2) {
        decision_of(together[i]);
        ck_assert(same_answer(together[i], pt_test_call(fd, calls[i])));
    }
}

START_TEST(expired_requests_are_answered_at_once_and_never_computed) {
    enum { COUNT = 100 };
    fake_daemon f = start_fake(PATIENT, false);
    const request *first = occupy(&f);
    request *late[COUNT];
    for (size_t i = 0; i < COUNT; i++) (late[i] = decide_at("", NEEDED))->timeout_us = 50000;
    response **answers = call_together(f.fd, late, COUNT);
    for (size_t i = 0; i < COUNT; i++) expect_error(answers[i], CODE(TIMED_OUT), "timeout_us");
    f.controls->stall_rows = 0;
    ck_assert_uint_eq(pt_test_receive(f.fd)->id, first->id);
    decision_of(pt_test_call(f.fd, decide_at("", NEEDED)));
    ck_assert_uint_eq(f.controls->rows, 2);
    expect_clean_stop(&f.daemon);
}

START_TEST(a_request_that_expires_on_the_device_is_answered_once) {
    fake_daemon f = start_fake(PATIENT, false);
    f.controls->stall_rows = 1;
    request *r = decide_at("", NEEDED);
    r->timeout_us = 50000;
    expect_error(pt_test_call(f.fd, r), CODE(TIMED_OUT), "timeout_us");
    f.controls->stall_rows = 0;
    decision_of(pt_test_call(f.fd, decide_at("", NEEDED)));
    eventually(metric(&f.daemon, "pareto_queue_requests") == 0);
    ck_assert_double_eq(metric(&f.daemon, "pareto_requests_total{call=\"decide\"}"), 2);
}

START_TEST(a_full_queue_holds_back_only_those_who_fill_it) {
    enum { COUNT = 40, ALWAYS = 16 };
    fake_daemon f = start_fake(PATIENT "limits: {queue: 4}", false);
    request **calls = open_streams(f.fd, COUNT);
    f.controls->stall_rows = 1;
    for (size_t i = 0; i < COUNT; i++) pt_test_send(f.fd, calls[i]);
    int other = pt_test_connect(f.daemon.address);
    pt_test_send(other, decide_at("", NEEDED));
    eventually(metric(&f.daemon, "pareto_queue_requests") == ALWAYS + 1);
    f.controls->stall_rows = 0;
    decision_of(pt_test_receive(other));
    for (size_t i = 0; i < COUNT; i++) decision_of(pt_test_receive(f.fd));
}

START_TEST(short_requests_pass_long_ones) {
    enum { ROWS = 40000, LONG_ONES = 3 };
    save_dense("m", 2, 1);
    fake_daemon f = start_fake(PATIENT, false);
    f.controls->stall_rows = ROWS;
    request *r = infer("m", allocate(4 * ROWS * sizeof(float)), 4 * ROWS);
    for (int i = 0; i < LONG_ONES; i++) pt_test_send(f.fd, r);
    eventually(metric(&f.daemon, "pareto_queue_requests") == LONG_ONES);
    decision_of(pt_test_call(pt_test_connect(f.daemon.address), decide_at("", NEEDED)));
    decision_of(pt_test_call(f.fd, decide_at("", NEEDED)));
    f.controls->stall_rows = 0;
    for (int i = 0; i < LONG_ONES; i++) outputs_of(pt_test_receive(f.fd));
}

START_TEST(the_work_of_a_vanished_client_is_dropped) {
    fake_daemon f = start_fake(PATIENT, false);
    occupy(&f);
    for (size_t i = 0; i < 5; i++) pt_test_send(f.fd, decide_at("s", NEEDED));
    eventually(metric(&f.daemon, "pareto_queue_requests") == 6);
    setsockopt(f.fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(f.fd);
    eventually(metric(&f.daemon, "pareto_queue_requests") == 1);
    f.controls->stall_rows = 0;
    decision_of(pt_test_call(pt_test_connect(f.daemon.address), decide_at("", NEEDED)));
    ck_assert_uint_eq(f.controls->rows, 2);
    expect_clean_stop(&f.daemon);
}

typedef enum { FAILS, FAILS_INLINE, HANGS, FAULTS } fault;

/* Gets two answers, the last of which it returns, and then has the third batch go wrong. */
static const response *break_device(fake_daemon *f, const char *backend, fault how) {
    *f = start_fake(
        pt_test_format("engine: {backend: %s, hang_ms: %d}", backend, how == HANGS ? 1000 : 600000),
        how == FAILS_INLINE);
    decision_of(pt_test_call(f->fd, decide_at("s", NEEDED)));
    const response *last = pt_test_call(f->fd, decide("trader", "s", some_bars() + NEEDED, 2));
    f->controls->stall_rows = how == HANGS;
    f->controls->fail_from = 3;
    expect_error(pt_test_call(f->fd, decide_at("", NEEDED)), CODE(UNAVAILABLE),
                 how == HANGS ? "engine.hang_ms" : "it fell off the bus");
    ck_assert_double_eq(metric(&f->daemon, "pareto_device_faults_total"), 1);
    return last;
}

START_TEST(under_auto_the_cpu_takes_over) {
    fake_daemon f;
    const response *before = break_device(&f, "auto", (fault)_i);
    pt_test_daemon_await(&f.daemon, "; the CPU takes over", 1);
    ck_assert(
        same_answer(before, pt_test_call(f.fd, decide("trader", "s", some_bars() + NEEDED, 2))));
    ck_assert_int_eq(http_status(&f.daemon, "/readyz"), 200);
    pt_test_contains(pt_test_http_get(f.daemon.http_address, "/metrics"), "backend=\"cpu\"");
    ck_assert_str_eq(pt_test_call(f.fd, list_models())->model_list->models[0]->backend, "cpu");

    pt_test_save_trader("trader", (pt_test_trader){.seed = 2});
    pt_test_daemon_await(&f.daemon, "serving version", 2);
    response **answers = call_together(f.fd, open_streams(f.fd, 20), 20);
    for (size_t i = 0; i < 20; i++) decision_of(answers[i]);
    ck_assert_double_eq(metric(&f.daemon, "pareto_device_faults_total"), 1);
    expect_clean_stop(&f.daemon);
}

START_TEST(otherwise_the_daemon_is_not_ready) {
    fake_daemon f;
    break_device(&f, "opencl", (fault)_i);
    ck_assert_int_eq(http_status(&f.daemon, "/readyz"), 503);
    f.controls->stall_rows = 0; /* The late batch now returns an error. */
    eventually(metric(&f.daemon, "pareto_queue_requests") == 0);
    ck_assert_int_eq(http_status(&f.daemon, "/healthz"), 503);
    expect_error(pt_test_call(f.fd, decide_at("", NEEDED)), CODE(UNAVAILABLE), "device has failed");
    expect_clean_stop(&f.daemon);
}

START_TEST(a_device_that_was_only_late_is_ready_again) {
    fake_daemon f;
    break_device(&f, "opencl", HANGS);
    pt_test_save_trader("trader", (pt_test_trader){.seed = 2});
    pt_test_daemon_await(&f.daemon, "the old version keeps serving", 1);
    f.controls->fail_from = 0;
    f.controls->stall_rows = 0;
    pt_test_daemon_await(&f.daemon, "serving version", 2);
    ck_assert_int_eq(http_status(&f.daemon, "/readyz"), 200);
    decision_of(pt_test_call(f.fd, decide_at("", NEEDED)));
    expect_clean_stop(&f.daemon);
}

START_TEST(what_waited_behind_the_fault_moves_to_the_cpu) {
    fake_daemon f = start_fake(PATIENT, false);
    occupy(&f);
    int other = pt_test_connect(f.daemon.address);
    pt_test_send(other, decide_at("", NEEDED));
    eventually(metric(&f.daemon, "pareto_queue_requests") == 2);
    f.controls->fail_from = 1;
    f.controls->stall_rows = 0;
    expect_error(pt_test_receive(f.fd), CODE(UNAVAILABLE), "it fell off the bus");
    decision_of(pt_test_receive(other));
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, a_lone_small_request_stays_on_the_loop_unless_the_device_waits, 0,
                        2);
    tcase_add_test(tests, requests_that_wait_together_run_as_one_batch);
    tcase_add_loop_test(tests, an_answer_is_the_same_in_any_batch, 0, 2);
    tcase_add_test(tests, a_bad_request_does_not_touch_its_neighbours);
    tcase_add_test(tests, expired_requests_are_answered_at_once_and_never_computed);
    tcase_add_test(tests, a_request_that_expires_on_the_device_is_answered_once);
    tcase_add_test(tests, a_full_queue_holds_back_only_those_who_fill_it);
    tcase_add_test(tests, short_requests_pass_long_ones);
    tcase_add_test(tests, the_work_of_a_vanished_client_is_dropped);
    tcase_add_loop_test(tests, under_auto_the_cpu_takes_over, 0, FAULTS);
    tcase_add_loop_test(tests, otherwise_the_daemon_is_not_ready, 0, FAULTS);
    tcase_add_test(tests, a_device_that_was_only_late_is_ready_again);
    tcase_add_test(tests, what_waited_behind_the_fault_moves_to_the_cpu);
}
