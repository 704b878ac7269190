/* Calls to the real daemon. */
#include <math.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/model/model.h"
#include "tests/client/fixture.h"

enum { NEEDED = PT_TEST_BARS_NEEDED };

static pt_test_daemon server;
static pareto_client *client;
static pareto_error err;

static void serve(const char *settings) {
    pt_test_save_models();
    server = pt_test_daemon_start(settings, NULL);
    client = pt_test_client(server.address);
}

static void finish(void) {
    pareto_close(client);
    client = NULL;
}

START_TEST(a_decision_has_the_four_outlooks) {
    const float expected[] = {1, 3, 9, 2};
    pt_test_save_trader("fixed", (pt_test_trader){.expected = expected});
    serve(NULL);
    const pareto_bar *bars = pt_test_market();
    pareto_account account = pt_test_flat_account;
    const pareto_decision *decision =
        pareto_decide(client, "fixed", "EURUSD.m", bars, NEEDED, &account, &err);
    pt_test_ok(decision != NULL, &err);
    ck_assert_str_eq(pareto_action_name(decision->action), "sell");
    ck_assert_int_eq(decision->bar_time, bars[NEEDED - 1].time);
    ck_assert_uint_eq(strlen(decision->model_version), 64);
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        const pareto_outlook *outlook = &decision->outlooks[i];
        ck_assert_float_eq(outlook->expected, expected[i]);
        ck_assert_int_eq(outlook->allowed, outlook->action != PARETO_CLOSE);
        ck_assert_uint_eq(outlook->count, 8);
        ck_assert(outlook->levels[7] < 1 && outlook->quantiles[7] > expected[i]);
    }
    account.long_lots = 1;
    decision = pareto_decide(client, "fixed", "EURUSD", bars, NEEDED, &account, &err);
    pt_test_ok(decision && decision->action == PARETO_CLOSE, &err);
}
END_TEST

START_TEST(refusals_name_their_cause_and_leave_the_client_usable) {
    serve(NULL);
    pareto_bar *bars = pt_test_market();
    const pareto_account *account = &pt_test_flat_account;
    pt_test_refused(pareto_decide(client, "trader", "EURUSD", bars, NEEDED, NULL, &err), &err,
                    PARETO_INVALID, "account is required");
    pt_test_refused(pareto_decide(client, "trader", NULL, bars, NEEDED, account, &err), &err,
                    PARETO_INVALID, "symbol is required");
    pt_test_refused(pareto_decide(client, "trader", "EURUSD", bars, 0, account, &err), &err,
                    PARETO_INVALID, "bar is required");
    pt_test_refused(pareto_decide(client, "trader", "XAUUSD", bars, NEEDED, account, &err), &err,
                    PARETO_INVALID, "EURUSD");
    pt_test_refused(pareto_decide(client, "absent", "EURUSD", bars, NEEDED, account, &err), &err,
                    PARETO_UNKNOWN_MODEL, "absent");
    pt_test_refused(pareto_decide(client, "trader", "EURUSD", bars, NEEDED - 1, account, &err),
                    &err, PARETO_MORE_BARS_NEEDED, "284");
    ck_assert_uint_eq(err.bars_needed, NEEDED);
    pt_test_refused(pareto_infer(client, "rows", &(float){0}, 1, &err), &err, PARETO_INVALID, "3");
    pt_test_ok(pareto_decide(client, "trader", "EURUSD", bars, NEEDED, account, &err), &err);
}
END_TEST

START_TEST(rows_come_back_in_order) {
    enum { ROWS = 50000 }; /* Both messages pass the size of any buffer on their way. */
    serve(NULL);
    pt_error cause;
    pt_model *model = pt_model_load(pt_test_path("models/rows.safetensors"), &cause);
    const float *weight = pt_model_params(model) + pt_model_tensor(model, 0, "weight")->offset;
    const float *bias = pt_model_params(model) + pt_model_tensor(model, 0, "bias")->offset;
    static float rows[ROWS][3];
    for (int i = 0; i < ROWS; i++) rows[i][i % 3] = (float)i / 1000;
    const pareto_outputs *outputs = pareto_infer(client, "rows", rows[0], 3 * ROWS, &err);
    pt_test_ok(outputs && outputs->count == 2 * ROWS, &err);
    ck_assert_str_eq(outputs->model_version, pt_model_version(model));
    double worst = 0;
    for (int i = 0; i < 2 * ROWS; i++) {
        const int row = i / 2, in = row % 3, out = i % 2;
        const double expected = (double)weight[3 * out + in] * rows[row][in] + bias[out];
        worst = fmax(worst, fabs(outputs->values[i] - expected));
    }
    ck_assert_double_lt(worst, 1e-4);
    pt_model_free(model);
}
END_TEST

START_TEST(sequences_may_differ_in_length) {
    serve(NULL);
    const uint32_t ids[] = {7, 8, 9, 256};
    const pareto_outputs *outputs =
        pareto_infer_tokens(client, "text", (pareto_sequence[]){{ids, 3}, {ids + 1, 1}}, 2, &err);
    pt_test_ok(outputs && outputs->count == 4 * 256, &err);
    /* Without positions or attention, a token's output depends on its id alone. */
    ck_assert_mem_eq(outputs->values + 256, outputs->values + 3 * 256, 256 * sizeof(float));
    ck_assert_mem_ne(outputs->values, outputs->values + 256, 256 * sizeof(float));
    pt_test_refused(pareto_infer_tokens(client, "text", &(pareto_sequence){ids, 4}, 1, &err), &err,
                    PARETO_INVALID, "256");
}
END_TEST

START_TEST(a_result_may_be_the_next_calls_argument) {
    serve(NULL);
    const pareto_model_list *list = pareto_list_models(client, &err);
    pt_test_ok(list && list->count == 4, &err);
    const pareto_model *model = list->models;
    while (strcmp(model->name, "trader") != 0) model++;
    ck_assert_uint_eq(model->timeframe_seconds, 3600);
    ck_assert_str_eq(model->backend, "cpu");
    const pareto_decision *decision =
        pareto_decide(client, model->name, model->symbol, pt_test_market(), model->bars_needed,
                      &pt_test_flat_account, &err);
    pt_test_ok(decision != NULL, &err);
    ck_assert_str_eq(decision->model_version, model->version);
}
END_TEST

START_TEST(a_frame_past_the_limit_is_refused_at_once) {
    serve("limits:\n  frame: 65536\n");
    static float rows[3 << 20];
    pt_test_refused(pareto_infer(client, "rows", rows, 3 << 20, &err), &err, PARETO_TOO_LARGE,
                    "65536");
    pt_test_ok(pareto_infer(client, "rows", rows, 3, &err), &err);
}
END_TEST

START_TEST(a_silent_daemon_times_out) {
    serve(NULL);
    kill(server.pid, SIGSTOP);
    waitpid(server.pid, NULL, WUNTRACED);
    pt_test_refused(
        pareto_open(&(pareto_options){.server = server.address, .timeout_ms = 30}, &err), &err,
        PARETO_TIMED_OUT, server.address);
}
END_TEST

START_TEST(opening_fails_with_the_cause) {
    const char *nobody = pt_test_reserve_port(NULL);
    pt_test_refused(pareto_open(&(pareto_options){.server = nobody}, &err), &err,
                    PARETO_UNAVAILABLE, pt_test_format("%s: cannot connect: Connection", nobody));
    pt_test_refused(pareto_open(&(pareto_options){.server = "nowhere"}, &err), &err, PARETO_INVALID,
                    "HOST:PORT");
}
END_TEST

/* As a balancer whose first replica dies with the Hello. */
static void hang_up_and_then_welcome(int listener) {
    close(accept(listener, NULL, NULL));
    int fd = accept(listener, NULL, NULL);
    uint8_t frame[64];
    recv(fd, frame, sizeof frame, 0);
    Pareto__V1__Welcome welcome = PARETO__V1__WELCOME__INIT;
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.id = frame[PT_FRAME_HEADER + 1];
    response.result_case = PARETO__V1__RESPONSE__RESULT_WELCOME;
    response.welcome = &welcome;
    send(fd, frame, pt_frame_pack(&response.base, frame), 0);
}

START_TEST(opening_outlives_a_replica_that_dies_just_then) {
    int listener;
    const char *address = pt_test_reserve_port(&listener);
    listen(listener, 1);
    if (fork() == 0) {
        hang_up_and_then_welcome(listener);
        _exit(0);
    }
    pareto_close(pt_test_client(address));
}
END_TEST

START_TEST(quantiles_are_interpolated) {
    const pareto_outlook outlook = {.count = 4,
                                    .levels = (float[]){0.25f, 0.5f, 0.5f, 0.75f},
                                    .quantiles = (float[]){-4, 0, 1, 9}};
    const double levels[] = {0.25, 0.375, 0.5, 0.625, 0.75}, expected[] = {-4, -2, 0, 5, 9};
    for (int i = 0; i < 5; i++)
        ck_assert_double_eq(pareto_quantile(&outlook, levels[i]), expected[i]);
    const double beyond[] = {0, 0.2499, 0.7501, 1, 95, -INFINITY, NAN};
    for (int i = 0; i < 7; i++) ck_assert_double_nan(pareto_quantile(&outlook, beyond[i]));
}
END_TEST

/* As floats, 0.05 rounds up and 0.95 down. */
START_TEST(the_outermost_levels_can_be_asked_for) {
    const pareto_forecast forecast = {.count = 2,
                                      .levels = (float[]){0.05f, 0.95f},
                                      .close = (float[]){-2, 2},
                                      .low = (float[]){-3, 0},
                                      .high = (float[]){1, 4}};
    ck_assert_double_eq(pareto_forecast_quantile(&forecast, PARETO_PRICE_LOW, 0.05), -3);
    ck_assert_double_eq(pareto_forecast_quantile(&forecast, PARETO_PRICE_HIGH, 0.95), 4);
    ck_assert_double_eq_tol(pareto_forecast_quantile(&forecast, PARETO_PRICE_CLOSE, 0.5), 0, 1e-6);
    ck_assert_double_nan(pareto_forecast_quantile(&forecast, PARETO_PRICE_LOW, 0.049));
}
END_TEST

START_TEST(an_unread_answer_to_the_callers_own_frame_meets_no_call) {
    serve(NULL);
    static const uint8_t list_twice[] = {0, 0, 0, 4, 8, 1, 0x32, 0, 0, 0, 0, 4, 8, 2, 0x32, 0};
    size_t size;
    pt_test_refused(pareto_receive(client, &size, &err), &err, PARETO_INVALID, "sent nothing");
    pt_test_ok(pareto_send(client, list_twice, sizeof list_twice, &err), &err);
    const void *body = pareto_receive(client, &size, &err);
    ck_assert(body && memmem(body, size, "trader", 6));
    pt_test_ok(pareto_infer(client, "rows", (float[]){1, 2, 3}, 3, &err) != NULL, &err);
}
END_TEST

START_TEST(the_library_exports_its_header_and_nothing_else) {
    const char *exported = pt_test_shell("nm -Dj --defined-only '%s/lib/libpareto.so.0' | "
                                         "sed '/^PARETO_/d; s/@.*//' | sort",
                                         PT_BUILD_DIR)
                               .out;
    const char *declared =
        pt_test_shell("grep -oP 'pareto_\\w+(?=\\()' '%s/client/lib/pareto.h' | sort",
                      PT_SOURCE_DIR)
            .out;
    pt_test_contains(declared, "pareto_open\n");
    ck_assert_str_eq(exported, declared);
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, finish);
    tcase_add_test(tests, a_decision_has_the_four_outlooks);
    tcase_add_test(tests, refusals_name_their_cause_and_leave_the_client_usable);
    tcase_add_test(tests, rows_come_back_in_order);
    tcase_add_test(tests, sequences_may_differ_in_length);
    tcase_add_test(tests, a_result_may_be_the_next_calls_argument);
    tcase_add_test(tests, a_frame_past_the_limit_is_refused_at_once);
    tcase_add_test(tests, a_silent_daemon_times_out);
    tcase_add_test(tests, opening_fails_with_the_cause);
    tcase_add_test(tests, opening_outlives_a_replica_that_dies_just_then);
    tcase_add_test(tests, quantiles_are_interpolated);
    tcase_add_test(tests, the_outermost_levels_can_be_asked_for);
    tcase_add_test(tests, an_unread_answer_to_the_callers_own_frame_meets_no_call);
    tcase_add_test(tests, the_library_exports_its_header_and_nothing_else);
}
