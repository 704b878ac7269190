/* client/cli/device_trial.h: one model on one device, checked against the CPU and timed. */
#pragma once

#include "core/model/model.h"
#include "kernels/net.h"

/* Size number k is a batch of 2^k rows. */
enum { PT_TRIAL_SIZES = 15 };

typedef struct {
    pt_device_info device;
    pt_net_info net;
    pt_error failure;  /* PT_OK if the device gave right answers throughout. */
    double error;      /* As in pt_sample. */
    size_t size_count; /* Timing stops at a batch that is slow or very large. */
    double work[PT_TRIAL_SIZES], median_us[PT_TRIAL_SIZES]; /* Multiply-adds and time of a call. */
} pt_device_trial;

/* Each size is timed for about `seconds`. */
void pt_device_trial_run(pt_device_trial *trial, const pt_device_options *options,
                         const pt_model *model, double seconds);
/* The least work from which on a device was faster than the CPU, or INFINITY. */
double pt_device_trial_crossover(const pt_device_trial *trial, const pt_device_trial *cpu);
