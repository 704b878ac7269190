/* Training. A step is one copy in and then launches: forward and backward for each row, slices of
 * the parameters' gradients, their sums, AdamW, and the weights for the next step. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/opencl/opencl.h"
#include "kernels/opencl/runner.h"
#include "kernels/opencl/schedule.h"

enum { GROUPS_PER_UNIT = 4 };

typedef struct {
    pt_learner base;
    pt_cl_plan plan;
    pt_cl_scope scope; /* Its staging holds the inputs, the starts and then each row's losses. */
    pt_cl_buffers buffers;
    pt_cl_runner *runner;
    cl_mem params; /* The averaged ones follow. */
    cl_mem gradient, moments, moves, trained, factors, scratch, squares;
    pt_cl_function sum_gradients, update, repack;
    cl_event uploaded; /* Until then the last step's inputs are in use. */
    size_t rows, groups;
    uint32_t param_count, trained_count, move_count;
    uint64_t steps;
    bool general;
} learner;

static uint32_t *staged_starts(const learner *l) {
    return (uint32_t *)(l->scope.staging + l->plan.input_count);
}

static float *staged_losses(const learner *l) {
    return l->scope.staging + l->plan.input_count + l->rows + 1;
}

static bool make_row_buffers(learner *l, pt_error *err) {
    pt_cl_scope *scope = &l->scope;
    pt_cl_buffers *b = &l->buffers;
    const pt_cl_plan *plan = &l->plan;
    return pt_cl_buffer(scope, &b->arena, l->rows * plan->stride, NULL, err) &&
           pt_cl_buffer(scope, &b->weights, plan->weight_count, plan->weights, err) &&
           pt_cl_buffer(scope, &b->input, plan->input_count, NULL, err) &&
           pt_cl_buffer(scope, &b->starts, l->rows + 1, NULL, err) &&
           pt_cl_buffer(scope, &b->output, l->rows * plan->loss_count, NULL, err) &&
           pt_cl_buffer(scope, &b->partials, plan->partial_count, NULL, err);
}

/* Lists the trained parameters, and marks them in `changes`. */
static bool make_group_buffers(learner *l, const pt_learner_options *options, bool *changes,
                               pt_error *err) {
    cl_uint2 *trained = calloc(l->param_count + 1, sizeof *trained);
    cl_float4 *factors = calloc(options->group_count + 1, sizeof *factors);
    bool ok = trained && factors;
    if (!ok) pt_fail_memory(err);
    for (size_t g = 0; ok && g < options->group_count; g++) {
        const pt_param_group *group = &options->groups[g];
        factors[g] = (cl_float4){{group->rate, group->decay, group->l1}};
        for (size_t i = group->offset; i < group->offset + group->count; i++) {
            trained[l->trained_count++] = (cl_uint2){{i, g}};
            changes[i] = true;
        }
    }
    ok = ok && pt_cl_buffer(&l->scope, &l->trained, 2 * (size_t)l->trained_count, trained, err) &&
         pt_cl_buffer(&l->scope, &l->factors, 4 * options->group_count, factors, err);
    free(factors);
    free(trained);
    return ok;
}

/* Lists the weights that a step changes, each with its parameter. */
static bool make_moves(learner *l, const bool *changes, pt_error *err) {
    cl_uint2 *moves = calloc(l->plan.weight_count + 1, sizeof *moves);
    if (!moves) pt_fail_memory(err);
    for (size_t i = 0; moves && i < l->plan.weight_count; i++) {
        uint32_t source = l->plan.sources[i];
        if (source != PT_CL_ABSENT && changes[source % l->param_count])
            moves[l->move_count++] = (cl_uint2){{i, source}};
    }
    bool ok = moves && pt_cl_buffer(&l->scope, &l->moves, 2 * (size_t)l->move_count, moves, err);
    free(moves);
    return ok;
}

static bool make_update_buffers(learner *l, const float *params, const pt_learner_options *options,
                                pt_error *err) {
    pt_cl_scope *scope = &l->scope;
    size_t count = l->param_count;
    float *floats = calloc(2 * count + 1, sizeof *floats);
    bool *changes = calloc(count + 1, sizeof *changes), ok = floats && changes;
    if (!ok) pt_fail_memory(err);
    ok = ok && make_group_buffers(l, options, changes, err) && make_moves(l, changes, err) &&
         pt_cl_buffer(scope, &l->moments, 2 * (size_t)l->trained_count, floats, err) &&
         pt_cl_buffer(scope, &l->gradient, count, floats, err) &&
         pt_cl_buffer(scope, &l->scratch, l->groups * scope->device->group_size, NULL, err) &&
         pt_cl_buffer(scope, &l->squares, l->groups, NULL, err);
    if (ok) {
        memcpy(floats, params, count * sizeof *floats);
        memcpy(floats + count, options->averaged, count * sizeof *floats);
        pt_cl_plan_pack(&l->plan, floats);
        ok = pt_cl_buffer(scope, &l->params, 2 * count, floats, err);
    }
    free(changes);
    free(floats);
    return ok;
}

static bool open_function(learner *l, pt_cl_function *function, const char *name, pt_error *err) {
    return pt_cl_function_open(function, l->scope.device, l->runner->source, PT_CL_REGISTERS, name,
                               err);
}

static bool open_learner(learner *l, pt_cl_device *device, const pt_program *program,
                         const float *params, const pt_learner_options *options, pt_error *err) {
    if (pt_cl_schedule(&l->plan, program, l->rows, device->most_floats, err) != PT_OK) return false;
    size_t staging = l->plan.input_count + l->rows + 1 + l->rows * l->plan.loss_count;
    pt_cl_shape shape = pt_cl_training_shape(device, &l->plan, program, l->rows);
    if (l->general) shape.parts = 0;
    return pt_cl_scope_open(&l->scope, device, staging, err) &&
           make_update_buffers(l, params, options, err) && make_row_buffers(l, err) &&
           (l->runner = pt_cl_runner_new(device, &l->plan, shape, err)) &&
           open_function(l, &l->sum_gradients, "sum_gradients", err) &&
           open_function(l, &l->update, "update", err) &&
           open_function(l, &l->repack, "repack", err);
}

static pt_learner *new_learner(pt_device *base, const pt_program *program, const float *params,
                               const pt_learner_options *options, bool general, pt_error *err) {
    pt_cl_device *device = (pt_cl_device *)base;
    learner *l = calloc(1, sizeof *l);
    if (!l) {
        pt_fail_memory(err);
        return NULL;
    }
    l->general = general;
    l->rows = options->rows;
    l->groups = GROUPS_PER_UNIT * device->units;
    l->param_count = program->param_count;
    if (open_learner(l, device, program, params, options, err)) return &l->base;
    pt_error_prefix(err, "training on batches of %zu", l->rows);
    pt_cl_learner_free(&l->base);
    return NULL;
}

pt_learner *pt_cl_learner_new(pt_device *device, const pt_program *program, const float *params,
                              const pt_learner_options *options, pt_error *err) {
    return new_learner(device, program, params, options, false, err);
}

pt_learner *pt_cl_general_learner_new(pt_device *device, const pt_program *program,
                                      const float *params, const pt_learner_options *options,
                                      pt_error *err) {
    return new_learner(device, program, params, options, true, err);
}

static bool wait_for_upload(learner *l, pt_error *err) {
    cl_event uploaded = l->uploaded;
    l->uploaded = NULL;
    return !uploaded || pt_cl_await(&l->scope, uploaded, err);
}

/* The host gets at most one step ahead, and prepares the next batch while the device works. */
static bool upload(learner *l, const pt_batch *batch, pt_cl_launch *launch, pt_error *err) {
    const pt_cl_plan *plan = &l->plan;
    if (!wait_for_upload(l, err)) return false;
    if (plan->ragged) {
        launch->longest = pt_cl_find_starts(staged_starts(l), batch->lengths, batch->rows);
        if (!pt_cl_write(&l->scope, l->buffers.starts, 0, batch->rows + 1, staged_starts(l), err))
            return false;
    }
    size_t tokens = plan->ragged ? staged_starts(l)[batch->rows] : batch->rows;
    for (size_t k = 0; k < PT_BATCH_INPUTS; k++)
        if (plan->inputs[k].size)
            memcpy(l->scope.staging + plan->inputs[k].offset, batch->inputs[k],
                   tokens * plan->inputs[k].size * sizeof(float));
    return pt_cl_write(&l->scope, l->buffers.input, 0, plan->input_count, l->scope.staging, err) &&
           pt_cl_mark(&l->scope, &l->uploaded, err);
}

static bool enqueue_update(learner *l, const pt_step *step, pt_error *err) {
    double steps = (double)++l->steps;
    pt_cl_update settings = {.rate = step->rate,
                             .beta1 = step->beta1,
                             .beta2 = step->beta2,
                             .epsilon = step->epsilon,
                             .decay = step->decay,
                             .l1 = step->l1,
                             .clip = step->clip,
                             .averaging = step->averaging,
                             .correction1 = (float)(1 / (1 - pow(step->beta1, steps))),
                             .correction2 = (float)(1 / (1 - pow(step->beta2, steps)))};
    uint32_t first = l->plan.row_stages, end = l->plan.stage_count;
    pt_cl_argument sum[] = {PT_CL_VALUE(l->trained_count),
                            PT_CL_VALUE(first),
                            PT_CL_VALUE(end),
                            PT_CL_BUFFER(l->runner->stages),
                            PT_CL_BUFFER(l->buffers.partials),
                            PT_CL_BUFFER(l->trained),
                            PT_CL_BUFFER(l->gradient),
                            PT_CL_BUFFER(l->scratch),
                            PT_CL_BUFFER(l->squares),
                            {0}};
    pt_cl_argument update[] = {PT_CL_VALUE(settings),
                               PT_CL_VALUE(l->trained_count),
                               PT_CL_VALUE(l->param_count),
                               PT_CL_BUFFER(l->trained),
                               PT_CL_BUFFER(l->factors),
                               PT_CL_BUFFER(l->gradient),
                               PT_CL_BUFFER(l->scratch),
                               PT_CL_BUFFER(l->squares),
                               PT_CL_BUFFER(l->params),
                               PT_CL_BUFFER(l->moments),
                               {0}};
    pt_cl_argument repack[] = {PT_CL_VALUE(l->move_count),
                               PT_CL_BUFFER(l->moves),
                               PT_CL_BUFFER(l->params),
                               PT_CL_BUFFER(l->buffers.weights),
                               {0}};
    return pt_cl_enqueue(&l->scope, l->sum_gradients, sum, l->groups, 1, err) &&
           pt_cl_enqueue(&l->scope, l->update, update, l->groups, 1, err) &&
           pt_cl_enqueue(&l->scope, l->repack, repack, l->groups, 1, err);
}

static bool read_losses(learner *l, size_t rows, double scale, double *losses, pt_error *err) {
    size_t count = l->plan.loss_count;
    float *by_row = staged_losses(l);
    bool ok = pt_cl_read(&l->scope, l->buffers.output, 0, rows * count, by_row, err);
    if (!pt_cl_finish(&l->scope, ok, err)) return false;
    for (size_t k = 0; k < count; k++) losses[k] = 0;
    for (size_t i = 0; i < rows * count; i++) losses[i % count] += scale * by_row[i];
    return true;
}

pt_code pt_cl_learner_step(pt_learner *base, const pt_batch *batch, const pt_step *step,
                           double *losses, pt_error *err) {
    learner *l = (learner *)base;
    assert(batch->rows <= l->rows);
    pt_cl_launch launch = {
        .rows = batch->rows, .longest = 1, .seed = step->seed, .loss_scale = step->loss_scale};
    bool ok = upload(l, batch, &launch, err) &&
              pt_cl_runner_enqueue(l->runner, &l->scope, &l->buffers, launch, err) &&
              enqueue_update(l, step, err) &&
              (losses ? read_losses(l, batch->rows, step->loss_scale, losses, err)
                      : pt_cl_ok(clFlush(l->scope.queue), "start a step", err));
    return ok ? PT_OK : err->code;
}

pt_code pt_cl_learner_read(pt_learner *base, pt_learner_array which, float *out, pt_error *err) {
    learner *l = (learner *)base;
    cl_mem from = which == PT_LEARNER_GRADIENT ? l->gradient : l->params;
    size_t offset = which == PT_LEARNER_AVERAGED ? l->param_count : 0;
    bool ok = pt_cl_read(&l->scope, from, offset, l->param_count, out, err);
    return pt_cl_finish(&l->scope, ok, err) ? PT_OK : err->code;
}

void pt_cl_learner_free(pt_learner *base) {
    learner *l = (learner *)base;
    if (l->uploaded) clReleaseEvent(l->uploaded);
    pt_cl_scope_close(&l->scope);
    pt_cl_function_close(&l->repack);
    pt_cl_function_close(&l->update);
    pt_cl_function_close(&l->sum_gradients);
    pt_cl_runner_free(l->runner);
    pt_cl_plan_free(&l->plan);
    free(l);
}
