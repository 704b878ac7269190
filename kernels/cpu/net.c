/* Inference on the calling thread. */
#include <stdint.h>
#include <stdlib.h>

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/denormals.h"
#include "kernels/cpu/memory.h"
#include "kernels/cpu/plan.h"

typedef struct {
    pt_net base;
    pt_cpu_plan *plan;
    float *params, *work; /* work has one part for each slot. */
} cpu_net;

static float *work_of(const cpu_net *net, unsigned slot) {
    return net->work + slot * pt_cpu_plan_work_size(net->plan);
}

pt_net *pt_cpu_net_new(pt_device *device, const pt_program *program, const float *params,
                       unsigned slots, pt_error *err) {
    const pt_cpu_kernels *kernels = ((pt_cpu_device *)device)->kernels;
    cpu_net *net = calloc(1, sizeof *net);
    if (net) net->params = pt_cpu_floats_new(program->param_count);
    if (net && net->params)
        net->plan = pt_cpu_plan_new(kernels, program, net->params, NULL, SIZE_MAX);
    if (net && net->plan) net->work = pt_cpu_floats_new(slots * pt_cpu_plan_work_size(net->plan));
    if (!net || !net->work) {
        if (net) pt_cpu_net_free(&net->base);
        pt_fail_memory(err);
        return NULL;
    }
    pt_cpu_net_set_params(&net->base, params, err);
    const unsigned mode = pt_denormals_flush();
    for (unsigned slot = 0; slot < slots; slot++) pt_cpu_plan_warm(net->plan, work_of(net, slot));
    pt_denormals_restore(mode);
    return &net->base;
}

pt_code pt_cpu_net_run(pt_net *base, unsigned slot, const pt_batch *batch, float *out,
                       pt_error *err) {
    (void)err;
    const cpu_net *net = (cpu_net *)base;
    const unsigned mode = pt_denormals_flush();
    pt_cpu_plan_infer(net->plan, work_of(net, slot), batch, out);
    pt_denormals_restore(mode);
    return PT_OK;
}

pt_code pt_cpu_net_set_params(pt_net *base, const float *params, pt_error *err) {
    (void)err;
    cpu_net *net = (cpu_net *)base;
    pt_cpu_plan_load(net->plan, net->params, params);
    return PT_OK;
}

void pt_cpu_net_free(pt_net *base) {
    cpu_net *net = (cpu_net *)base;
    pt_cpu_floats_free(net->work);
    pt_cpu_plan_free(net->plan);
    pt_cpu_floats_free(net->params);
    free(net);
}
