#include <sys/resource.h>
#include <sys/socket.h>

#include "base/random.h"
#include "tests/daemon/fixture.h"

static void expect_service(const pt_test_daemon *daemon) {
    int fd = pt_test_connect(daemon->address);
    decision_of(pt_test_call(fd, decide_at("", NEEDED)));
    close(fd);
}

static void expect_last_words(int fd, uint64_t id, Pareto__V1__Error__Code code, const char *part) {
    const response *r = pt_test_receive(fd);
    expect_error(r, code, part);
    ck_assert_uint_eq(r->id, id);
    ck_assert_ptr_null(pt_test_receive(fd));
}

START_TEST(frames_may_be_cut_anywhere_and_the_client_may_finish_first) {
    enum { COUNT = 12 };
    pt_test_daemon daemon = start_trader(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    request *requests[COUNT];
    for (size_t i = 0; i < COUNT; i++) /* From a few bytes to large frames. */
        requests[i] = i % 3 ? decide("trader", "", some_bars(), NEEDED + 150 * i) : hello("");
    response **whole = call_together(fd, requests, COUNT);
    size_t size;
    const uint8_t *bytes = pack_all(requests, COUNT, &size);
    uint64_t seed = 1;
    for (size_t at = 0, part; at < size; at += part, usleep(100)) {
        part = 1 + pt_random_below(&seed, at < 40 ? 2 : 9000);
        send_bytes(fd, bytes + at, part < size - at ? part : size - at);
    }
    shutdown(fd, SHUT_WR);
    for (size_t i = 0; i < COUNT; i++) {
        const response *r = pt_test_receive(fd);
        ck_assert(r && same_answer(r, whole[r->id - 1]));
    }
    ck_assert_str_eq(whole[0]->welcome->version, PT_VERSION);
    ck_assert_ptr_null(pt_test_receive(fd));
    expect_clean_stop(&daemon);
}

START_TEST(nonsense_ends_only_its_own_connection) {
    pt_test_daemon daemon = start_trader(NULL, NULL);
    int fd = pt_test_connect(daemon.address);
    send_bytes(fd, "\0\0\0\0", 4);
    expect_error(pt_test_receive(fd), CODE(INVALID), "call: the request holds none");
    send_bytes(fd, "\0\0\0\3\x08\x07\xff", 7);
    expect_last_words(fd, 7, CODE(INVALID), "does not hold a valid pareto.v1.Request");
    fd = pt_test_connect(daemon.address);
    send_bytes(fd, "GET / HTTP/1.1\r\n", 16);
    expect_last_words(fd, 0, CODE(TOO_LARGE), "limits.frame");
    expect_service(&daemon);
    expect_clean_stop(&daemon);
}

START_TEST(a_client_that_sends_too_much_still_gets_to_read_why) {
    enum { FLOATS = 1 << 20 };
    pt_test_daemon daemon = start_trader("limits: {frame: 1 MiB, unpacked: 100 KiB}", NULL);
    int fd = pt_test_connect(daemon.address);
    expect_error(pt_test_call(fd, decide("trader", "", some_bars(), 2000)), CODE(TOO_LARGE),
                 "unpacks to more than the limit of 102400 bytes");
    decision_of(pt_test_call(fd, decide_at("", NEEDED)));
    const request *r = infer("trader", allocate(FLOATS * sizeof(float)), FLOATS);
    pt_test_send(fd, r);
    expect_last_words(fd, r->id, CODE(TOO_LARGE), "over the limit of 1048576");
}

START_TEST(large_frames_share_a_budget_that_small_ones_do_not_need) {
    pt_test_daemon daemon = start_trader("limits: {large_memory: 1500 KiB}", NULL);
    int first = pt_test_connect(daemon.address), second = pt_test_connect(daemon.address);
    send_bytes(first, "\0\x10\0\0", 4);
    eventually(metric(&daemon, "pareto_large_request_bytes") > 0);
    send_bytes(second, "\0\x10\0\0", 4);
    expect_last_words(second, 0, CODE(OVERLOADED), "limits.large_memory");
    expect_service(&daemon);
    close(first);
    eventually(metric(&daemon, "pareto_large_request_bytes") == 0);
    expect_clean_stop(&daemon);
}

START_TEST(a_client_that_never_reads_is_paused) {
    enum { OUTPUTS = 4000, COUNT = 4000 }; /* Replies of 64 MB in all. */
    save_dense("m", OUTPUTS, 1);
    pt_test_daemon daemon = start_trader(
        _i ? "limits: {unsent: 64 KiB}" : "limits: {unsent: 1 GiB, all_unsent: 64 KiB}", NULL);
    int fd = pt_test_connect(daemon.address);
    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){1 << 18}, sizeof(int));
    request *requests[COUNT];
    for (size_t i = 0; i < COUNT; i++) requests[i] = infer("m", allocate(16), 4);
    size_t size;
    const uint8_t *bytes = pack_all(requests, COUNT, &size);
    send_bytes(fd, bytes, size);
    double answered = 0;
    for (double before = -1; answered == 0 || answered > before; usleep(50000)) {
        before = answered;
        answered = metric(&daemon, "pareto_requests_total{call=\"infer\"}");
    }
    ck_assert_double_lt(answered, COUNT / 4.0); /* The kernel's buffers hold most of these. */
    expect_service(&daemon);
    for (size_t i = 0; i < COUNT; i++) outputs_of(pt_test_receive(fd));
}

START_TEST(connections_past_the_limit_are_told_so) {
    pt_test_daemon daemon = start_trader("limits: {connections: 1}", NULL);
    int fd = pt_test_connect(daemon.address);
    pt_test_call(fd, list_models());
    pt_test_contains(pt_test_http_get(daemon.http_address, "/readyz"), "limits.connections");
    int extra = pt_test_connect(daemon.address);
    pt_test_send(extra, hello(""));
    expect_last_words(extra, 0, CODE(OVERLOADED), "limits.connections");
    decision_of(pt_test_call(fd, decide_at("", NEEDED)));
    close(fd);
    eventually(metric(&daemon, "pareto_connections") == 0);
    ck_assert_int_eq(http_status(&daemon, "/readyz"), 200);
    expect_service(&daemon);
    expect_clean_stop(&daemon);
}

/* _i chooses what they send: nothing, part of a frame, or only a Hello. */
START_TEST(silent_connections_make_way_for_clients) {
    pt_test_daemon daemon = start_trader("limits: {connections: 8}", NULL);
    int client = pt_test_connect(daemon.address), silent[100];
    pt_test_call(client, list_models());
    for (size_t i = 0; i < 100; i++) {
        silent[i] = pt_test_connect(daemon.address);
        if (_i == 1) send_bytes(silent[i], "\0\0\0\x40", 4);
        if (_i == 2) pt_test_call(silent[i], hello(""));
    }
    ck_assert_int_eq(http_status(&daemon, "/readyz"), 200);
    expect_service(&daemon);
    decision_of(pt_test_call(client, decide_at("", NEEDED)));
    expect_last_words(silent[0], 0, CODE(OVERLOADED), "made no call");
    expect_clean_stop(&daemon);
}

START_TEST(running_out_of_descriptors_only_delays_new_clients) {
    pt_test_daemon daemon = start_trader("log: {level: debug}", NULL);
    int fd = pt_test_connect(daemon.address);
    decision_of(pt_test_call(fd, decide_at("", NEEDED)));
    struct rlimit usual;
    prlimit(daemon.pid, RLIMIT_NOFILE, NULL, &usual);
    prlimit(daemon.pid, RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max}, NULL);
    int waiting = pt_test_connect(daemon.address);
    pt_test_daemon_await(&daemon, "accept: Too many open files", 1);
    decision_of(pt_test_call(fd, decide_at("", NEEDED)));
    prlimit(daemon.pid, RLIMIT_NOFILE, &usual, NULL);
    decision_of(pt_test_call(waiting, decide_at("", NEEDED)));
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, frames_may_be_cut_anywhere_and_the_client_may_finish_first);
    tcase_add_test(tests, nonsense_ends_only_its_own_connection);
    tcase_add_test(tests, a_client_that_sends_too_much_still_gets_to_read_why);
    tcase_add_test(tests, large_frames_share_a_budget_that_small_ones_do_not_need);
    tcase_add_loop_test(tests, a_client_that_never_reads_is_paused, 0, 2);
    tcase_add_test(tests, connections_past_the_limit_are_told_so);
    tcase_add_loop_test(tests, silent_connections_make_way_for_clients, 0, 3);
    tcase_add_test(tests, running_out_of_descriptors_only_delays_new_clients);
}
