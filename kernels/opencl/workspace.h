/* kernels/opencl/workspace.h: the queues and buffers that batches pass through. A device has one
 * for each slot, which all its nets share, so that a net costs little more than its weights. */
#pragma once

#include "kernels/opencl/runner.h"

typedef struct pt_cl_workspace pt_cl_workspace;

/* Returns a workspace of the caller's own for one runner, or NULL with err set. */
pt_cl_workspace *pt_cl_workspace_new(pt_cl_device *device, const pt_cl_runner *runner,
                                     pt_error *err);
/* Accepts NULL. */
void pt_cl_workspace_free(pt_cl_workspace *workspace);

/* Lends the device's workspaces for the first `count` slots, made large enough for a runner. The
 * caller holds the loading lock. */
bool pt_cl_workspaces_share(pt_cl_workspace **slots, size_t count, pt_cl_device *device,
                            const pt_cl_runner *runner, pt_error *err);
void pt_cl_workspaces_free(pt_cl_device *device);

/* Runs a batch of any size, and waits for its output. */
bool pt_cl_workspace_run(pt_cl_workspace *workspace, pt_cl_runner *runner, cl_mem weights,
                         const pt_batch *batch, float *out, pt_error *err);
