/* client/cli/bench/bench.h: one run of pareto bench: what to time, and the results so far. */
#pragma once

#include <jansson.h>

#include "client/cli/server.h"
#include "kernels/net.h"

typedef struct {
    const char *file, *model;
    double seconds;
    int64_t silences;
    bool json;
    pt_device_options device;
    const char *batches, *tokens; /* Lists of whole numbers, or NULL. */
    int64_t streams, connections;
    pt_server_options server;
} pt_bench_options;

typedef struct {
    const pt_bench_options *options;
    json_t *subject, *results;
} pt_bench;

/* Something to time. Only `call` is on the clock; `prepare`, if any, comes before each. */
typedef struct {
    const char *name;
    size_t rows;        /* Answered by one call. */
    size_t tokens;      /* In each row of a token model, else 0. */
    size_t connections; /* To a daemon, else 0. */
    pt_code (*prepare)(void *context, pt_error *err);
    pt_code (*call)(void *context, pt_error *err);
    void *context;
} pt_bench_job;

/* Says what is being timed, before the first result. `net` is empty for a daemon. */
void pt_bench_introduce(pt_bench *bench, const char *model, const char *version,
                        const char *backend, const char *device, const pt_net_info *net);
/* Times calls made back to back, and adds the result. */
pt_code pt_bench_time(pt_bench *bench, const pt_bench_job *job, pt_error *err);
/* Does that, then times calls that each follow a second of silence. */
pt_code pt_bench_time_with_silence(pt_bench *bench, const pt_bench_job *job, pt_error *err);

/* The engine in this process, on the model file. */
pt_code pt_bench_engine(pt_bench *bench, pt_error *err);
/* A running daemon, beside a bare echo. */
pt_code pt_bench_daemon(pt_bench *bench, pt_error *err);
/* A round trip of a Decide's size over loopback, to a thread that only answers. */
pt_code pt_bench_echo(pt_bench *bench, pt_error *err);
