/* kernels/opencl/runner.h: a plan's kernels for one shape, and their launches. */
#pragma once

#include "kernels/opencl/shape.h"

/* What the stages read and write. */
typedef struct {
    cl_mem arena, weights, input, starts, output, partials;
} pt_cl_buffers;

typedef struct {
    const pt_cl_plan *plan;
    pt_cl_shape shape;
    pthread_mutex_t lock; /* Over a kernel's arguments, from setting them to its launch. */
    pt_cl_function run[PT_CL_MOST_PARTS], run_gradients;
    size_t part_stages; /* In each of `run` but the last. */
    cl_mem stages;
    char *source; /* The last that was built. In training it has the kernels of the update. */
} pt_cl_runner;

/* Builds the kernels. It borrows the plan. NULL with err set. */
pt_cl_runner *pt_cl_runner_new(pt_cl_device *device, const pt_cl_plan *plan, pt_cl_shape shape,
                               pt_error *err);
/* Enqueues all stages for launch.rows rows, from any thread. The caller also sets longest, seed and
 * loss_scale. */
bool pt_cl_runner_enqueue(pt_cl_runner *runner, pt_cl_scope *scope, const pt_cl_buffers *buffers,
                          pt_cl_launch launch, pt_error *err);
/* Accepts NULL. */
void pt_cl_runner_free(pt_cl_runner *runner);

/* Fills starts[0] to starts[rows] for ragged rows, and returns the greatest length. */
uint32_t pt_cl_find_starts(uint32_t *starts, const uint32_t *lengths, size_t rows);
