#include "client/cli/device_trial.h"

#include <math.h>

#include "base/clock.h"
#include "base/sort.h"
#include "kernels/sample.h"

enum { LEAST_CALLS = 3, MOST_CALLS = 1000, SLOW_US = 50000 };

/* What the daemon spends on passing a call to a GPU's thread and back. */
static const double HAND_OVER_US = 30;

static size_t largest_batch(const pt_program *program) {
    size_t rows = (size_t)1 << (PT_TRIAL_SIZES - 1);
    while (rows > pt_sample_most_rows(program)) rows /= 2;
    return rows;
}

static pt_code time_batch(pt_net *net, const pt_batch *batch, float *out, double seconds,
                          double *median_us, pt_error *err) {
    double times_us[MOST_CALLS];
    size_t count = 0;
    for (double spent_us = 0;
         count < LEAST_CALLS || (count < MOST_CALLS && spent_us < seconds * 1e6);) {
        const uint64_t start_ns = pt_clock_ns();
        if (pt_net_run(net, 0, batch, out, err) != PT_OK) return err->code;
        spent_us += times_us[count++] = (double)(pt_clock_ns() - start_ns) / 1000;
    }
    pt_sort_doubles(times_us, count);
    *median_us = times_us[count / 2];
    return PT_OK;
}

static void try_sizes(pt_device_trial *t, const pt_program *program, pt_net *net, pt_sample *sample,
                      double seconds) {
    pt_batch batch = sample->batch;
    batch.rows = PT_SAMPLE_ROWS;
    if (pt_net_run(net, 0, &batch, sample->output, &t->failure) != PT_OK ||
        pt_sample_check(sample, batch.rows, &t->failure) != PT_OK)
        return;
    t->error = sample->error;
    for (batch.rows = 1; batch.rows <= sample->batch.rows; batch.rows *= 2) {
        const size_t k = t->size_count;
        if (time_batch(net, &batch, sample->output, seconds, &t->median_us[k], &t->failure) !=
                PT_OK ||
            (batch.rows >= PT_SAMPLE_ROWS &&
             pt_sample_check(sample, batch.rows, &t->failure) != PT_OK))
            return;
        for (size_t row = 0; row < batch.rows; row++)
            t->work[k] += pt_program_cost(program, batch.lengths[row]);
        if (t->median_us[t->size_count++] > SLOW_US) return;
    }
}

void pt_device_trial_run(pt_device_trial *t, const pt_device_options *options,
                         const pt_model *model, double seconds) {
    *t = (pt_device_trial){0};
    const pt_program *program = pt_model_program(model);
    const float *params = pt_model_params(model);
    pt_error err;
    pt_device *device = pt_device_open(options, &err);
    pt_net *net = device ? pt_net_new(device, program, params, 1, &err) : NULL;
    pt_sample *sample =
        net ? pt_sample_new(device, program, params, largest_batch(program), &err) : NULL;
    if (sample) {
        t->device = *pt_device_describe(device);
        t->net = *pt_net_describe(net);
        try_sizes(t, program, net, sample, seconds);
    } else {
        t->failure = err;
    }
    pt_sample_free(sample);
    pt_net_free(net);
    pt_device_close(device);
}

double pt_device_trial_crossover(const pt_device_trial *t, const pt_device_trial *cpu) {
    double work = INFINITY;
    size_t k = t->size_count < cpu->size_count ? t->size_count : cpu->size_count;
    while (k-- > 0 && t->median_us[k] + HAND_OVER_US < cpu->median_us[k]) work = t->work[k];
    return work;
}
