#include "client/cli/bench/load.h"

#include <stdlib.h>
#include <string.h>

#include "client/cli/bench/inputs.h"

enum {
    /* Requests in one write. With two such writes unanswered on a connection, the daemon always has
     * work and never owes so much that it stops reading. */
    BURST = 256,
    /* Bars that close before the streams start again. Each stream begins at one of as many places,
     * so that their bars differ. */
    ROUNDS = PT_BENCH_SPARE_BARS / 2,
};

typedef struct {
    pareto_client *client;
    size_t streams;
    char *frames;   /* The packed requests of some streams, end to end. */
    size_t *starts; /* Where each stream's request starts, and where the last one ends. */
} connection;

typedef struct {
    const pt_bench_market *market;
    connection *connections;
    size_t count, round;
    pt_arena arena;
    char *name; /* Of the stream, within the first connection's request. */
} load_test;

/* Packs this round's request for each stream from `first` up to `last`: its whole history in round
 * 0, and later two bars. */
static pt_code pack_requests(load_test *test, size_t index, size_t first, size_t last,
                             pt_error *err) {
    connection *peer = &test->connections[index];
    const size_t history = test->market->history;
    size_t size;
    free(peer->frames);
    peer->frames = NULL;
    FILE *out = open_memstream(&peer->frames, &size);
    bool packed = out != NULL;
    peer->starts[first] = 0;
    for (size_t stream = first; packed && stream < last; stream++) {
        const size_t end = history + (stream * test->count + index) % ROUNDS + test->round;
        packed = pt_bench_request_write(out, test->market, stream, end, test->round ? 2 : history,
                                        &test->arena);
        peer->starts[stream + 1] = (size_t)ftell(out);
    }
    if (out && fclose(out) != 0) packed = false;
    return packed ? PT_OK : pt_fail_memory(err);
}

static size_t at_most(size_t stream, const connection *peer) {
    return stream < peer->streams ? stream : peer->streams;
}

static pt_code send_requests(const connection *peer, size_t first, size_t count, pt_error *err) {
    const size_t start = peer->starts[at_most(first, peer)];
    const size_t end = peer->starts[at_most(first + count, peer)];
    pareto_error cause;
    if (pareto_send(peer->client, peer->frames + start, end - start, &cause)) return PT_OK;
    return pt_server_fail(err, &cause);
}

/* Unpacking would take a share of the processor from the daemon, so an answer that begins as a
 * decision does is only counted. */
static pt_code check_answer(const uint8_t *body, size_t size, pt_arena *arena, pt_error *err) {
    static const uint8_t decision_start[] = {1 << 3, PT_BENCH_REQUEST_ID,
                                             PARETO__V1__RESPONSE__RESULT_DECISION << 3 | 2};
    if (size > sizeof decision_start && memcmp(body, decision_start, sizeof decision_start) == 0)
        return PT_OK;
    const Pareto__V1__Response *response =
        pt_frame_unpack(&pareto__v1__response__descriptor, body, size, arena, err);
    if (response && response->result_case == PARETO__V1__RESPONSE__RESULT_DECISION) return PT_OK;
    const bool refused = response && response->result_case == PARETO__V1__RESPONSE__RESULT_ERROR;
    return pt_fail(err, PT_ERR_IO, "a stream got no decision: %s",
                   refused ? response->error->message : "the answer is something else");
}

static pt_code receive_answers(load_test *test, const connection *peer, size_t first, size_t count,
                               pt_error *err) {
    for (size_t i = first; i < at_most(first + count, peer); i++) {
        size_t size;
        pareto_error cause;
        const uint8_t *body = pareto_receive(peer->client, &size, &cause);
        if (!body) return pt_server_fail(err, &cause);
        if (check_answer(body, size, &test->arena, err) != PT_OK) return err->code;
    }
    return PT_OK;
}

/* One at a time, since they are large. */
static pt_code send_histories(load_test *test, size_t index, pt_error *err) {
    const connection *peer = &test->connections[index];
    for (size_t stream = 0; stream < peer->streams; stream++)
        if (pack_requests(test, index, stream, stream + 1, err) != PT_OK ||
            send_requests(peer, stream, 1, err) != PT_OK ||
            receive_answers(test, peer, stream, 1, err) != PT_OK)
            return err->code;
    return PT_OK;
}

static pt_code prepare_round(void *context, pt_error *err) {
    load_test *test = context;
    if (test->round == ROUNDS) test->round = 0;
    for (size_t i = 0; test->round == 0 && i < test->count; i++)
        if (send_histories(test, i, err) != PT_OK) return err->code;
    test->round++;
    for (size_t i = 0; i < test->count; i++)
        if (pack_requests(test, i, 0, test->connections[i].streams, err) != PT_OK) return err->code;
    return PT_OK;
}

static pt_code close_bar(void *context, pt_error *err) {
    load_test *test = context;
    const connection *peers = test->connections;
    for (size_t i = 0; i < test->count; i++)
        if (send_requests(&peers[i], 0, BURST, err) != PT_OK) return err->code;
    for (size_t first = 0; first < peers[0].streams; first += BURST)
        for (size_t i = 0; i < test->count; i++)
            if (send_requests(&peers[i], first + BURST, BURST, err) != PT_OK ||
                receive_answers(test, &peers[i], first, BURST, err) != PT_OK)
                return err->code;
    return PT_OK;
}

/* Packing a thousand histories would cost more than the daemon's work on them, so one request
 * serves all streams, under each one's name in turn. */
static pt_code prepare_histories(void *context, pt_error *err) {
    load_test *test = context;
    connection *first = test->connections;
    if (pack_requests(test, 0, 0, 1, err) != PT_OK) return err->code;
    test->name = pt_bench_request_name(first->frames, first->starts[1]);
    return PT_OK;
}

static pt_code reconnect(void *context, pt_error *err) {
    load_test *test = context;
    const connection *peers = test->connections;
    for (size_t stream = 0; stream <= peers[0].streams; stream++) {
        pt_bench_name_stream(test->name, stream);
        for (size_t i = 0; i < test->count; i++) {
            pareto_error cause;
            if (stream > 0 && receive_answers(test, &peers[i], stream - 1, 1, err) != PT_OK)
                return err->code;
            if (stream < peers[i].streams &&
                !pareto_send(peers[i].client, peers[0].frames, peers[0].starts[1], &cause))
                return pt_server_fail(err, &cause);
        }
    }
    return PT_OK;
}

static pt_code connect_all(load_test *test, const pt_bench_options *options, pt_error *err) {
    for (size_t i = 0; i < test->count; i++) {
        connection *peer = &test->connections[i];
        peer->streams = ((size_t)options->streams + test->count - 1 - i) / test->count;
        if (!(peer->starts = calloc(peer->streams + 1, sizeof *peer->starts)))
            return pt_fail_memory(err);
        if (!(peer->client = pt_server_open(&options->server, err))) return err->code;
    }
    return PT_OK;
}

pt_code pt_bench_load(pt_bench *bench, const pt_bench_market *market, pt_error *err) {
    const pt_bench_options *options = bench->options;
    const size_t streams = (size_t)options->streams, wanted = (size_t)options->connections;
    load_test test = {.market = market,
                      .arena.budget = SIZE_MAX / 2,
                      .count = wanted < streams ? wanted : streams};
    if (!test.count) return PT_OK;
    if (!(test.connections = calloc(test.count, sizeof *test.connections)))
        return pt_fail_memory(err);
    const pt_bench_job jobs[] = {
        {"reconnect", streams, 0, test.count, prepare_histories, reconnect, &test},
        {"bar_close", streams, 0, test.count, prepare_round, close_bar, &test},
    };
    pt_code rc = connect_all(&test, options, err);
    for (size_t i = 0; rc == PT_OK && i < sizeof jobs / sizeof *jobs; i++)
        rc = pt_bench_time(bench, &jobs[i], err);
    for (size_t i = 0; i < test.count; i++) {
        pareto_close(test.connections[i].client);
        free(test.connections[i].frames);
        free(test.connections[i].starts);
    }
    free(test.connections);
    pt_arena_free(&test.arena);
    return rc;
}
