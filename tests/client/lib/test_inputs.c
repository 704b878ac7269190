/* A model with inputs of the user's own, in the real daemon. */
#include <math.h>

#include "base/random.h"
#include "tests/client/fixture.h"

enum { BARS = 400 };

static pt_test_daemon server;
static pareto_client *client, *witness;
static pareto_stream *stream;
static pareto_bar *bars;
static double inputs[BARS][2];
static pareto_error err;

static void start(void) {
    bars = pt_test_market();
    uint64_t seed = 1;
    for (size_t t = 0; t < BARS; t++) {
        inputs[t][0] = t % 7 ? (double)pt_random_below(&seed, 9) - 4 : NAN;
        inputs[t][1] = bars[(t * t) % BARS].close;
    }
    pt_test_save_reader("own", "flow", "BTC", 1, 3600);
    server = pt_test_daemon_start(NULL, NULL);
    client = pt_test_client(server.address);
    witness = pt_test_client(server.address);
    stream = pareto_stream_open(client, "own", "EURUSD", &err);
}

static void finish(void) {
    pareto_close(client);
    pareto_close(witness);
}

static const pareto_decision *whole(size_t count, size_t width) {
    return pareto_decide_with(witness, "own", "EURUSD", bars, count, &pt_test_flat_account,
                              &(pareto_extras){*inputs, width, 0}, &err);
}

static const pareto_decision *streamed(size_t first, size_t end) {
    return pareto_stream_decide_with(stream, bars + first, end - first, &pt_test_flat_account,
                                     &(pareto_extras){inputs[first], 2, 0}, &err);
}

static float expected(const pareto_decision *decision) {
    pt_test_ok(decision != NULL, &err);
    return decision->outlooks[0].expected;
}

START_TEST(a_stream_a_history_and_a_file_agree) {
    ck_assert_float_eq(expected(streamed(0, 100)), expected(whole(100, 2)));
    for (size_t t = 100; t < BARS; t += 3)
        ck_assert_float_eq(expected(streamed(t - 1, t + 3)), expected(whole(t + 3, 2)));
    FILE *own = fopen(pt_test_path("own.csv"), "w"), *other = fopen(pt_test_path("btc.csv"), "w");
    fputs("Flow\n", own);
    fputs("time,open,high,low,close\n", other);
    for (size_t t = 0; t < BARS; t++) {
        fprintf(own, isnan(inputs[t][0]) ? "\n" : "%g\n", inputs[t][0]);
        fprintf(other, "%lld,1.2,2,1,%.5f\n", (long long)bars[t].time, inputs[t][1]);
    }
    fclose(own);
    fclose(other);
    pt_test_shell("cd %s && paste -d, %s own.csv > all.csv", pt_test_path(""),
                  pt_test_market_file(BARS));
    json_t *json = pt_test_json(pt_test_pareto(
        &server, pt_test_format("decide --model own --bars %s --with BTC=%s --shift-hours 0 --json",
                                pt_test_path("all.csv"), pt_test_path("btc.csv"))));
    pt_test_shell("cd %s && sed -n '1p;2~4p' btc.csv > coarse.csv", pt_test_path(""));
    pt_test_failed(
        pt_test_pareto(&server,
                       pt_test_format("decide --model own --bars %s --with BTC=%s --shift-hours 0",
                                      pt_test_path("all.csv"), pt_test_path("coarse.csv"))),
        1, "the timeframe of the input BTC is 4 hours, but the model was trained on 1 hour");
    const json_t *buy = json_array_get(json_object_get(json, "outlooks"), 0);
    const float before = expected(whole(BARS, 2));
    ck_assert_float_eq((float)json_number_value(json_object_get(buy, "expected")), before);
    for (size_t i = 0; i < 2; i++) {
        const float last = expected(whole(BARS, 2));
        inputs[BARS - 2][i] += 0.5;
        ck_assert_float_ne(expected(whole(BARS, 2)), last);
    }
}

START_TEST(the_daemon_lists_the_inputs_and_refuses_by_name) {
    const pareto_model_details *details =
        pareto_model_details_at(pareto_list_models(client, &err), 0);
    ck_assert_uint_eq(details->input_count, 2);
    ck_assert_str_eq(details->inputs[1], "BTC");
    ck_assert_uint_eq(details->input_timeframe_count, 2);
    ck_assert(details->input_timeframes[0] == 0 && details->input_timeframes[1] == 3600);
    pt_test_contains(pt_test_pareto(&server, "models").out, "flow, BTC (1 hour)\n");
    pt_test_refused(whole(100, 0), &err, PARETO_INVALID,
                    "bars[0]: inputs has 0 values, but the model reads flow, BTC");
    pt_test_refused(whole(100, 3), &err, PARETO_INVALID, "has 3 values");
    pt_test_refused(pareto_decide_with(client, "base", "EURUSD", bars, 100, &pt_test_flat_account,
                                       &(pareto_extras){*inputs, 1, 0}, &err),
                    &err, PARETO_INVALID, "the model reads no inputs of your own");
    inputs[5][1] = -INFINITY;
    pt_test_refused(whole(100, 2), &err, PARETO_INVALID, "bars[5]: the input BTC is -inf");
    pt_test_failed(pt_test_pareto(&server, pt_test_format("decide --model own --bars %s",
                                                          pt_test_market_file(BARS))),
                   1, "no column is named \"flow\"");
}

START_TEST(a_reload_serves_nothing_stale) {
    const float before = expected(streamed(0, 100));
    pt_test_save_reader("own", "flow", "BTC", 5, 3600);
    pt_test_daemon_await(&server, "own", 2);
    ck_assert_float_ne(expected(whole(100, 2)), before);
    ck_assert_float_eq(expected(streamed(99, 101)), expected(whole(101, 2)));
    pt_test_save_reader("own", "BTC", "flow", 5, 0);
    pt_test_daemon_await(&server, "own", 3);
    pt_test_refused(streamed(100, 102), &err, PARETO_INVALID, "a model with other inputs");
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, a_stream_a_history_and_a_file_agree);
    tcase_add_test(tests, the_daemon_lists_the_inputs_and_refuses_by_name);
    tcase_add_test(tests, a_reload_serves_nothing_stale);
}
