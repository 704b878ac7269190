/* client/lib/client.c: opening and closing a client. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/lib/stream.h"
#include "proto/address.h"

enum { DEFAULT_TIMEOUT_MS = 10000 };

static pareto_code configure(pareto_client *client, pareto_options options, pareto_error *err) {
    if (!options.server) options.server = PT_DEFAULT_ADDRESS;
    if (!options.timeout_ms) options.timeout_ms = DEFAULT_TIMEOUT_MS;
    client->timeout_ns = (uint64_t)options.timeout_ms * 1000000;
    client->arenas[0].budget = client->arenas[1].budget = PT_CALL_BUDGET_BYTES;
    pt_error cause;
    if (!options.token && pt_token_read(client->token, options.token_file, &cause) != PT_OK)
        return pt_failure(err, PARETO_INVALID, "%s", cause.message);
    if (options.token &&
        snprintf(client->token, PT_TOKEN_BYTES, "%s", options.token) >= PT_TOKEN_BYTES)
        return pt_failure(err, PARETO_INVALID, "a token has at most %d bytes", PT_TOKEN_BYTES - 1);
    if (!(client->server = strdup(options.server))) return pt_failure_memory(err);
    return (client->link = pt_link_new(&options, err)) ? PARETO_OK : err->code;
}

static pareto_client *open_client(const pareto_options *options, bool trial, pareto_error *err) {
    pareto_client *client = calloc(1, sizeof *client);
    if (!client) {
        pt_failure_memory(err);
        return NULL;
    }
    client->trial = trial;
    if (configure(client, options ? *options : (pareto_options){0}, err) == PARETO_OK &&
        pt_client_connect(client, err) == PARETO_OK)
        return client;
    pareto_close(client);
    return NULL;
}

pareto_client *pareto_open(const pareto_options *options, pareto_error *err) {
    return open_client(options, false, err);
}

pareto_client *pareto_open_trial(const pareto_options *options, pareto_error *err) {
    return open_client(options, true, err);
}

void pareto_close(pareto_client *client) {
    if (!client) return;
    pt_stream_free_all(client);
    pt_link_free(client->link);
    pt_arena_free(&client->arenas[0]);
    pt_arena_free(&client->arenas[1]);
    free(client->server);
    explicit_bzero(client->token, sizeof client->token);
    free(client);
}
