#include "tests/daemon/fixture.h"

#include <math.h>
#include <sys/socket.h>

#include "core/model/model.h"

void *allocate(size_t size) {
    static pt_arena arena = {.budget = SIZE_MAX};
    void *memory = pt_arena_alloc(&arena, size);
    if (!memory) abort();
    return memset(memory, 0, size);
}

const pt_bar *some_bars(void) {
    static pt_bar *bars;
    return bars ? bars : (bars = pt_test_bars(BAR_COUNT));
}

static void *message(const ProtobufCMessageDescriptor *type) {
    void *m = allocate(type->sizeof_message);
    protobuf_c_message_init(type, m);
    return m;
}

static request *new_request(Pareto__V1__Request__CallCase call) {
    static uint64_t last_id;
    request *r = message(&pareto__v1__request__descriptor);
    r->id = ++last_id;
    r->call_case = call;
    return r;
}

request *hello(const char *token) {
    request *r = new_request(PARETO__V1__REQUEST__CALL_HELLO);
    r->hello = message(&pareto__v1__hello__descriptor);
    r->hello->token = (char *)token;
    return r;
}

request *list_models(void) {
    request *r = new_request(PARETO__V1__REQUEST__CALL_LIST_MODELS);
    r->list_models = message(&pareto__v1__list_models__descriptor);
    return r;
}

request *decide(const char *model, const char *stream, const pt_bar *bars, size_t count) {
    request *r = new_request(PARETO__V1__REQUEST__CALL_DECIDE);
    Pareto__V1__Decide *d = r->decide = message(&pareto__v1__decide__descriptor);
    d->model = (char *)model;
    d->stream = (char *)stream;
    d->symbol = "EURUSD";
    d->account = message(&pareto__v1__account__descriptor);
    d->account->balance = d->account->equity = d->account->free_margin = 10000;
    d->account->order_lots = 1;
    d->n_bars = count;
    d->bars = allocate(count * sizeof(Pareto__V1__Bar *));
    for (size_t i = 0; i < count; i++) {
        Pareto__V1__Bar *b = d->bars[i] = message(&pareto__v1__bar__descriptor);
        *b = (Pareto__V1__Bar){.base = b->base,
                               .time = bars[i].time,
                               .open = bars[i].open,
                               .high = bars[i].high,
                               .low = bars[i].low,
                               .close = bars[i].close,
                               .volume = bars[i].volume};
    }
    return r;
}

request *decide_at(const char *stream, size_t t) {
    return decide("trader", stream, some_bars() + t + 1 - NEEDED, NEEDED);
}

request *infer(const char *model, const float *features, size_t count) {
    request *r = new_request(PARETO__V1__REQUEST__CALL_INFER);
    r->infer = message(&pareto__v1__infer__descriptor);
    r->infer->model = (char *)model;
    r->infer->features = (float *)features;
    r->infer->n_features = count;
    return r;
}

void add_sequence(request *r, const uint32_t *ids, size_t count) {
    enum { MOST = 16 };
    Pareto__V1__Infer *in = r->infer;
    if (!in->sequences) in->sequences = allocate(MOST * sizeof(Pareto__V1__Tokens *));
    ck_assert_uint_lt(in->n_sequences, MOST);
    Pareto__V1__Tokens *tokens = message(&pareto__v1__tokens__descriptor);
    tokens->ids = (uint32_t *)ids;
    tokens->n_ids = count;
    in->sequences[in->n_sequences++] = tokens;
}

char *save_model(const char *name, const char *architecture, uint64_t seed) {
    char *path = pt_test_format("%s/%s.safetensors", pt_test_models(), name);
    pt_error err;
    pt_model *model = pt_model_new(architecture, seed, &err);
    pt_test_ok(model && pt_model_save(model, path, &err) == PT_OK, &err);
    pt_model_free(model);
    return path;
}

char *save_dense(const char *name, int outputs, uint64_t seed) {
    const char *architecture = pt_test_format(
        "{\"input\":{\"size\":4},\"layers\":[{\"type\":\"dense\",\"size\":%d}]}", outputs);
    return save_model(name, architecture, seed);
}

pt_test_daemon start_trader(const char *settings, const char *flags) {
    pt_test_save_trader("trader", (pt_test_trader){.seed = 1});
    return pt_test_daemon_start(settings, flags);
}

int connect_trader(const char *settings, const char *flags) {
    return pt_test_connect(start_trader(settings, flags).address);
}

void expect_clean_stop(pt_test_daemon *daemon) {
    ck_assert_msg(pt_test_daemon_stop(daemon) == 0, "%.3000s", pt_test_daemon_log(daemon));
}

uint8_t *pack_all(request *const *requests, size_t count, size_t *size) {
    *size = 0;
    for (size_t i = 0; i < count; i++) *size += pt_frame_size(&requests[i]->base);
    uint8_t *bytes = allocate(*size), *next = bytes;
    for (size_t i = 0; i < count; i++) next += pt_frame_pack(&requests[i]->base, next);
    return bytes;
}

void send_bytes(int fd, const void *bytes, size_t size) {
    ck_assert_int_eq(send(fd, bytes, size, MSG_NOSIGNAL), size);
}

response **call_together(int fd, request *const *requests, size_t count) {
    size_t size;
    const uint8_t *bytes = pack_all(requests, count, &size);
    send_bytes(fd, bytes, size);
    response **responses = allocate(count * sizeof(response *));
    for (size_t n = 0; n < count; n++) {
        response *r = pt_test_receive(fd);
        size_t i = 0;
        while (r && i < count && requests[i]->id != r->id) i++;
        ck_assert_msg(r && i < count && !responses[i], "response %zu is missing or unasked for", n);
        responses[i] = r;
    }
    return responses;
}

static void expect_result(const response *r, Pareto__V1__Response__ResultCase result) {
    ck_assert_msg(r != NULL, "the connection closed");
    ck_assert_msg(r->result_case == result, "result %d, not %d: %s", r->result_case, result,
                  r->result_case == PARETO__V1__RESPONSE__RESULT_ERROR ? r->error->message : "");
}

const Pareto__V1__Decision *decision_of(const response *r) {
    expect_result(r, PARETO__V1__RESPONSE__RESULT_DECISION);
    return r->decision;
}

const Pareto__V1__Outputs *outputs_of(const response *r) {
    expect_result(r, PARETO__V1__RESPONSE__RESULT_OUTPUTS);
    return r->outputs;
}

void expect_error(const response *r, Pareto__V1__Error__Code code, const char *part) {
    expect_result(r, PARETO__V1__RESPONSE__RESULT_ERROR);
    pt_test_contains(r->error->message, part);
    ck_assert_int_eq(r->error->code, code);
}

bool same_answer(const response *a, const response *b) {
    response renumbered = *b;
    renumbered.id = a->id;
    size_t size = pt_frame_size(&a->base);
    if (pt_frame_size(&renumbered.base) != size) return false;
    uint8_t *both = allocate(2 * size);
    pt_frame_pack(&a->base, both);
    pt_frame_pack(&renumbered.base, both + size);
    return !memcmp(both, both + size, size);
}

double metric(const pt_test_daemon *daemon, const char *series) {
    const char *start = pt_test_format("\n%s ", series);
    const char *line = strstr(pt_test_http_get(daemon->http_address, "/metrics"), start);
    ck_assert_msg(line != NULL, "no series %s", series);
    return strtod(line + strlen(start), NULL);
}

int http_status(const pt_test_daemon *daemon, const char *path) {
    return (int)strtol(pt_test_http_get(daemon->http_address, path) + strlen("HTTP/1.1"), NULL, 10);
}

request *bars_from_to(const char *symbol, const pt_bar *bars, size_t first, size_t last) {
    request *r = decide("base", symbol, bars + first, last - first + 1);
    r->decide->symbol = (char *)symbol;
    return r;
}

void stream_bars(int fd, const char *symbol, const pt_bar *bars, size_t first, size_t last) {
    request **requests = allocate((last - first + 1) * sizeof(request *));
    for (size_t t = first; t <= last; t++)
        requests[t - first] = bars_from_to(symbol, bars, t == first ? 0 : t - 1, t);
    response **responses = call_together(fd, requests, last - first + 1);
    for (size_t t = first; t <= last; t++) decision_of(responses[t - first]);
}

const pt_bar *rising_bars(void) {
    pt_bar *bars =
        memcpy(allocate(BAR_COUNT * sizeof *bars), some_bars(), BAR_COUNT * sizeof *bars);
    for (pt_bar *b = bars + 1; b < bars + BAR_COUNT; b++) {
        const double gain = 1 + fabs(b->close / b->open - 1);
        b->open = b->low = b[-1].close;
        b->close = b->high = b->open * gain;
    }
    return bars;
}
