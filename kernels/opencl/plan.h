/* kernels/opencl/plan.h: a program as stages, with a place for each value and weight. */
#pragma once

#include <assert.h>

#include "kernels/net.h"
#include "kernels/opencl/stage.h"

/* Its order of arithmetic depends on the program's shapes alone, not on the device or the batch. */
typedef struct {
    pt_cl_stage *stages;
    size_t stage_count;
    size_t row_stages; /* These come first. The others sum the gradients of parameters over rows. */
    bool training, ragged;
    uint32_t longest; /* The most tokens of a ragged row; 1 for other rows. */
    size_t stride;    /* Floats of one row in the arena. */

    float *weights;    /* Tables, and parameters as the stages read them. */
    uint32_t *sources; /* For each weight its parameter, or PT_CL_ABSENT. Averaged ones follow. */
    size_t weight_count;

    /* Each input of a training batch has its own part of one buffer. */
    struct {
        size_t offset, size; /* The floats of a row, or of a token if rows are ragged. */
    } inputs[PT_BATCH_INPUTS];
    size_t input_count; /* Floats in that buffer. */
    size_t output_size; /* In inference, as an input's size. */
    size_t partial_count, loss_count;
} pt_cl_plan;

static inline size_t pt_cl_ceil(size_t n, size_t unit) {
    assert(unit > 0);
    return (n + unit - 1) / unit;
}

static inline size_t pt_cl_padded(size_t floats) { return 4 * pt_cl_ceil(floats, 4); }
static inline size_t pt_cl_clamp(size_t n, size_t low, size_t high) {
    return n < low ? low : n > high ? high : n;
}

/* Brings the plan's weights up to date with the parameters, which the averaged ones follow. */
void pt_cl_plan_pack(pt_cl_plan *plan, const float *params);
void pt_cl_plan_free(pt_cl_plan *plan);
