/* What the real daemon never does, from a scripted one: no wrong answer may pass as a decision. */
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/client/fixture.h"

/* The scripted daemon's answer to one Decide. */
typedef enum {
    RIGHT,
    IN_PIECES,
    HANG_UP,
    HALF_AN_ANSWER,
    BUSY,
    DRAINING,
    NO_HISTORY,
    OTHER_ID,
    OTHER_BAR,
    NO_ACTION,
    FORBIDDEN_ACTION,
    THREE_OUTLOOKS,
    FEWER_QUANTILES,
    NOT_FINITE,
    ENDLESS_QUANTILE,
    FEWER_LOWS,
    EMPTY,
    UNKNOWN_CODE,
    NOT_PROTOBUF,
    HTTP,
} behaviour;

/* Shared with the scripted daemon's process. */
static struct {
    behaviour script[16]; /* RIGHT past those that a test sets. */
    size_t bars[16], decides, connections;
    bool continues[16];
    double first_input, last_input, cost_bp; /* Of the latest Decide. */
    uint32_t bars_wanted;                    /* These three describe the model. */
    char version[8], input[8];
} * seen;

static pareto_client *client;
static pareto_error err;

static void send_response(int fd, const Pareto__V1__Response *response, behaviour how) {
    uint8_t frame[1024];
    size_t size = pt_frame_pack(&response->base, frame);
    if (how == NOT_PROTOBUF) memset(frame + PT_FRAME_HEADER, 0xff, size - PT_FRAME_HEADER);
    if (how == HTTP) memcpy(frame, "HTTP/1.1 400", sizeof "HTTP/1.1 400");
    if (how == HALF_AN_ANSWER) size /= 2;
    if (how == HANG_UP) size = 0;
    for (size_t i = 0; how == IN_PIECES && i < size; i++, usleep(100)) send(fd, frame + i, 1, 0);
    if (how != IN_PIECES) send(fd, frame, size, MSG_NOSIGNAL);
    if (how == HANG_UP || how == HALF_AN_ANSWER) shutdown(fd, SHUT_RDWR);
}

static void answer_decide(int fd, const Pareto__V1__Request *request, behaviour how) {
    float value = how == ENDLESS_QUANTILE ? INFINITY : 0.5f;
    Pareto__V1__Outlook outlooks[PARETO_ACTIONS], *pointers[PARETO_ACTIONS];
    for (int i = 0; i < PARETO_ACTIONS; i++) {
        pareto__v1__outlook__init(pointers[i] = &outlooks[i]);
        outlooks[i].action = PARETO__V1__ACTION__ACTION_BUY + i;
        outlooks[i].allowed = how != FORBIDDEN_ACTION;
        outlooks[i].expected = how == NOT_FINITE ? NAN : 0;
        outlooks[i].levels = outlooks[i].quantiles = &value;
        outlooks[i].n_levels = 1;
        outlooks[i].n_quantiles = how != FEWER_QUANTILES;
    }
    Pareto__V1__Decision decision = PARETO__V1__DECISION__INIT;
    if (how != NO_ACTION) decision.action = PARETO__V1__ACTION__ACTION_SELL;
    decision.outlooks = pointers;
    decision.n_outlooks = PARETO_ACTIONS - (how == THREE_OUTLOOKS);
    Pareto__V1__Forecast forecast = PARETO__V1__FORECAST__INIT, *forecasts = &forecast;
    forecast.horizon = 5;
    forecast.levels = forecast.close = forecast.low = forecast.high = &value;
    forecast.n_levels = forecast.n_close = forecast.n_high = 1;
    forecast.n_low = how != FEWER_LOWS;
    decision.forecasts = &forecasts;
    decision.n_forecasts = 1;
    decision.model_version = seen->version;
    decision.bar_time =
        request->decide->bars[request->decide->n_bars - 1]->time - (how == OTHER_BAR);

    static const int codes[HTTP + 1] = {[BUSY] = PARETO_OVERLOADED,
                                        [DRAINING] = PARETO_UNAVAILABLE,
                                        [NO_HISTORY] = PARETO_MORE_BARS_NEEDED,
                                        [UNKNOWN_CODE] = 99};
    Pareto__V1__Error error = PARETO__V1__ERROR__INIT;
    error.code = codes[how];
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.id = request->id + (how == OTHER_ID);
    if (error.code) {
        response.result_case = PARETO__V1__RESPONSE__RESULT_ERROR;
        response.error = &error;
    } else if (how != EMPTY) {
        response.result_case = PARETO__V1__RESPONSE__RESULT_DECISION;
        response.decision = &decision;
    }
    send_response(fd, &response, how);
}

static void answer_list(int fd, uint64_t id) {
    Pareto__V1__Model model = PARETO__V1__MODEL__INIT, *models = &model;
    model.name = "m";
    model.version = seen->version;
    model.bars_needed = 64;
    model.bars_wanted = seen->bars_wanted;
    model.inputs = (char *[]){seen->input};
    model.n_inputs = *seen->input != 0;
    Pareto__V1__ModelList list = PARETO__V1__MODEL_LIST__INIT;
    list.models = &models;
    list.n_models = 1;
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.id = id;
    response.result_case = PARETO__V1__RESPONSE__RESULT_MODEL_LIST;
    response.model_list = &list;
    send_response(fd, &response, RIGHT);
}

static void note(const Pareto__V1__Decide *decide) {
    seen->bars[seen->decides] = decide->n_bars;
    seen->continues[seen->decides] = decide->continues;
    seen->cost_bp = decide->cost_bp;
    if (!decide->bars[0]->n_inputs) return;
    seen->first_input = decide->bars[0]->inputs[0];
    seen->last_input = decide->bars[decide->n_bars - 1]->inputs[1];
}

static void answer(int fd, const Pareto__V1__Request *request) {
    if (request->call_case == PARETO__V1__REQUEST__CALL_LIST_MODELS) {
        answer_list(fd, request->id);
        return;
    }
    if (request->call_case == PARETO__V1__REQUEST__CALL_DECIDE) {
        note(request->decide);
        answer_decide(fd, request, seen->script[seen->decides++]);
        return;
    }
    Pareto__V1__Response response = PARETO__V1__RESPONSE__INIT;
    response.id = request->id;
    response.result_case = PARETO__V1__RESPONSE__RESULT_WELCOME;
    response.welcome = &(Pareto__V1__Welcome)PARETO__V1__WELCOME__INIT;
    send_response(fd, &response, RIGHT);
}

static void serve_connection(int fd) {
    static uint8_t bytes[1 << 20];
    static pt_arena arena = {.budget = 1 << 24};
    seen->connections++;
    while (recv(fd, bytes, PT_FRAME_HEADER, MSG_WAITALL) == PT_FRAME_HEADER) {
        const size_t size = recv(fd, bytes, pt_frame_length(bytes), MSG_WAITALL);
        pt_error cause;
        answer(fd, pt_frame_unpack(&pareto__v1__request__descriptor, bytes, size, &arena, &cause));
    }
    close(fd);
}

static int serve(void *unused) {
    (void)unused;
    int listener, fd;
    const char *address = pt_test_reserve_port(&listener);
    listen(listener, 1);
    dprintf(STDERR_FILENO, "listening on %s\n", address);
    while ((fd = accept(listener, NULL, NULL)) >= 0) serve_connection(fd);
    return 1;
}

static void start(void) {
    seen = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    seen->version[0] = '1';
    seen->bars_wanted = 1024;
    client = pt_test_client(pt_test_daemon_fork(serve, NULL).address);
}

static void finish(void) { pareto_close(client); }

static const pareto_decision *decide(void) {
    return pareto_decide(client, "m", "s", pt_test_market(), 3, &pt_test_flat_account, &err);
}

START_TEST(a_wrong_answer_is_an_error) {
    seen->script[0] = _i;
    pt_test_refused(decide(), &err, PARETO_BAD_ANSWER, "");
    const pareto_decision *decision = decide();
    pt_test_ok(decision && decision->action == PARETO_SELL, &err);
}
END_TEST

START_TEST(a_call_is_repeated_until_it_is_answered) {
    memcpy(seen->script, (behaviour[]){HANG_UP, BUSY, HALF_AN_ANSWER, DRAINING, IN_PIECES},
           5 * sizeof(behaviour));
    pt_test_ok(decide() != NULL, &err);
    ck_assert_uint_eq(seen->decides, 5);
    ck_assert_uint_eq(seen->connections, 4); /* A busy daemon keeps its connection. */
}
END_TEST

START_TEST(a_stream_sends_only_the_news) {
    pareto_bar *bars = pt_test_market();
    pareto_stream *stream = pareto_stream_open(client, "m", "s", &err);
    seen->script[6] = NO_HISTORY;
    const struct {
        size_t first, end, revised;
    } calls[] = {{0, 300, 0},     {1, 301, 0},     {300, 302, 0}, {0, 302, 0},
                 {298, 303, 300}, {298, 304, 299}, {303, 305, 0}, {0, 3000, 0}};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (calls[i].revised) bars[calls[i].revised].volume++;
        pt_test_ok(pareto_stream_decide(stream, bars + calls[i].first,
                                        calls[i].end - calls[i].first, &pt_test_flat_account, &err),
                   &err);
    }
    const size_t sent[] = {300, 2, 2, 1, 3, 304, 2, 305, 1024};
    ck_assert_uint_eq(seen->decides, sizeof sent / sizeof *sent);
    for (size_t i = 0; i < seen->decides; i++) {
        ck_assert_uint_eq(seen->bars[i], sent[i]);
        ck_assert_int_eq(seen->continues[i], sent[i] < 300);
    }
}
END_TEST

/* Sends bars whose two inputs are their index and its negative. */
static const pareto_decision *send_bars(pareto_stream *stream, size_t first, size_t end) {
    static double inputs[PT_TEST_MARKET_BARS][2];
    for (size_t i = first; i < end; i++) inputs[i][0] = (double)i, inputs[i][1] = -(double)i;
    return pareto_stream_decide_with(stream, pt_test_market() + first, end - first,
                                     &pt_test_flat_account,
                                     &(pareto_extras){inputs[first], 2, .cost_bp = 1.5}, &err);
}

static void expect_sent(pareto_stream *stream, size_t first, size_t end, size_t count) {
    pt_test_ok(send_bars(stream, first, end) != NULL, &err);
    ck_assert_uint_eq(seen->bars[seen->decides - 1], count);
    ck_assert_double_eq(seen->first_input, end - count);
    ck_assert_double_eq(seen->last_input, 1.0 - end);
    ck_assert_double_eq(seen->cost_bp, 1.5);
}

START_TEST(a_stream_sends_what_the_model_wants_now) {
    pareto_stream *stream = pareto_stream_open(client, "m", "s", &err);
    seen->bars_wanted = 0; /* As a daemon of release 0.1 says. */
    expect_sent(stream, 100, 400, 64);
    seen->bars_wanted = 1500;
    seen->version[0]++;
    expect_sent(stream, 399, 401, 301);
    expect_sent(stream, 0, 402, 402); /* Older bars have turned up. */
    expect_sent(stream, 401, 1400, 999);
    expect_sent(stream, 1399, 2400, 1001);
    seen->script[seen->decides] = NO_HISTORY;
    expect_sent(stream, 2399, 2401, 1500);
}
END_TEST

START_TEST(values_never_pass_for_other_inputs) {
    pareto_stream *stream = pareto_stream_open(client, "m", "s", &err);
    seen->input[0] = 'a';
    expect_sent(stream, 0, 400, 400);
    seen->version[0]++;
    expect_sent(stream, 399, 401, 2);
    seen->version[0]++;
    seen->input[0] = 'b';
    for (int i = 0; i < 2; i++)
        pt_test_refused(send_bars(stream, 400, 402), &err, PARETO_INVALID, "other inputs");
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_loop_test(tests, a_wrong_answer_is_an_error, OTHER_ID, HTTP + 1);
    tcase_add_test(tests, a_call_is_repeated_until_it_is_answered);
    tcase_add_test(tests, a_stream_sends_only_the_news);
    tcase_add_test(tests, a_stream_sends_what_the_model_wants_now);
    tcase_add_test(tests, values_never_pass_for_other_inputs);
}
