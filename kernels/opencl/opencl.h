/* kernels/opencl/opencl.h: the functions of the OpenCL pt_backend; see kernels/backend.h. */
#pragma once

#include "kernels/backend.h"

pt_net *pt_cl_net_new(pt_device *device, const pt_program *program, const float *params,
                      unsigned slots, pt_error *err);
pt_code pt_cl_net_run(pt_net *net, unsigned slot, const pt_batch *batch, float *out, pt_error *err);
pt_code pt_cl_net_set_params(pt_net *net, const float *params, pt_error *err);
void pt_cl_net_free(pt_net *net);

pt_learner *pt_cl_learner_new(pt_device *device, const pt_program *program, const float *params,
                              const pt_learner_options *options, pt_error *err);
pt_learner *pt_cl_general_learner_new(pt_device *device, const pt_program *program,
                                      const float *params, const pt_learner_options *options,
                                      pt_error *err);
pt_code pt_cl_learner_step(pt_learner *learner, const pt_batch *batch, const pt_step *step,
                           double *losses, pt_error *err);
pt_code pt_cl_learner_read(pt_learner *learner, pt_learner_array which, float *out, pt_error *err);
void pt_cl_learner_free(pt_learner *learner);
