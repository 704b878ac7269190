/* kernels/opencl/workspace.h: the queues and buffers that batches pass through. A device has one
 * for each slot, which all its nets share, so that a net costs little more than its weights. */
#pragma once

#include "kernels/opencl/runner.h"

typedef struct pt_cl_workspace pt_cl_workspace;

/* Returns a workspace of the caller's own for one runner (empty for none), or NULL with err set. */
pt_cl_workspace *pt_cl_workspace_new(pt_cl_device *device, const pt_cl_runner *runner,
                                     pt_error *err);
/* Accepts NULL. */
void pt_cl_workspace_free(pt_cl_workspace *workspace);

/* What a net needs of the device's workspaces, each of which is as large as the claims on it. */
typedef struct pt_cl_claim {
    pt_cl_runner *few, *many; /* `many` may be NULL. */
    size_t slot_count;
    pt_cl_workspace **slots; /* Room for those that it is lent. */
    struct pt_cl_claim *next;
} pt_cl_claim;

/* Lends the workspaces of the first slots. A failure leaves them as small as they were. */
bool pt_cl_workspaces_claim(pt_cl_device *device, pt_cl_claim *claim, pt_error *err);
/* Gives back the memory that only this claim needed, if it was granted. */
void pt_cl_workspaces_release(pt_cl_device *device, pt_cl_claim *claim);
void pt_cl_workspaces_free(pt_cl_device *device);

/* Runs a batch of any size, and waits for its output. */
bool pt_cl_workspace_run(pt_cl_workspace *workspace, pt_cl_runner *runner, cl_mem weights,
                         const pt_batch *batch, float *out, pt_error *err);
