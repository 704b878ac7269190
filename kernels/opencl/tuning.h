/* kernels/opencl/tuning.h: chooses a net's kernels. Each must agree with the CPU, and on a device
 * that tunes, the fastest of those is found once and remembered. */
#pragma once

#include "kernels/opencl/runner.h"
#include "kernels/sample.h"

typedef struct {
    pt_cl_device *device;
    const pt_cl_plan *plan;
    const pt_program *program;
    cl_mem weights;
    pt_sample *sample; /* Of pt_cl_trial_rows rows. */
    pt_error fault;    /* Of the first shape that was rejected; PT_OK if none was. */
} pt_cl_trial;

size_t pt_cl_trial_rows(const pt_cl_device *device, const pt_cl_plan *plan,
                        const pt_program *program);
/* Returns the runner for few rows or for many, or NULL with err set if no shape passes. */
pt_cl_runner *pt_cl_tune(pt_cl_trial *trial, bool many, pt_error *err);
