/* client/cli/bench/daemon.c: one call at a time to a running daemon, through the library. */
#include <stdlib.h>
#include <string.h>

#include "client/cli/bench/inputs.h"
#include "client/cli/bench/load.h"

typedef struct {
    const pt_bench_market *market;
    pareto_stream *stream;
    size_t end; /* The bars before it have been sent. */
} trader;

typedef struct {
    pareto_client *client;
    const char *model;
    const float *values;
    const uint32_t *ids; /* NULL unless it is a token model. */
    size_t size, calls;  /* Values or ids in one call. */
} researcher;

static pt_code send_bars(trader *user, size_t count, pt_error *err) {
    pareto_error cause;
    const pareto_bar *bars = user->market->bars + user->end - count;
    if (pareto_stream_decide_with(user->stream, bars, count, &pt_bench_account,
                                  &user->market->extras, &cause))
        return PT_OK;
    return pt_server_fail(err, &cause);
}

/* Starts the market again when its bars run out. */
static pt_code prepare_bar(void *context, pt_error *err) {
    trader *user = context;
    const size_t history = user->market->history;
    if (user->end && user->end < history + PT_BENCH_SPARE_BARS) return PT_OK;
    user->end = history;
    return send_bars(user, history, err);
}

static pt_code decide(void *context, pt_error *err) {
    trader *user = context;
    user->end++;
    return send_bars(user, 2, err);
}

static pt_code time_market(pt_bench *bench, pareto_client *client, const pt_bench_market *market,
                           pt_error *err) {
    pareto_error cause;
    trader user = {market, pareto_stream_open(client, market->model, market->symbol, &cause), 0};
    if (!user.stream) return pt_server_fail(err, &cause);
    const pt_bench_job job = {.name = "decide",
                              .rows = 1,
                              .connections = 1,
                              .prepare = prepare_bar,
                              .call = decide,
                              .context = &user};
    if (pt_bench_time_with_silence(bench, &job, err) != PT_OK) return err->code;
    return pt_bench_load(bench, market, err);
}

static pt_code time_decide(pt_bench *bench, pareto_client *client, const pareto_model *model,
                           const pareto_model_details *details, pt_error *err) {
    enum { HOUR = 3600 }; /* For a model that takes any timeframe. */
    const size_t history = details->bars_wanted, count = history + PT_BENCH_SPARE_BARS;
    char *symbol = strdup(model->symbol);
    pareto_bar *bars =
        pt_bench_bars(count, model->timeframe_seconds ? model->timeframe_seconds : HOUR);
    /* Positive, as an input that is another market's price must be. */
    double *inputs = calloc(count * details->input_count + 1, sizeof *inputs);
    for (size_t i = 0; inputs && i < count * details->input_count; i++) inputs[i] = 1;
    const pt_bench_market market = {bench->options->model,
                                    symbol,
                                    bars,
                                    history,
                                    {.inputs = inputs, .input_count = details->input_count}};
    const pt_code rc =
        symbol && bars && inputs ? time_market(bench, client, &market, err) : pt_fail_memory(err);
    free(inputs);
    free(bars);
    free(symbol);
    return rc;
}

static pt_code infer(void *context, pt_error *err) {
    researcher *user = context;
    const size_t start = user->calls++ % PT_BENCH_VARIETY;
    pareto_error cause;
    const pareto_outputs *outputs =
        user->ids
            ? pareto_infer_tokens(user->client, user->model,
                                  &(pareto_sequence){user->ids + start, user->size}, 1, &cause)
            : pareto_infer(user->client, user->model, user->values + start, user->size, &cause);
    return outputs ? PT_OK : pt_server_fail(err, &cause);
}

static pt_code time_infer(pt_bench *bench, pareto_client *client, size_t size, uint32_t vocabulary,
                          pt_error *err) {
    const size_t count = size + PT_BENCH_VARIETY;
    float *values = pt_bench_values(count, vocabulary);
    uint32_t *ids = values ? calloc(count, sizeof *ids) : NULL;
    for (size_t i = 0; ids && vocabulary && i < count; i++) ids[i] = (uint32_t)values[i];
    researcher user = {client, bench->options->model, values, vocabulary ? ids : NULL, size, 0};
    const pt_bench_job job = {.name = "infer",
                              .rows = 1,
                              .tokens = vocabulary ? size : 0,
                              .connections = 1,
                              .call = infer,
                              .context = &user};
    const pt_code rc = ids ? pt_bench_time_with_silence(bench, &job, err) : pt_fail_memory(err);
    free(ids);
    free(values);
    return rc;
}

static pt_code time_model(pt_bench *bench, pareto_client *client, const pareto_model *model,
                          const pareto_model_details *details, pt_error *err) {
    pt_bench_sizes lengths;
    if (pt_bench_parse_lengths(&lengths, bench->options->tokens, model->max_tokens, err) != PT_OK)
        return err->code;
    pt_bench_introduce(bench, model->name, model->version, model->backend, model->device,
                       &(pt_net_info){0});
    if (model->bars_needed) return time_decide(bench, client, model, details, err);
    if (!model->max_tokens) return time_infer(bench, client, model->input_size, 0, err);
    const uint32_t vocabulary = model->vocabulary; /* The calls outlast the model's description. */
    pt_code rc = PT_OK;
    for (size_t i = 0; i < lengths.count && rc == PT_OK; i++)
        rc = time_infer(bench, client, lengths.values[i], vocabulary, err);
    return rc;
}

pt_code pt_bench_daemon(pt_bench *bench, pt_error *err) {
    const pt_bench_options *options = bench->options;
    pareto_client *client = pt_server_open(&options->server, err);
    const pareto_model_details *details = NULL;
    const pareto_model *model =
        client ? pt_server_find_model(client, options->model, &details, err) : NULL;
    const pt_code rc = model ? time_model(bench, client, model, details, err) : err->code;
    pareto_close(client);
    return rc == PT_OK ? pt_bench_echo(bench, err) : rc;
}
