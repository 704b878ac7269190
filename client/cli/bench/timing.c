/* client/cli/bench/timing.c: from a job's calls to a row of results. */
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sort.h"
#include "base/text.h"
#include "client/cli/bench/bench.h"
#include "client/common/json_output.h"

enum { LEAST_CALLS = 3, MOST_CALLS = 1 << 22 };

/* Calls go on until both of the minimums are met. */
typedef struct {
    const char *suffix;
    size_t calls;
    double seconds;
    unsigned pause_s;
} schedule;

static void print_line(const char *label, const char *text) {
    if (!*text) return;
    printf("\n%s", label);
    pt_text_print(stdout, text);
}

void pt_bench_introduce(pt_bench *bench, const char *model, const char *version,
                        const char *backend, const char *device, const pt_net_info *net) {
    bench->subject =
        json_pack("{ss ss ss ss ss? ss?}", "model", model, "version", version, "backend", backend,
                  "device", device, "launches", *net->launches ? net->launches : NULL, "left_out",
                  *net->fault ? net->fault : NULL);
    if (bench->options->json) return;
    char title[512];
    snprintf(title, sizeof title, "%s version %.8s, on %s: %s", model, version, backend, device);
    pt_text_print(stdout, title);
    print_line("Runs with ", net->launches);
    print_line("A kernel is left out: ", net->fault);
    printf("\n\n%-22s %7s %7s %8s %11s %11s %11s\n", "", "rows", "tokens", "calls", "median us",
           "p99 us", "us a row");
}

static pt_code collect(const pt_bench_job *job, schedule plan, double *times_us, size_t *count,
                       pt_error *err) {
    const uint64_t end_ns = pt_clock_ns() + (uint64_t)(plan.seconds * 1e9);
    uint64_t now_ns = 0;
    for (*count = 0; *count < MOST_CALLS && (*count < plan.calls || now_ns < end_ns); ++*count) {
        if (job->prepare && job->prepare(job->context, err) != PT_OK) return err->code;
        if (plan.pause_s) sleep(plan.pause_s);
        const uint64_t start_ns = pt_clock_ns();
        if (job->call(job->context, err) != PT_OK) return err->code;
        now_ns = pt_clock_ns();
        times_us[*count] = (double)(now_ns - start_ns) / 1000;
    }
    return PT_OK;
}

static void report(pt_bench *bench, const pt_bench_job *job, const char *suffix, double *times_us,
                   size_t count) {
    pt_sort_doubles(times_us, count);
    const double median = (times_us[(count - 1) / 2] + times_us[count / 2]) / 2;
    const double p99 = times_us[count - 1 - count / 100], per_row = median / (double)job->rows;
    char name[64], tokens[24] = "-";
    snprintf(name, sizeof name, "%s%s", job->name, suffix);
    bench->results = pt_json_append(
        bench->results,
        json_pack("{ss sI sI sI sI sf sf sf}", "name", name, "rows", (json_int_t)job->rows,
                  "tokens", (json_int_t)job->tokens, "connections", (json_int_t)job->connections,
                  "calls", (json_int_t)count, "median_us", median, "p99_us", p99, "per_row_us",
                  per_row));
    if (bench->options->json) return;
    if (job->tokens) snprintf(tokens, sizeof tokens, "%zu", job->tokens);
    printf("%-22s %7zu %7s %8zu %11.1f %11.1f %11.2f\n", name, job->rows, tokens, count, median,
           p99, per_row);
    fflush(stdout);
}

static pt_code measure(pt_bench *bench, const pt_bench_job *job, schedule warm_up, schedule plan,
                       pt_error *err) {
    double *times_us = malloc(MOST_CALLS * sizeof *times_us);
    if (!times_us) return pt_fail_memory(err);
    size_t count;
    pt_code rc = collect(job, warm_up, times_us, &count, err);
    if (rc == PT_OK) rc = collect(job, plan, times_us, &count, err);
    if (rc == PT_OK && count) report(bench, job, plan.suffix, times_us, count);
    free(times_us);
    return rc;
}

pt_code pt_bench_time(pt_bench *bench, const pt_bench_job *job, pt_error *err) {
    const double seconds = bench->options->seconds;
    return measure(bench, job, (schedule){.calls = 1, .seconds = seconds / 10},
                   (schedule){.suffix = "", .calls = LEAST_CALLS, .seconds = seconds}, err);
}

pt_code pt_bench_time_with_silence(pt_bench *bench, const pt_bench_job *job, pt_error *err) {
    const schedule rare = {
        .suffix = "_after_silence", .calls = (size_t)bench->options->silences, .pause_s = 1};
    if (pt_bench_time(bench, job, err) != PT_OK) return err->code;
    return rare.calls ? measure(bench, job, (schedule){.calls = 1}, rare, err) : PT_OK;
}
