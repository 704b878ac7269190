/* client/lib/call.h: one call and its answer, over as many connections as that takes. */
#pragma once

#include <sys/types.h>

#include "client/lib/link.h"
#include "proto/frame.h"
#include "proto/token.h"

enum { PT_CALL_BUDGET_BYTES = 1 << 30 };

/* A client's streams. Closed ones wait among the spares, so that their names are used again. */
typedef struct {
    pareto_stream *all, *spares;
    unsigned count;
    char **closed_names; /* For the next request to free in the daemon; room for `count`. */
    size_t closed_count;
} pt_stream_pool;

struct pareto_client {
    pt_link *link;
    char *server;
    char token[PT_TOKEN_BYTES];
    uint64_t timeout_ns, deadline_ns;
    uint64_t last_id, jitter;
    pid_t process;              /* The one that the connection belongs to. */
    bool trial;                 /* Each of its connections says so. */
    bool pipelining;            /* The connection has carried the caller's own frames. */
    pt_arena arenas[2], *arena; /* Calls take turns, so that a result outlives the next call. */
    pt_stream_pool streams;
};

/* Makes a new client's first connection. */
pareto_code pt_client_connect(pareto_client *client, pareto_error *err);
/* Starts a public call: its time, and its memory. */
void pt_client_begin(pareto_client *client);
/* Returns count items that live as long as the call's result, or NULL with err set. */
void *pt_client_alloc(pareto_client *client, size_t count, size_t size, pareto_error *err);
/* Numbers the request and returns the answer, which has the expected kind, or NULL with err set.
 * Every request is safe to repeat, so it does while the daemon is away or too busy. */
const Pareto__V1__Response *pt_client_call(pareto_client *client, Pareto__V1__Request *request,
                                           Pareto__V1__Response__ResultCase expected,
                                           pareto_error *err);
