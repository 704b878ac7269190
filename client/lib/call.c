#include "client/lib/call.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"

enum {
    NS_PER_MS = 1000000,
    OPENING_ATTEMPTS = 3,
    FIRST_PAUSE_MS = 10,
    LONGEST_PAUSE_MS = 1000,
};

/* A request, packed once for all its attempts. */
typedef struct {
    uint64_t id;
    uint8_t *frame;
    size_t size;
    Pareto__V1__Response__ResultCase expected;
} parcel;

/* Starts the time-out. A child of fork must not read its parent's answers, so it drops its copy of
 * the socket. That sends nothing, with TLS either, and leaves the parent's connection as it is. */
static void renew(pareto_client *client) {
    client->deadline_ns = pt_clock_ns() + client->timeout_ns;
    const pid_t process = getpid();
    if (process == client->process) return;
    client->process = process;
    client->jitter = client->deadline_ns;
    pt_link_disconnect(client->link);
}

void pt_client_begin(pareto_client *client) {
    renew(client);
    if (client->pipelining) pt_link_disconnect(client->link); /* Answers may still be on the way. */
    client->pipelining = false;
    client->arena = &client->arenas[client->arena == client->arenas];
    pt_arena_reset(client->arena);
}

void *pt_client_alloc(pareto_client *client, size_t count, size_t size, pareto_error *err) {
    const bool fits = count <= PT_CALL_BUDGET_BYTES / size;
    void *memory = fits ? pt_arena_alloc(client->arena, count * size) : NULL;
    if (memory) return memory;
    if (client->arena->failure == PT_ERR_MEMORY)
        pt_failure_memory(err);
    else
        pt_failure(err, PARETO_TOO_LARGE, "the call takes over %d bytes", PT_CALL_BUDGET_BYTES);
    return NULL;
}

static pareto_code pack(pareto_client *client, Pareto__V1__Request *request, parcel *out,
                        pareto_error *err) {
    const uint64_t timeout_us = client->timeout_ns / 1000;
    request->id = out->id = ++client->last_id;
    request->timeout_us = timeout_us <= UINT32_MAX ? (uint32_t)timeout_us : 0;
    out->frame = pt_client_alloc(client, pt_frame_size(&request->base), 1, err);
    if (!out->frame) return err->code;
    out->size = pt_frame_pack(&request->base, out->frame);
    return PARETO_OK;
}

static void take_refusal(const Pareto__V1__Error *error, pareto_error *err) {
    const int code = (int)error->code;
    const bool known = code > PARETO_OK && code <= PARETO_UNAVAILABLE;
    pt_failure(err, known ? (pareto_code)code : PARETO_BAD_ANSWER, "%s", error->message);
    err->bars_needed = error->bars_needed;
}

/* Drops a connection that failed, and says in err whose it was. */
static const Pareto__V1__Response *hang_up(pareto_client *client, pareto_error *err) {
    const pareto_error cause = *err;
    pt_link_disconnect(client->link);
    pt_failure(err, cause.code, "%s: %s", client->server, cause.message);
    return NULL;
}

static const Pareto__V1__Response *receive(pareto_client *client, pareto_error *err) {
    size_t size;
    pt_link_expect_answer(client->link);
    const uint8_t *body = pt_link_receive(client->link, &size, client->deadline_ns, err);
    if (!body) return NULL;
    pt_error cause;
    const Pareto__V1__Response *response =
        pt_frame_unpack(&pareto__v1__response__descriptor, body, size, client->arena, &cause);
    if (!response)
        pt_failure(err, cause.code == PT_ERR_MEMORY ? PARETO_NO_MEMORY : PARETO_BAD_ANSWER, "%s",
                   cause.message);
    return response;
}

/* One attempt, on a connected link. */
static const Pareto__V1__Response *exchange(pareto_client *client, const parcel *request,
                                            pareto_error *err) {
    const pareto_code sent =
        pt_link_send(client->link, request->frame, request->size, client->deadline_ns, err);
    /* A daemon that hangs up in the middle of a request has often said why. */
    if (sent == PARETO_TIMED_OUT) return hang_up(client, err);
    const Pareto__V1__Response *response = receive(client, err);
    if (!response) return hang_up(client, err);
    const bool ours = response->id == request->id && sent == PARETO_OK;
    if (ours && response->result_case == request->expected) return response;
    if (response->result_case != PARETO__V1__RESPONSE__RESULT_ERROR || !response->error) {
        pt_failure(err, PARETO_BAD_ANSWER, "the answer does not match the request");
        return hang_up(client, err);
    }
    take_refusal(response->error, err);
    /* Behind a balancer, the next connection may reach a replica that is available. */
    return ours && err->code != PARETO_UNAVAILABLE ? NULL : hang_up(client, err);
}

static pareto_code connect_and_greet(pareto_client *client, pareto_error *err) {
    Pareto__V1__Hello hello = PARETO__V1__HELLO__INIT;
    hello.token = client->token;
    hello.trial = client->trial;
    Pareto__V1__Request request = PARETO__V1__REQUEST__INIT;
    request.call_case = PARETO__V1__REQUEST__CALL_HELLO;
    request.hello = &hello;
    parcel greeting = {.expected = PARETO__V1__RESPONSE__RESULT_WELCOME};
    if (pack(client, &request, &greeting, err) != PARETO_OK) return err->code;
    const bool connected = pt_link_connect(client->link, client->deadline_ns, err) == PARETO_OK;
    const bool welcome = connected ? exchange(client, &greeting, err) : hang_up(client, err);
    explicit_bzero(greeting.frame, greeting.size);
    if (welcome) return PARETO_OK;
    pt_link_disconnect(client->link);
    /* A daemon that expects a handshake hangs up without a word. */
    if (connected && err->code == PARETO_UNAVAILABLE && !pt_link_is_secure(client->link))
        strncat(err->message, " (does it want TLS?)",
                sizeof err->message - 1 - strlen(err->message));
    return err->code;
}

/* Sleeps from half to all of the pause, so that clients who lost the same daemon spread out. False
 * if no time would be left afterwards. */
static bool back_off(pareto_client *client, uint64_t pause_ms) {
    const uint64_t half_ns = pause_ms * NS_PER_MS / 2;
    const uint64_t wake_ns =
        pt_clock_ns() + half_ns + pt_random_below(&client->jitter, half_ns + 1);
    if (wake_ns >= client->deadline_ns) return false;
    const struct timespec wake = {(time_t)(wake_ns / 1000000000), (long)(wake_ns % 1000000000)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL) == EINTR) continue;
    return true;
}

const Pareto__V1__Response *pt_client_call(pareto_client *client, Pareto__V1__Request *request,
                                           Pareto__V1__Response__ResultCase expected,
                                           pareto_error *err) {
    if (!request->n_forget) {
        request->forget = client->streams.closed_names;
        request->n_forget = client->streams.closed_count;
        client->streams.closed_count = 0;
    }
    parcel packed = {.expected = expected};
    if (pack(client, request, &packed, err) != PARETO_OK) return NULL;
    for (uint64_t pause_ms = 0;; pause_ms = pause_ms ? 2 * pause_ms : FIRST_PAUSE_MS) {
        if (pt_link_is_connected(client->link) || connect_and_greet(client, err) == PARETO_OK) {
            const Pareto__V1__Response *response = exchange(client, &packed, err);
            if (response) return response;
        }
        if (pause_ms > LONGEST_PAUSE_MS) pause_ms = LONGEST_PAUSE_MS;
        if (err->code != PARETO_UNAVAILABLE && err->code != PARETO_OVERLOADED) return NULL;
        if (!back_off(client, pause_ms)) return NULL;
    }
}

/* A balancer may hand the first attempt to a replica that is just dying. A wrong address should
 * still fail at once, so the attempts are few. */
pareto_code pt_client_connect(pareto_client *client, pareto_error *err) {
    pt_client_begin(client);
    for (int attempt = 1;; attempt++) {
        const pareto_code code = connect_and_greet(client, err);
        if (code != PARETO_UNAVAILABLE || attempt == OPENING_ATTEMPTS ||
            !back_off(client, FIRST_PAUSE_MS))
            return code;
    }
}

bool pareto_send(pareto_client *client, const void *frames, size_t size, pareto_error *err) {
    renew(client);
    if (!pt_link_is_connected(client->link)) {
        pt_client_begin(client);
        if (connect_and_greet(client, err) != PARETO_OK) return false;
    }
    client->pipelining = true;
    return pt_link_send(client->link, frames, size, client->deadline_ns, err) == PARETO_OK ||
           hang_up(client, err);
}

const void *pareto_receive(pareto_client *client, size_t *size, pareto_error *err) {
    renew(client);
    if (!client->pipelining || !pt_link_is_connected(client->link)) {
        pt_failure(err, PARETO_INVALID, "pareto_send has sent nothing on this connection");
        return NULL;
    }
    const uint8_t *body = pt_link_receive(client->link, size, client->deadline_ns, err);
    if (!body) hang_up(client, err);
    return body;
}
