#include "kernels/opencl/tuning.h"

#include <stdlib.h>

#include "base/clock.h"
#include "kernels/opencl/tuning_cache.h"
#include "kernels/opencl/workspace.h"

enum { TIMINGS = 7 }; /* The least counts: other work on the device only ever adds time. */

/* Enough that some work-group takes several rows and another fewer, or a full launch to time. */
static size_t rows_to_try(const pt_cl_device *device, const pt_cl_shape *shape) {
    if (shape->lone) return PT_SAMPLE_ROWS;
    size_t rows = 1 + (shape->local_rows ? shape->local_rows : pt_cl_few_rows(device));
    if (rows > shape->rows || (device->tune && shape->exact)) rows = shape->rows;
    return rows > PT_SAMPLE_ROWS ? rows : PT_SAMPLE_ROWS;
}

bool pt_cl_trial_open(pt_cl_trial *t, const float *params, pt_error *err) {
    pt_cl_shape shapes[PT_CL_MOST_SHAPES];
    size_t rows = 0;
    for (size_t i = pt_cl_shapes(shapes, t->device, t->plan, t->program, true); i-- > 0;)
        rows = pt_cl_clamp(rows_to_try(t->device, &shapes[i]), rows, SIZE_MAX);
    if (!(t->sample = pt_sample_new(&t->device->base, t->program, params, rows, err))) return false;
    const uint32_t fused = shapes->spread_from - 1;
    if (!fused || fused >= t->sample->longest) return true;
    t->short_sample = pt_sample_new_short(&t->device->base, t->program, params, rows, fused, err);
    return t->short_sample != NULL;
}

void pt_cl_trial_close(pt_cl_trial *t) {
    pt_sample_free(t->short_sample);
    pt_sample_free(t->sample);
}

static bool run(const pt_cl_trial *t, pt_sample *sample, pt_cl_workspace *w, pt_cl_runner *runner,
                size_t rows, pt_error *err) {
    pt_batch batch = sample->batch;
    batch.rows = rows;
    return pt_cl_workspace_run(w, runner, t->weights, &batch, sample->output, err);
}

static bool agrees(const pt_cl_trial *t, pt_sample *sample, pt_cl_workspace *w,
                   pt_cl_runner *runner, pt_error *err) {
    const size_t rows = rows_to_try(t->device, &runner->shape);
    return run(t, sample, w, runner, rows, err) && pt_sample_check(sample, rows, err) == PT_OK;
}

/* A short row is spread too if a long one shares its batch, so it is tried both ways. These
 * launches also take whatever a driver puts off until the first. */
static bool check(const pt_cl_trial *t, pt_cl_workspace *w, pt_cl_runner *runner, pt_error *err) {
    const uint32_t spread_from = runner->shape.spread_from;
    pt_sample *fused = t->short_sample ? t->short_sample : t->sample;
    if (t->short_sample && !agrees(t, t->sample, w, runner, err)) return false;
    if (!agrees(t, fused, w, runner, err)) return false;
    if (spread_from == 1 || spread_from > t->plan->longest) return true;
    runner->shape.spread_from = 1;
    const bool ok = agrees(t, fused, w, runner, err);
    runner->shape.spread_from = spread_from;
    return ok;
}

static bool time_a_row(pt_cl_trial *t, pt_cl_workspace *w, pt_cl_runner *runner, double *least_ns,
                       pt_error *err) {
    const size_t rows = runner->shape.lone ? 1 : runner->shape.rows;
    for (int i = 0; i < TIMINGS; i++) {
        uint64_t start = pt_clock_ns();
        if (!run(t, t->sample, w, runner, rows, err)) return false;
        double ns = (double)(pt_clock_ns() - start) / (double)rows;
        if (i == 0 || ns < *least_ns) *least_ns = ns;
    }
    return true;
}

/* Returns the shape's runner if it is right, and times it unless row_ns is NULL. */
static pt_cl_runner *try_shape(pt_cl_trial *t, pt_cl_shape shape, double *row_ns, pt_error *err) {
    pt_cl_runner *runner = pt_cl_runner_new(t->device, t->plan, shape, err);
    pt_cl_workspace *w = runner ? pt_cl_workspace_new(t->device, runner, err) : NULL;
    bool ok = w && check(t, w, runner, err) && (!row_ns || time_a_row(t, w, runner, row_ns, err));
    pt_cl_workspace_free(w);
    if (ok) return runner;
    pt_cl_runner_free(runner);
    t->starved |= pt_cl_is_shortage(err);
    pt_error_prefix(err, "%s", pt_cl_shape_describe(&shape).text);
    if (t->fault.code == PT_OK) t->fault = *err;
    return NULL;
}

static pt_cl_runner *fastest(pt_cl_trial *t, const pt_cl_shape *shapes, size_t count,
                             pt_error *err) {
    const uint64_t key = pt_cl_tuning_key(t->device, t->plan, shapes, count);
    size_t best = pt_cl_tuning_recall(key);
    pt_cl_runner *winner = best < count ? try_shape(t, shapes[best], NULL, err) : NULL;
    if (winner) return winner;
    double least_ns = 0;
    for (size_t i = 0; i < count; i++) {
        double ns = 0;
        pt_cl_runner *runner = try_shape(t, shapes[i], &ns, err);
        bool wins = runner && (!winner || ns < least_ns);
        pt_cl_runner_free(wins ? winner : runner);
        if (wins) winner = runner, least_ns = ns, best = i;
    }
    if (winner && !t->starved) pt_cl_tuning_remember(key, best);
    return winner;
}

pt_cl_runner *pt_cl_tune(pt_cl_trial *t, bool many, pt_error *err) {
    pt_cl_shape shapes[PT_CL_MOST_SHAPES];
    size_t count = pt_cl_shapes(shapes, t->device, t->plan, t->program, many), next = 0;
    pt_cl_runner *runner = NULL;
    if (t->device->tune && count > 2) {
        next = count - 1; /* The general kernel is only a last resort. */
        runner = fastest(t, shapes, next, err);
    }
    while (!runner && next < count) runner = try_shape(t, shapes[next++], NULL, err);
    return runner;
}
