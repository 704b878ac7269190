/* Forecasts, and the history that they rest on, from the real daemon. */
#include <signal.h>
#include <sys/wait.h>

#include "tests/client/fixture.h"

static pt_test_daemon server;
static pareto_client *client;
static pareto_bar *bars;
static size_t wanted;
static pareto_error err;

static void serve(const char *address) {
    server = pt_test_daemon_start(NULL, pt_test_format("--http off --listen %s", address));
}

static void start(void) {
    pt_test_save_forecaster("forecaster", 1);
    pt_test_save_trader("trader", (pt_test_trader){.seed = 1});
    serve(pt_test_reserve_port(NULL));
    client = pt_test_client(server.address);
    const pareto_model_list *list = pareto_list_models(client, &err);
    ck_assert_str_eq(list->models[0].name, "forecaster");
    wanted = pareto_model_details_at(list, 0)->bars_wanted;
    pt_bar *market = pt_test_bars(wanted + 10);
    bars = calloc(wanted + 10, sizeof *bars);
    for (size_t i = 0; i < wanted + 10; i++) memcpy(&bars[i], &market[i], sizeof *bars);
    free(market);
}

static void finish(void) {
    pareto_close(client);
    free(bars);
}

static const pareto_decision *decide(const char *model, size_t count, double cost_bp) {
    const pareto_decision *decision =
        pareto_decide_with(client, model, "EURUSD", bars, count, &pt_test_flat_account,
                           &(pareto_extras){.cost_bp = cost_bp}, &err);
    pt_test_ok(decision != NULL, &err);
    return decision;
}

static double low_of(const pareto_decision *decision) {
    size_t count;
    return pareto_forecast_quantile(pareto_forecasts(decision, &count), PARETO_PRICE_LOW, 0.01);
}

/* The stream answers as a whole history of its first `end` bars does. */
static void expect_followed(pareto_stream *stream, size_t first, size_t end) {
    const pareto_decision *got =
        pareto_stream_decide(stream, bars + first, end - first, &pt_test_flat_account, &err);
    pt_test_ok(got != NULL, &err);
    ck_assert_uint_eq(pareto_bars_used(got), end < wanted ? end : wanted);
    const double low = low_of(got);
    ck_assert_double_eq_tol(low, low_of(decide("forecaster", end, 0)), -0.002 * low);
}

START_TEST(a_decision_has_a_forecast_for_each_horizon_of_the_model) {
    const pareto_model_list *list = pareto_list_models(client, &err);
    const pareto_model_details *details = pareto_model_details_at(list, 0);
    ck_assert(details->format == 2 && details->horizon_count == 3 && !details->input_count);
    ck_assert_ptr_null(pareto_model_details_at(list, list->count));
    const pareto_decision *decision = decide("forecaster", 100, 0);
    ck_assert_uint_eq(pareto_bars_used(decision), 100);
    size_t count;
    const pareto_forecast *forecasts = pareto_forecasts(decision, &count);
    ck_assert_uint_eq(count, 3);
    for (size_t i = 0; i < count; i++) {
        const pareto_forecast *f = &forecasts[i];
        ck_assert(f->horizon == details->horizons[i] && f->count == 11);
        ck_assert(f->low[5] < f->close[5] && f->close[5] < f->high[5]);
        ck_assert_double_eq(pareto_forecast_quantile(f, PARETO_PRICE_HIGH, 0.99), f->high[10]);
    }
    pareto_forecasts(decide("trader", PT_TEST_BARS_NEEDED, 0), &count);
    ck_assert_uint_eq(count, 0);
}
END_TEST

START_TEST(the_cost_moves_the_outlooks_and_no_forecast) {
    const pareto_decision *usual = decide("forecaster", 100, 0);
    const pareto_decision *dear = decide("forecaster", 100, 50);
    ck_assert_float_lt(dear->outlooks[0].expected, usual->outlooks[0].expected);
    ck_assert_double_eq(low_of(dear), low_of(usual));
}
END_TEST

START_TEST(a_stream_grows_to_bars_wanted_and_a_reconnection_loses_none) {
    pareto_stream *stream = pareto_stream_open(client, "forecaster", "EURUSD", &err);
    expect_followed(stream, 0, 64);
    expect_followed(stream, 63, 300);
    expect_followed(stream, 299, wanted + 5);
    kill(server.pid, SIGKILL);
    waitpid(server.pid, NULL, 0);
    serve(server.address);
    expect_followed(stream, wanted + 4, wanted + 6);
}
END_TEST

START_TEST(a_reload_to_a_longer_model_gets_the_history_that_it_wants) {
    pareto_stream *stream = pareto_stream_open(client, "trader", "EURUSD", &err);
    pt_test_ok(pareto_stream_decide(stream, bars, 1000, &pt_test_flat_account, &err), &err);
    pt_test_save_forecaster("trader", 1);
    pt_test_daemon_await(&server, "trader", 2);
    expect_followed(stream, 999, 1001);
}
END_TEST

/* Programs that were compiled against the first release index and copy these. */
START_TEST(the_released_structures_keep_their_size) {
    const size_t sizes[] = {sizeof(pareto_error),   sizeof(pareto_options), sizeof(pareto_bar),
                            sizeof(pareto_account), sizeof(pareto_outlook), sizeof(pareto_decision),
                            sizeof(pareto_model)};
    const size_t released[] = {520, 56, 48, 64, 40, 192, 80};
    ck_assert_mem_eq(sizes, released, sizeof released);
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, a_decision_has_a_forecast_for_each_horizon_of_the_model);
    tcase_add_test(tests, the_cost_moves_the_outlooks_and_no_forecast);
    tcase_add_test(tests, a_stream_grows_to_bars_wanted_and_a_reconnection_loses_none);
    tcase_add_test(tests, a_reload_to_a_longer_model_gets_the_history_that_it_wants);
    tcase_add_test(tests, the_released_structures_keep_their_size);
}
