#include "client/cli/bench/load.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "client/cli/bench/inputs.h"
#include "client/lib/decide.h"

enum {
    /* Requests in one write. With two such writes unanswered on a connection, the daemon always has
     * work and never owes so much that it stops reading. */
    BURST = 256,
    ROUNDS = PT_BENCH_SPARE_BARS / 2, /* The other half makes the streams' bars differ. */
    REQUEST_ID = 1,
};

typedef struct {
    pareto_client *client;
    size_t streams;
    uint8_t **frames; /* Where each stream's next request starts, and where the last one ends. */
} connection;

typedef struct {
    const pt_bench_market *market;
    connection *connections;
    size_t count, round;
    pareto_error cause;
} load;

/* The question of a stream in this round: its whole history in the first, and later two bars. */
static pt_question question_of(const load *all, size_t index, size_t stream, char name[24]) {
    const pt_bench_market *market = all->market;
    const size_t end = market->bars_needed + (stream * all->count + index) % ROUNDS + all->round;
    const size_t count = all->round ? 2 : market->bars_needed;
    snprintf(name, 24, "%zu", stream);
    return (pt_question){.model = market->model,
                         .symbol = market->symbol,
                         .stream = name,
                         .newer = {market->bars + end - count, count},
                         .account = &pt_bench_account};
}

static bool send_histories(load *all, size_t index) {
    const connection *peer = &all->connections[index];
    for (size_t stream = 0; stream < peer->streams; stream++) {
        char name[24];
        const pt_question question = question_of(all, index, stream, name);
        pt_client_begin(peer->client);
        if (!pt_question_ask(peer->client, &question, &all->cause)) return false;
    }
    return true;
}

static bool pack_requests(load *all, size_t index) {
    const connection *peer = &all->connections[index];
    const size_t most_bytes = 256 + strlen(all->market->model) + strlen(all->market->symbol);
    pt_client_begin(peer->client);
    peer->frames[0] = pt_client_alloc(peer->client, peer->streams, most_bytes, &all->cause);
    if (!peer->frames[0]) return false;
    for (size_t stream = 0; stream < peer->streams; stream++) {
        char name[24];
        const pt_question question = question_of(all, index, stream, name);
        Pareto__V1__Request *request = pt_question_request(peer->client, &question, &all->cause);
        if (!request) return false;
        request->id = REQUEST_ID;
        peer->frames[stream + 1] =
            peer->frames[stream] + pt_frame_pack(&request->base, peer->frames[stream]);
    }
    return true;
}

static pt_code prepare_round(void *context, pt_error *err) {
    load *all = context;
    if (all->round == ROUNDS) all->round = 0;
    bool ready = true;
    for (size_t i = 0; ready && all->round == 0 && i < all->count; i++)
        ready = send_histories(all, i);
    all->round++;
    for (size_t i = 0; ready && i < all->count; i++) ready = pack_requests(all, i);
    return ready ? PT_OK : pt_server_fail(err, &all->cause);
}

static size_t at_most(size_t index, const connection *peer) {
    return index < peer->streams ? index : peer->streams;
}

static bool send_burst(const connection *peer, size_t first, pareto_error *err) {
    const uint8_t *start = peer->frames[at_most(first, peer)];
    const uint8_t *end = peer->frames[at_most(first + BURST, peer)];
    return pt_link_send(peer->client->link, start, (size_t)(end - start),
                        pt_clock_ns() + peer->client->timeout_ns, err) == PARETO_OK;
}

/* Unpacking would take a share of the processor from the daemon, so an answer that begins as a
 * decision does is only counted. */
static bool check_answer(const connection *peer, const uint8_t *body, size_t size,
                         pareto_error *err) {
    static const uint8_t decision_start[] = {1 << 3, REQUEST_ID,
                                             PARETO__V1__RESPONSE__RESULT_DECISION << 3 | 2};
    if (size > sizeof decision_start && memcmp(body, decision_start, sizeof decision_start) == 0)
        return true;
    pt_error cause;
    const Pareto__V1__Response *response =
        pt_frame_unpack(&pareto__v1__response__descriptor, body, size, peer->client->arena, &cause);
    if (response && response->result_case == PARETO__V1__RESPONSE__RESULT_DECISION) return true;
    const bool refused = response && response->result_case == PARETO__V1__RESPONSE__RESULT_ERROR;
    pt_failure(err, PARETO_BAD_ANSWER, "a stream got no decision: %s",
               refused ? response->error->message : "the answer is something else");
    return false;
}

static bool receive_burst(const connection *peer, size_t first, pareto_error *err) {
    const uint64_t deadline_ns = pt_clock_ns() + peer->client->timeout_ns;
    for (size_t i = first; i < at_most(first + BURST, peer); i++) {
        size_t size;
        const uint8_t *body = pt_link_receive(peer->client->link, &size, deadline_ns, err);
        if (!body || !check_answer(peer, body, size, err)) return false;
    }
    return true;
}

static pt_code close_bar(void *context, pt_error *err) {
    load *all = context;
    bool going = true;
    for (size_t i = 0; going && i < all->count; i++)
        going = send_burst(&all->connections[i], 0, &all->cause);
    for (size_t first = 0; first < all->connections[0].streams; first += BURST)
        for (size_t i = 0; going && i < all->count; i++)
            going = send_burst(&all->connections[i], first + BURST, &all->cause) &&
                    receive_burst(&all->connections[i], first, &all->cause);
    return going ? PT_OK : pt_server_fail(err, &all->cause);
}

static pt_code connect_all(load *all, const pt_bench_options *options, pt_error *err) {
    for (size_t i = 0; i < all->count; i++) {
        connection *peer = &all->connections[i];
        peer->streams = ((size_t)options->streams + all->count - 1 - i) / all->count;
        if (!(peer->frames = calloc(peer->streams + 1, sizeof *peer->frames)))
            return pt_fail_memory(err);
        if (!(peer->client = pt_server_open(&options->server, err))) return err->code;
    }
    return PT_OK;
}

pt_code pt_bench_load(pt_bench *bench, const pt_bench_market *market, pt_error *err) {
    const pt_bench_options *options = bench->options;
    const size_t streams = (size_t)options->streams, wanted = (size_t)options->connections;
    load all = {.market = market, .count = wanted < streams ? wanted : streams};
    if (!all.count) return PT_OK;
    if (!(all.connections = calloc(all.count, sizeof *all.connections))) return pt_fail_memory(err);
    const pt_bench_job job = {.name = "bar_close",
                              .rows = streams,
                              .connections = all.count,
                              .prepare = prepare_round,
                              .call = close_bar,
                              .context = &all};
    pt_code rc = connect_all(&all, options, err);
    if (rc == PT_OK) rc = pt_bench_time(bench, &job, err);
    for (size_t i = 0; i < all.count; i++) {
        pareto_close(all.connections[i].client);
        free(all.connections[i].frames);
    }
    free(all.connections);
    return rc;
}
