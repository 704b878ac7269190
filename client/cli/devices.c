/* client/cli/devices.c: pareto devices. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "client/cli/command.h"
#include "client/cli/device_trial.h"
#include "client/common/json_output.h"
#include "core/model/base.h"

/* The highest that engine.gpu_work takes, and more than any request. */
static const double NEVER_WORK = 1e15;

typedef struct {
    const char *model;
    double seconds;
    bool json;
} arguments;

typedef struct {
    pt_error no_gpu;
    size_t count;
    pt_device_entry entries[PT_DEVICE_LIST_SIZE];
    pt_device_trial cpu, trials[PT_DEVICE_LIST_SIZE];
} survey;

/* Why `auto` leaves a device alone, or NULL. */
static const char *why_unused(const survey *s, size_t i) {
    if (s->entries[i].flaw) return s->entries[i].flaw;
    if (!s->entries[i].gpu) return "it is not a GPU";
    if (i > 0) return "another GPU ranks higher";
    return s->no_gpu.code != PT_OK ? s->no_gpu.message : NULL;
}

/* Negative if no GPU is used. */
static double advised_work(const survey *s) {
    if (!s->count || why_unused(s, 0) || s->trials->failure.code != PT_OK) return -1;
    return fmin(floor(pt_device_trial_crossover(s->trials, &s->cpu)), NEVER_WORK);
}

static void print_line(const char *label, const char *text) {
    fputs(label, stdout);
    pt_text_print(stdout, text);
    putchar('\n');
}

static void print_entry(const survey *s, size_t i) {
    const pt_device_entry *entry = &s->entries[i];
    printf("\nOpenCL %zu: ", i + 1);
    print_line("", entry->name);
    printf("  %zu units, %.1f GiB, ", entry->units, (double)entry->memory_bytes / 0x1p30);
    print_line("driver ", entry->driver);
    if (why_unused(s, i))
        print_line("  Not used by --backend auto: ", why_unused(s, i));
    else
        puts("  Used by --backend auto, for the models that pass its check");
}

static void print_trial(const pt_device_trial *trial) {
    if (trial->failure.code != PT_OK)
        print_line("  FAILED: ", trial->failure.message);
    else
        printf("  Its answers agree with the CPU's, to %.1g of their size\n", trial->error);
    if (*trial->net.launches) print_line("  Runs with ", trial->net.launches);
    if (*trial->net.fault) print_line("  A kernel is left out: ", trial->net.fault);
}

static void print_time(const pt_device_trial *trial, size_t k) {
    if (k < trial->size_count)
        printf(" %11.1f", trial->median_us[k]);
    else
        printf(" %11s", "-");
}

static void print_times(const survey *s) {
    printf("\nMicroseconds a call, copies included; the CPU uses one thread.\n%7s %11s", "rows",
           "CPU");
    size_t sizes = s->cpu.size_count;
    for (size_t i = 0; i < s->count; i++) {
        printf("   OpenCL %2zu", i + 1);
        if (s->trials[i].size_count > sizes) sizes = s->trials[i].size_count;
    }
    for (size_t k = 0; k < sizes; k++) {
        printf("\n%7zu", (size_t)1 << k);
        print_time(&s->cpu, k);
        for (size_t i = 0; i < s->count; i++) print_time(&s->trials[i], k);
    }
    puts("\n");
}

static void print_cpu(const survey *s, const char *model) {
    print_line("Model: ", model);
    print_line("\nCPU: ", s->cpu.device.name);
    fputs("  Instruction sets:", stdout);
    for (size_t i = 0; pt_device_isa(i); i++) printf(" %s", pt_device_isa(i));
    putchar('\n');
}

static void print_summary(const survey *s) {
    print_times(s);
    const double work = advised_work(s);
    if (s->no_gpu.code != PT_OK)
        print_line("No GPU is used: ", s->no_gpu.message);
    else if (work >= 0)
        printf("%s. In paretod.yaml:\n  engine: {gpu_work: %.0f}\n",
               work < NEVER_WORK ? "The GPU pays from this many multiply-adds on"
                                 : "The GPU was not faster for the largest batch",
               work);
}

static json_t *times_json(const pt_device_trial *trial) {
    json_t *times = json_array();
    for (size_t k = 0; k < trial->size_count; k++)
        times = pt_json_append(times, json_pack("{sI sf sf}", "rows", (json_int_t)1 << k, "work",
                                                trial->work[k], "median_us", trial->median_us[k]));
    return times;
}

static const char *unless_empty(const char *text) { return *text ? text : NULL; }

static json_t *device_json(const survey *s, size_t i) {
    const pt_device_entry *entry = &s->entries[i];
    const pt_device_trial *trial = &s->trials[i];
    const bool agrees = !entry->flaw && trial->failure.code == PT_OK;
    return json_pack("{ss ss sb sI sI ss? sb so? ss? ss? ss? so}", "name", entry->name, "driver",
                     entry->driver, "gpu", entry->gpu, "units", (json_int_t)entry->units,
                     "memory_bytes", (json_int_t)entry->memory_bytes, "unused", why_unused(s, i),
                     "agrees", agrees, "error", agrees ? json_real(trial->error) : NULL, "failure",
                     unless_empty(trial->failure.message), "launches",
                     unless_empty(trial->net.launches), "left_out", unless_empty(trial->net.fault),
                     "times", times_json(trial));
}

static json_t *survey_json(const survey *s) {
    json_t *devices = json_array();
    for (size_t i = 0; i < s->count; i++) devices = pt_json_append(devices, device_json(s, i));
    const double work = advised_work(s);
    return json_pack("{s{ss so} so ss? so?}", "cpu", "name", s->cpu.device.name, "times",
                     times_json(&s->cpu), "opencl", devices, "no_gpu",
                     unless_empty(s->no_gpu.message), "gpu_work",
                     work >= 0 ? json_real(work) : NULL);
}

/* Each line is out before the next slow step, in case a driver hangs in it. */
static void try_device(survey *s, size_t i, const arguments *a, const pt_model *model) {
    if (!a->json) print_entry(s, i);
    if (s->entries[i].flaw) return;
    fflush(stdout);
    if (s->entries[i].gpu)
        fprintf(stderr, "Compiling for OpenCL %zu; the first time takes a while.\n", i + 1);
    const pt_device_options options = {.backend = "opencl", .number = i + 1, .tune = true};
    pt_device_trial_run(&s->trials[i], &options, model, a->seconds);
    if (!a->json) print_trial(&s->trials[i]);
}

static pt_code take_survey(survey *s, const arguments *a, const pt_model *model, pt_error *err) {
    pt_device_trial_run(&s->cpu, &(pt_device_options){.backend = "cpu"}, model, a->seconds);
    if (s->cpu.failure.code != PT_OK) return (*err = s->cpu.failure).code;
    if (!a->json) print_cpu(s, a->model ? a->model : PT_BASE_MODEL_NAME);
    fflush(stdout);
    s->count = pt_device_list(s->entries, &s->no_gpu);
    for (size_t i = 0; i < s->count; i++) try_device(s, i, a, model);
    if (!a->json)
        print_summary(s);
    else if (pt_json_print(survey_json(s), err) != PT_OK)
        return err->code;
    for (size_t i = 0; i < s->count; i++)
        if (s->trials[i].failure.code != PT_OK)
            return pt_fail(err, PT_ERR_DEVICE, "OpenCL device %zu failed its check", i + 1);
    return PT_OK;
}

static pt_code run(const void *parsed, pt_error *err) {
    const arguments *a = parsed;
    pt_model *model = a->model ? pt_model_load(a->model, err) : pt_base_model(err);
    if (!model) return err->code;
    survey *s = calloc(1, sizeof *s);
    const pt_code rc = s ? take_survey(s, a, model, err) : pt_fail_memory(err);
    free(s);
    pt_model_free(model);
    return rc;
}

static const pt_setting options[] = {
    {PT_OPTION("model", "FILE", TEXT, arguments, model),
     .help = "Check and time this model. Default: the built-in one."},
    {PT_OPTION("seconds", "S", NUMBER, arguments, seconds), .max = 60,
     .help = "How long to time each size of batch; there are at least three calls."},
    {PT_OPTION("json", NULL, FLAG, arguments, json), .help = "Print JSON."},
};

static const arguments defaults = {.seconds = 0.05};

PT_COMMAND(devices) = {
    .name = "devices",
    .summary = "List, check and time the CPU and each OpenCL device",
    .description =
        "Says which device the daemon would use, and why not the others. It compares each "
        "one's answers with the CPU's, times batches of every size, and recommends a value "
        "for the daemon's engine.gpu_work. The exit status is 1 if a device fails.",
    .examples = "pareto devices\n"
                "pareto devices --model eurusd.safetensors --json\n",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .defaults = &defaults,
    .arguments_size = sizeof defaults,
    .run = run,
};
