/* The frames of one connection, through the daemon's own inbox, session, models and batches. Each
 * must get one reply that unpacks, and the session must give back all the memory that it took. It
 * serves the models in $PT_FUZZ_MODELS, and begins with $PT_FUZZ_MODELS/history, which opens a
 * stream. */
#include <stdio.h>
#include <sys/param.h>

#include "base/file.h"
#include "daemon/calls/session.h"
#include "daemon/compute/runner.h"
#include "daemon/net/inbox.h"
#include "tests/fuzz/fuzz.h"

static pt_service service = {.stream_memory = {"streams", .limit = 1 << 16},
                             .large_memory = {"large", .limit = 1 << 22}};
static const pt_terms terms = {
    .limits = {.frame = 1 << 20, .unpacked = 1 << 20, .streams = 4, .work = 2e6}};
static pt_arena arena;
static pt_call_pool pool;
static pt_runner runner = {.engine = &service.engine, .most_calls = 4, .metrics = &service.metrics};
static uint8_t *history;
static size_t history_size;

static void *read_fixture(const char *name, const char *suffix, size_t *size) {
    char path[PATH_MAX];
    pt_error err;
    snprintf(path, sizeof path, "%s/%s%s", getenv("PT_FUZZ_MODELS"), name, suffix);
    void *bytes = pt_file_read(path, 1 << 24, size, &err);
    assert(bytes);
    return bytes;
}

static void start(void) {
    static const char *const names[] = {"trader", "dense", "transformer"};
    pt_error err;
    if (pt_engine_open(&service.engine, &(pt_config){.backend = "cpu", .workers = 1}, NULL, &err) ||
        pt_runner_open(&runner, &err) || !(service.live = pt_live_new()))
        abort();
    service.registry = pt_registry_new(&service.engine);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        size_t size;
        void *bytes = read_fixture(names[i], ".safetensors", &size);
        pt_model *model = pt_model_parse(bytes, size, &err);
        pt_served *served = model ? pt_served_new(&service.engine, names[i], model, &err) : NULL;
        if (!served || !pt_registry_put(service.registry, names[i], served, &(pt_error){0}))
            abort();
        free(bytes);
    }
    pt_call_pool_init(&pool, &service.large_memory);
    history = read_fixture("history", "", &history_size);
}

static void check_reply(pt_call *call) {
    pt_error err;
    pt_arena room = {.budget = 1 << 24};
    size_t size = call->reply_size - PT_FRAME_HEADER;
    assert(call->reply_size && pt_frame_length(call->reply) == size);
    const Pareto__V1__Response *response = pt_frame_unpack(
        &pareto__v1__response__descriptor, call->reply + PT_FRAME_HEADER, size, &room, &err);
    assert(response && response->id == call->id && response->result_case);
    if (response->result_case == PARETO__V1__RESPONSE__RESULT_DECISION) {
        const Pareto__V1__Decision *decision = response->decision;
        assert(decision->n_outlooks == PT_ACTIONS &&
               decision->outlooks[decision->action - 1]->allowed);
    }
    pt_arena_free(&room);
    pt_call_recycle(&pool, call);
}

static void run_all(pt_call_list *queue) {
    while (!TAILQ_EMPTY(queue)) {
        pt_error err;
        pt_call_list batch = TAILQ_HEAD_INITIALIZER(batch);
        pt_runner_gather(&runner, queue, &batch, 1e9);
        if (pt_runner_run(&runner, &batch, &err) != PT_OK) abort();
        for (pt_call *call; (call = TAILQ_FIRST(&batch));) {
            TAILQ_REMOVE(&batch, call, link);
            check_reply(call);
        }
    }
}

/* A length past the end is cut to fit, or most changes would leave no frame at all. */
static void cut_to_fit(uint8_t *data, size_t size) {
    for (size_t at = 0; at + PT_FRAME_HEADER <= size;
         at += PT_FRAME_HEADER + pt_frame_length(data + at)) {
        size_t left = size - at - PT_FRAME_HEADER;
        if (pt_frame_length(data + at) > left) pt_frame_set_length(data + at, left);
    }
}

static void take(pt_session *session, pt_call_list *queue, pt_inbox_frame frame) {
    pt_call *call = pt_call_new(&pool, 0);
    pt_session_prepare(session, &terms, &arena, frame.body, frame.length, call);
    if (call->reply_size)
        check_reply(call);
    else
        TAILQ_INSERT_TAIL(queue, call, link);
}

/* The bytes arrive in pieces, whose size varies with the input. */
static void feed(pt_session *session, pt_call_list *queue, const uint8_t *data, size_t size) {
    static uint8_t *spare;
    pt_error err;
    pt_inbox inbox = {.large_memory = &service.large_memory};
    const size_t piece = 1 + size / (1 + size % 7);
    while (!session->ended) {
        pt_inbox_frame frame = pt_inbox_peek(&inbox);
        if (frame.whole) {
            take(session, queue, frame);
            pt_inbox_consume(&inbox);
            pt_inbox_trim(&inbox, &spare);
            continue;
        }
        if (!size) break;
        if (frame.length > PT_INBOX_SMALL_FRAME && !inbox.large && pt_inbox_enlarge(&inbox, &err))
            break;
        size_t count;
        uint8_t *room = pt_inbox_room(&inbox, &spare, &count);
        count = MIN(count, MIN(piece, size));
        memcpy(room, data, count);
        inbox.end += count, data += count, size -= count;
    }
    pt_inbox_free(&inbox);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!history) start();
    pt_session session;
    pt_call_list queue = TAILQ_HEAD_INITIALIZER(queue);
    pt_session_init(&session, &service, &terms);
    feed(&session, &queue, history, history_size);
    assert(!TAILQ_EMPTY(&queue));
    uint8_t *frames = memcpy(malloc(size + 1), data, size);
    cut_to_fit(frames, size);
    feed(&session, &queue, frames, size);
    free(frames);
    run_all(&queue);
    pt_session_free(&session);
    pt_parking_free(&service.parking);
    pt_parking_free(&service.trial_parking);
    assert(service.stream_memory.used == 0 && service.large_memory.used == 0);
    return 0;
}
