/* client/cli/bench/engine.c: a model file on one thread, from host memory to host memory. */
#include <stdlib.h>
#include <string.h>

#include "client/cli/bench/bench.h"
#include "client/cli/bench/inputs.h"
#include "core/model/model.h"
#include "kernels/net.h"

enum { MAX_BATCH = 1 << 20, MAX_FLOATS = 1 << 30 };

typedef struct {
    pt_net *net;
    pt_batch batch;
    const float *inputs;
    size_t step, calls; /* Each call starts `step` floats after the one before. */
    float *outputs;
} workload;

static pt_code run_batch(void *context, pt_error *err) {
    workload *work = context;
    work->batch.inputs[0] = work->inputs + work->calls++ % PT_BENCH_VARIETY * work->step;
    return pt_net_run(work->net, 0, &work->batch, work->outputs, err);
}

/* Returns `units` rows or ids and room for `spare` floats more, in the device's fastest memory. */
static float *new_inputs(const pt_model *model, pt_device *device, size_t units, size_t spare,
                         pt_error *err) {
    const pt_market *market = pt_model_market(model);
    const size_t count = units * pt_model_input_size(model);
    float *values =
        market ? pt_bench_states(model, units) : pt_bench_values(count, pt_model_vocabulary(model));
    if (!values) pt_fail_memory(err);
    float *inputs = values ? pt_device_floats_new(device, count + spare, err) : NULL;
    if (inputs) memcpy(inputs, values, count * sizeof *inputs);
    free(values);
    return inputs;
}

static pt_code time_shape(pt_bench *bench, const pt_model *model, pt_device *device, pt_net *net,
                          size_t rows, size_t tokens, pt_error *err) {
    const size_t units = rows * (tokens ? tokens : 1);
    const size_t in = pt_model_input_size(model), out = pt_model_output_size(model);
    if (units > MAX_FLOATS / (in + out))
        return pt_fail(err, PT_ERR_TOO_LARGE, "a batch of %zu takes over 4 GiB", rows);
    float *inputs = new_inputs(model, device, units + PT_BENCH_VARIETY, units * out, err);
    if (!inputs) return err->code;
    uint32_t *lengths = calloc(rows, sizeof *lengths);
    for (size_t i = 0; lengths && i < rows; i++) lengths[i] = (uint32_t)tokens;
    workload work = {.net = net,
                     .batch = {.rows = rows, .lengths = tokens ? lengths : NULL},
                     .inputs = inputs,
                     .step = in,
                     .outputs = inputs + (units + PT_BENCH_VARIETY) * in};
    const pt_bench_job job = {
        .name = "engine", .rows = rows, .tokens = tokens, .call = run_batch, .context = &work};
    pt_code rc;
    if (!lengths)
        rc = pt_fail_memory(err);
    else
        rc = (rows == 1 ? pt_bench_time_with_silence : pt_bench_time)(bench, &job, err);
    free(lengths);
    pt_device_floats_free(device, inputs);
    return rc;
}

static pt_code time_shapes(pt_bench *bench, const pt_model *model, pt_device *device,
                           pt_error *err) {
    const pt_bench_options *options = bench->options;
    const size_t max_tokens = pt_model_max_tokens(model);
    const char *usual_batches = max_tokens ? "1,8" : "1,16,256";
    pt_bench_sizes batches, lengths;
    if (pt_bench_parse_lengths(&lengths, options->tokens, max_tokens, err) != PT_OK ||
        pt_bench_parse_sizes(&batches, "--batch",
                             options->batches ? options->batches : usual_batches, MAX_BATCH,
                             err) != PT_OK)
        return err->code;
    pt_net *net = pt_net_new(device, pt_model_program(model), pt_model_params(model), 1, err);
    if (!net) return err->code;
    const pt_device_info *info = pt_device_describe(device);
    pt_bench_introduce(bench, options->file, pt_model_version(model), info->backend, info->name,
                       pt_net_describe(net));
    pt_code rc = PT_OK;
    for (size_t i = 0; i < lengths.count; i++)
        for (size_t j = 0; j < batches.count && rc == PT_OK; j++)
            rc = time_shape(bench, model, device, net, batches.values[j], lengths.values[i], err);
    pt_net_free(net);
    return rc;
}

pt_code pt_bench_engine(pt_bench *bench, pt_error *err) {
    pt_model *model = pt_model_load(bench->options->file, err);
    pt_device *device = model ? pt_device_open(&bench->options->device, err) : NULL;
    const pt_code rc = device ? time_shapes(bench, model, device, err) : err->code;
    pt_device_close(device);
    pt_model_free(model);
    return rc;
}
