/* kernels/backend.h: what a back end provides. Each function keeps the contract of its namesake in
 * device.h, net.h or learner.h. A back end's own structures begin with the ones below. */
#pragma once

#include "kernels/learner.h"

typedef struct {
    void (*close)(pt_device *device);
    /* Both are NULL where the heap is as good. */
    float *(*floats_new)(pt_device *device, size_t count, pt_error *err);
    void (*floats_free)(float *floats);

    pt_net *(*net_new)(pt_device *device, const pt_program *program, const float *params,
                       unsigned slots, pt_error *err);
    pt_code (*net_run)(pt_net *net, unsigned slot, const pt_batch *batch, float *out,
                       pt_error *err);
    pt_code (*net_set_params)(pt_net *net, const float *params, pt_error *err);
    void (*net_free)(pt_net *net);

    pt_learner *(*learner_new)(pt_device *device, const pt_program *program, const float *params,
                               const pt_learner_options *options, pt_error *err);
    /* With slower kernels that ask less of a compiler. A back end that has it is not trusted: its
     * learners are checked against the CPU. */
    pt_learner *(*general_learner_new)(pt_device *device, const pt_program *program,
                                       const float *params, const pt_learner_options *options,
                                       pt_error *err);
    pt_code (*learner_step)(pt_learner *learner, const pt_batch *batch, const pt_step *step,
                            double *losses, pt_error *err);
    pt_code (*learner_read)(pt_learner *learner, pt_learner_array which, float *out, pt_error *err);
    void (*learner_free)(pt_learner *learner);
} pt_backend;

struct pt_device {
    const pt_backend *backend;
    pt_device_info info;
    FILE *warnings;
    pt_device *standby; /* The CPU, if it takes what this device cannot run. */
    char warned[640];   /* The last warning, under the lock of `warnings`. */
};

/* The caller of net_new or learner_new fills in `backend`. */
struct pt_net {
    const pt_backend *backend;
    pt_net_info info;
};

struct pt_learner {
    const pt_backend *backend;
    pt_error fault;
};

/* Warns, unless the last warning was the same, that a fault left out a kernel, or with `moved` that
 * it sent the work to the standby. */
void pt_device_warn(pt_device *device, const char *fault, bool moved);

/* As pt_learner_new with options->averaged set, for a back end that has general_learner_new. */
pt_learner *pt_checked_learner_new(pt_device *device, const pt_program *program,
                                   const float *params, const pt_learner_options *options,
                                   pt_error *err);

/* Both fill in all of info but the reason. */
pt_device *pt_cpu_open(const pt_device_options *options, pt_error *err);
/* Takes the best device, a GPU before any other. Without one, err says what there is instead. */
pt_device *pt_opencl_open(const pt_device_options *options, bool gpu_only, pt_error *err);
