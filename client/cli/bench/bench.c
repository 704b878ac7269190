/* client/cli/bench/bench.c: pareto bench. */
#include "client/cli/bench/bench.h"

#include "client/common/json_output.h"

static pt_code run(const void *parsed, pt_error *err) {
    const pt_bench_options *options = parsed;
    if (!options->file == !options->model)
        return pt_fail(err, PT_ERR_USAGE, "give either a MODEL_FILE, or a daemon's --model NAME");
    if (options->model && (options->batches || options->device.backend || options->device.isa))
        return pt_fail(err, PT_ERR_USAGE, "--backend, --isa and --batch are for a MODEL_FILE");
    pt_bench_options trial = *options;
    trial.server.trial = true;
    pt_bench bench = {.options = &trial, .results = json_array()};
    pt_code rc = options->file ? pt_bench_engine(&bench, err) : pt_bench_daemon(&bench, err);
    if (rc == PT_OK && options->json) {
        const bool whole = json_object_set(bench.subject, "results", bench.results) == 0;
        rc = pt_json_print(whole ? json_incref(bench.subject) : NULL, err);
    }
    json_decref(bench.results);
    json_decref(bench.subject);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION(NULL, "MODEL_FILE", TEXT, pt_bench_options, file),
     .help = "Time the engine in this process, on one thread."},
    {PT_OPTION("backend", "NAME", TEXT, pt_bench_options, device.backend),
     .help = "For a file: auto, cpu or opencl. Default: auto."},
    {PT_OPTION("isa", "NAME", TEXT, pt_bench_options, device.isa),
     .help = "For a file on the CPU: the instruction set, such as avx2. Default: the widest."},
    {PT_OPTION("batch", "LIST", TEXT, pt_bench_options, batches),
     .help = "For a file: rows in a call. Default: 1,16,256, and 1,8 for a token model."},
    {PT_OPTION("model", "NAME", TEXT, pt_bench_options, model),
     .help = "Time this model on a running daemon."},
    {PT_OPTION("streams", "N", WHOLE, pt_bench_options, streams), .max = 1e7,
     .help = "For a daemon: how many streams send a bar at the same moment; 0 for none."},
    {PT_OPTION("connections", "N", WHOLE, pt_bench_options, connections), .min = 1, .max = 1e5,
     .help = "Connections that those streams are spread over."},
    {PT_OPTION("tokens", "LIST", TEXT, pt_bench_options, tokens),
     .help = "Lengths of a token model's sequences. Default: its longest."},
    {PT_OPTION("seconds", "S", NUMBER, pt_bench_options, seconds), .max = 3600,
     .help = "How long to time each result. It makes at least three calls."},
    {PT_OPTION("silences", "N", WHOLE, pt_bench_options, silences), .max = 3600,
     .help = "How many calls to time after one idle second each; 0 for none."},
    {PT_OPTION("json", NULL, FLAG, pt_bench_options, json), .help = "Print JSON."},
    {.kind = PT_SETTING_NESTED,
     .offset = offsetof(pt_bench_options, server),
     .group = &pt_server_group},
};

static const pt_bench_options defaults = {
    .seconds = 1, .device = {.tune = true}, .silences = 3, .streams = 1000, .connections = 10};

PT_COMMAND(bench) = {
    .name = "bench",
    .summary = "Time a model file, or a running daemon",
    .description =
        "Gives the median and the 99th percentile of a call, on synthetic inputs that vary.\n"
        "For a daemon it times one Decide on a stream (Infer for other models), many streams "
        "sending "
        "their whole history, a bar closing for all of them at once, and a bare TCP echo on this "
        "host for comparison. That is real load, "
        "which the daemon journals as a trial and keeps out of its live scores.",
    .examples = "pareto bench eurusd.safetensors --backend cpu --batch 1,64\n"
                "pareto bench text.safetensors --tokens 128,1024 --silences 0\n"
                "pareto bench --model eurusd --streams 10000 --connections 100 --json\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults = &defaults,
    .arguments_size = sizeof defaults,
    .run = run,
};
