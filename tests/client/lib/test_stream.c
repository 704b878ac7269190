/* Streams against the real daemon: whatever happens, they decide as a whole history does. */
#include <float.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "tests/client/fixture.h"

enum { NEEDED = PT_TEST_BARS_NEEDED };

static pt_test_daemon server;
static pareto_client *client, *witness;
static pareto_stream *stream;
static pareto_bar *bars;
static pareto_error err;

static void serve(const char *address) {
    server = pt_test_daemon_start(NULL, pt_test_format("--http off --listen %s", address));
}

static void start(void) {
    bars = pt_test_market();
    pt_test_save_trader("trader", (pt_test_trader){.seed = 1});
    serve(pt_test_reserve_port(NULL));
    client = pt_test_client(server.address);
    witness = pt_test_client(server.address);
    stream = pareto_stream_open(client, "trader", "EURUSD", &err);
}

static void finish(void) {
    pareto_close(client);
    pareto_close(witness);
}

static void kill_daemon(void) {
    kill(server.pid, SIGKILL);
    waitpid(server.pid, NULL, 0);
}

static const pareto_decision *send_bars(size_t first, size_t end) {
    return pareto_stream_decide(stream, bars + first, end - first, &pt_test_flat_account, &err);
}

static void expect_right(const char *model, size_t history, size_t first, size_t end) {
    const pareto_decision *got = send_bars(first, end);
    pt_test_ok(got != NULL, &err);
    const pareto_decision *right = pareto_decide(witness, model, "EURUSD", bars + end - history,
                                                 history, &pt_test_flat_account, &err);
    pt_test_ok(right != NULL, &err);
    for (int i = 0; i < PARETO_ACTIONS; i++)
        ck_assert_float_eq_tol(got->outlooks[i].expected, right->outlooks[i].expected, 1e-4);
}

static void expect(size_t first, size_t end) { expect_right("trader", NEEDED, first, end); }

START_TEST(any_mix_of_calls_decides_as_the_history_does) {
    uint64_t seed = 1;
    expect(0, NEEDED + 20);
    for (size_t end = NEEDED + 20; end < PT_TEST_MARKET_BARS - 20;) {
        const size_t back = 1 + pt_random_below(&seed, 6), known = end;
        if (pt_random_below(&seed, 3) == 0) bars[known - back].volume += 500; /* A revision. */
        end += pt_random_below(&seed, 3) ? pt_random_below(&seed, 20) : 0;    /* Or a retry. */
        const size_t firsts[] = {known - back, known - back, end - NEEDED, 0};
        expect(firsts[pt_random_below(&seed, 4)], end);
    }
}
END_TEST

START_TEST(it_outlives_its_daemon) {
    expect(0, NEEDED);
    for (size_t end = NEEDED + 1; end < NEEDED + 5; end++) {
        if (end % 2)
            kill_daemon();
        else
            ck_assert_int_eq(pt_test_daemon_stop(&server), 0);
        serve(server.address);
        expect(end - 2, end);
    }
}
END_TEST

START_TEST(a_call_waits_for_the_daemon_to_return) {
    expect(0, NEEDED);
    kill_daemon();
    const pid_t caller = fork();
    if (caller == 0) _exit(send_bars(NEEDED - 1, NEEDED + 1) ? 0 : 1);
    usleep(50000);
    serve(server.address);
    int status;
    waitpid(caller, &status, 0);
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(a_bar_that_went_unanswered_still_counts) {
    expect(0, NEEDED);
    const char *path = pt_test_path("models/trader.safetensors"), *aside = pt_test_path("aside");
    kill_daemon();
    rename(path, aside);
    serve(server.address);
    pt_test_refused(send_bars(NEEDED - 1, NEEDED + 1), &err, PARETO_UNKNOWN_MODEL, "trader");
    kill_daemon();
    rename(aside, path);
    serve(server.address);
    expect(NEEDED, NEEDED + 2);
}
END_TEST

START_TEST(refused_bars_change_nothing) {
    expect(0, NEEDED);
    pt_test_refused(send_bars(NEEDED, NEEDED + 2), &err, PARETO_MORE_BARS_NEEDED, "");
    ck_assert_uint_eq(err.bars_needed, NEEDED);
    const pareto_bar right = bars[NEEDED];
    bars[NEEDED].time = bars[NEEDED - 1].time + 60;
    for (int attempt = 0; attempt < 2; attempt++)
        pt_test_refused(send_bars(NEEDED - 1, NEEDED + 1), &err, PARETO_INVALID, "");
    bars[NEEDED] = right;
    expect(NEEDED - 1, NEEDED + 1);
}
END_TEST

START_TEST(an_output_that_is_not_finite_fails_at_once_and_leaves_no_trace) {
    expect(0, NEEDED + 1);
    pareto_bar *revised = &bars[NEEDED - 1];
    const pareto_bar right = *revised;
    revised->high = revised->close = DBL_MAX;
    pt_test_refused(send_bars(NEEDED - 1, NEEDED + 2), &err, PARETO_INVALID, "not finite");
    *revised = right;
    pt_test_refused(send_bars(NEEDED + 1, NEEDED + 3), &err, PARETO_MORE_BARS_NEEDED, "");
    expect(NEEDED, NEEDED + 2);
}
END_TEST

START_TEST(it_remembers_as_much_as_a_long_model_needs) {
    enum { LONG = 1000 + PT_TEST_WARM_UP };
    pt_test_save_model("long", "{'input':{'size':12009},'market':{'history':1000,'timeframe':3600},"
                               "'layers':[{'type':'batch_norm'},{'type':'dense','size':4},"
                               "{'type':'fqf','actions':4,'quantiles':4}]}");
    kill_daemon();
    serve(server.address);
    stream = pareto_stream_open(client, "long", "EURUSD", &err);
    pt_test_refused(send_bars(0, LONG - 1), &err, PARETO_MORE_BARS_NEEDED,
                    "needs 1280 bars, but the stream has 1279");
    expect_right("long", LONG, 0, PT_TEST_MARKET_BARS - 1);
    kill_daemon();
    serve(server.address);
    expect_right("long", LONG, PT_TEST_MARKET_BARS - 2, PT_TEST_MARKET_BARS);
}
END_TEST

START_TEST(closed_streams_do_not_pile_up_in_the_daemon) {
    kill_daemon();
    server = pt_test_daemon_start("limits:\n  streams: 2\n",
                                  pt_test_format("--http off --listen %s", server.address));
    for (int i = 0; i < 5; i++) {
        expect(0, NEEDED);
        pareto_stream_close(stream);
        stream = pareto_stream_open(client, "trader", "EURUSD", &err);
        pt_test_refused(send_bars(NEEDED - 1, NEEDED + 1), &err, PARETO_MORE_BARS_NEEDED, "");
    }
}
END_TEST

START_TEST(a_closed_streams_memory_goes_to_other_clients) {
    kill_daemon();
    server = pt_test_daemon_start(NULL, pt_test_format("--listen %s", server.address));
    expect(0, NEEDED);
    ck_assert(!strstr(pt_test_http_get(server.http_address, "/metrics"), "stream_bytes 0\n"));
    pareto_stream_close(stream);
    pt_test_ok(pareto_list_models(client, &err) != NULL, &err);
    pt_test_contains(pt_test_http_get(server.http_address, "/metrics"), "stream_bytes 0\n");
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, a_closed_streams_memory_goes_to_other_clients);
    tcase_add_test(tests, any_mix_of_calls_decides_as_the_history_does);
    tcase_add_test(tests, it_outlives_its_daemon);
    tcase_add_test(tests, a_call_waits_for_the_daemon_to_return);
    tcase_add_test(tests, a_bar_that_went_unanswered_still_counts);
    tcase_add_test(tests, refused_bars_change_nothing);
    tcase_add_test(tests, an_output_that_is_not_finite_fails_at_once_and_leaves_no_trace);
    tcase_add_test(tests, it_remembers_as_much_as_a_long_model_needs);
    tcase_add_test(tests, closed_streams_do_not_pile_up_in_the_daemon);
}
