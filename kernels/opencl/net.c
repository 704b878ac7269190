/* Inference: a program's weights on the device, and its kernels for few rows and for many. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/opencl/opencl.h"
#include "kernels/opencl/schedule.h"
#include "kernels/opencl/tuning.h"
#include "kernels/opencl/workspace.h"

typedef struct {
    pt_net base;
    pt_cl_plan plan;
    pt_cl_scope scope;
    cl_mem weights;
    pt_cl_claim claim; /* If no `many` gave the bits of `few`, that takes every batch. */
    pt_cl_workspace *slots[];
} net;

pt_code pt_cl_net_run(pt_net *base, unsigned slot, const pt_batch *batch, float *out,
                      pt_error *err) {
    net *n = (net *)base;
    bool many = n->claim.many && batch->rows > pt_cl_few_rows(n->scope.device);
    return pt_cl_workspace_run(n->slots[slot], many ? n->claim.many : n->claim.few, n->weights,
                               batch, out, err)
               ? PT_OK
               : err->code;
}

static void describe(net *n, const pt_cl_trial *trial) {
    pt_net_info *info = &n->base.info;
    snprintf(info->launches, sizeof info->launches, "%s%s%s",
             pt_cl_shape_describe(&n->claim.few->shape).text, n->claim.many ? ", or " : "",
             n->claim.many ? pt_cl_shape_describe(&n->claim.many->shape).text : "");
    snprintf(info->fault, sizeof info->fault, "%s", trial->fault.message);
}

static bool choose_kernels(net *n, pt_cl_trial *trial, pt_error *err) {
    pt_cl_device *device = trial->device;
    if (!(n->claim.few = pt_cl_tune(trial, false, err))) return false;
    n->claim.many = pt_cl_tune(trial, true, err);
    describe(n, trial);
    return pt_cl_workspaces_claim(device, &n->claim, err);
}

static bool open_net(net *n, pt_cl_device *device, const pt_program *program, const float *params,
                     pt_error *err) {
    if (pt_cl_schedule(&n->plan, program, 0, device->most_floats, err) != PT_OK) return false;
    pt_cl_plan_pack(&n->plan, params);
    if (!pt_cl_scope_open(&n->scope, device, 0, err) ||
        !pt_cl_buffer(&n->scope, &n->weights, n->plan.weight_count, n->plan.weights, err))
        return false;
    pt_cl_trial trial = {
        .device = device, .plan = &n->plan, .program = program, .weights = n->weights};
    pthread_mutex_lock(&device->loading_lock);
    bool ok = pt_cl_trial_open(&trial, params, err) && choose_kernels(n, &trial, err);
    pt_cl_trial_close(&trial);
    pthread_mutex_unlock(&device->loading_lock);
    return ok;
}

pt_net *pt_cl_net_new(pt_device *device, const pt_program *program, const float *params,
                      unsigned slots, pt_error *err) {
    net *n = calloc(1, sizeof *n + slots * sizeof(pt_cl_workspace *));
    if (!n) {
        pt_fail_memory(err);
        return NULL;
    }
    n->claim = (pt_cl_claim){.slot_count = slots, .slots = n->slots};
    if (open_net(n, (pt_cl_device *)device, program, params, err)) return &n->base;
    pt_cl_net_free(&n->base);
    return NULL;
}

pt_code pt_cl_net_set_params(pt_net *base, const float *params, pt_error *err) {
    net *n = (net *)base;
    pt_cl_plan_pack(&n->plan, params);
    bool ok = pt_cl_write(&n->scope, n->weights, 0, n->plan.weight_count, n->plan.weights, err);
    return pt_cl_finish(&n->scope, ok, err) ? PT_OK : err->code;
}

void pt_cl_net_free(pt_net *base) {
    net *n = (net *)base;
    pt_cl_scope_close(&n->scope); /* First, to leave room for smaller workspaces. */
    if (n->claim.few) pt_cl_workspaces_release(n->scope.device, &n->claim);
    pt_cl_runner_free(n->claim.many);
    pt_cl_runner_free(n->claim.few);
    pt_cl_plan_free(&n->plan);
    free(n);
}
