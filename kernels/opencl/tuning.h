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
    pt_sample *sample;
    /* Rows that one work-group takes, if those of `sample` are spread over the device. Or NULL. */
    pt_sample *short_sample;
    pt_error fault; /* Of the first shape that was rejected; PT_OK if none was. */
    bool starved;   /* A shape failed for want of memory, which may pass. */
} pt_cl_trial;

/* Draws the samples of a trial whose first four fields are set. Close it after a failure too. */
bool pt_cl_trial_open(pt_cl_trial *trial, const float *params, pt_error *err);
void pt_cl_trial_close(pt_cl_trial *trial);
/* Returns the runner for few rows or for many, or NULL with err set if no shape passes. */
pt_cl_runner *pt_cl_tune(pt_cl_trial *trial, bool many, pt_error *err);
