/* kernels/learner.h: gradient descent on a program's losses, with the whole step on a device. */
#pragma once

#include <signal.h>

#include "kernels/net.h"

/* A run of parameters that is trained. Groups do not overlap. The rest never changes, and a step
 * spends no time on updating or repacking it. */
typedef struct {
    size_t offset, count;
    float rate, decay, l1; /* Factors on the step's rate, decay and l1. */
} pt_param_group;

typedef struct {
    size_t rows;      /* The largest batch. */
    unsigned threads; /* cpu: the result does not depend on it. */
    const pt_param_group *groups;
    size_t group_count;
    const float *averaged; /* Where the averaged parameters start; NULL for the parameters. */
} pt_learner_options;

/* One step of AdamW, as PyTorch defines it. For each trained parameter w, with the gradient g:
 *   g = g * min(1, clip / the norm of all groups' g) + l1 * sign(w)
 *   w = w * (1 - rate * decay) - rate * m / (sqrt(v) + epsilon)     m and v bias-corrected
 *   averaged += averaging * (w - averaged) */
typedef struct {
    float loss_scale; /* A factor on the summed loss, such as 1 / rows. */
    float rate, beta1, beta2, epsilon, decay, l1;
    float clip; /* 0: none. */
    float averaging;
    uint32_t seed; /* For dropout. */
    /* May be NULL. Once it is set, the CPU leaves out the rest of the batch. */
    const volatile sig_atomic_t *interrupted;
} pt_step;

typedef enum {
    PT_LEARNER_PARAMS,
    PT_LEARNER_AVERAGED, /* What `target` operations read. */
    PT_LEARNER_GRADIENT, /* Of the last step's scaled loss, before clip and l1, in the groups. */
} pt_learner_array;

typedef struct pt_learner pt_learner;

/* Returns a learner for one thread's use, or NULL with err set. It copies its arguments. On
 * OpenCL the first step is checked against the CPU, and taken again with other kernels if wrong. */
pt_learner *pt_learner_new(pt_device *device, const pt_program *program, const float *params,
                           const pt_learner_options *options, pt_error *err);
/* Runs forward, backward and the update; the same calls give the same bits. losses gets one number
 * for each operation with a loss_weight, in order: its sum times loss_scale, not weighted. With
 * losses NULL it may return before the device has finished; the batch is free for reuse anyway. */
pt_code pt_learner_step(pt_learner *learner, const pt_batch *batch, const pt_step *step,
                        double *losses, pt_error *err);
/* Why the fastest kernels are not used; empty if they are. */
const char *pt_learner_fault(const pt_learner *learner);
/* Copies out param_count floats. */
pt_code pt_learner_read(pt_learner *learner, pt_learner_array which, float *out, pt_error *err);
/* Accepts NULL. */
void pt_learner_free(pt_learner *learner);
