/* Inference on the calling thread. */
#include <stdint.h>
#include <stdlib.h>

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/denormals.h"
#include "kernels/cpu/memory.h"
#include "kernels/cpu/plan.h"
#include "kernels/cpu/prune.h"

/* All that depends on the parameters. */
typedef struct {
    pt_cpu_pruned pruned;
    pt_cpu_plan *plan;
    float *work; /* One part for each slot. */
} loaded;

typedef struct {
    pt_net base;
    const pt_cpu_kernels *kernels;
    pt_program program;
    unsigned slots;
    loaded now;
} cpu_net;

static float *work_of(const loaded *l, unsigned slot) {
    return l->work + slot * pt_cpu_plan_work_size(l->plan);
}

static bool load(loaded *l, const cpu_net *net, const float *params) {
    const pt_cpu_pruned *pruned = &l->pruned;
    if (!pt_cpu_prune(&l->pruned, net->kernels, &net->program, params)) return false;
    l->plan = pt_cpu_plan_new(net->kernels, &pruned->program, pruned->params, NULL, SIZE_MAX);
    if (!l->plan) return false;
    for (int i = 0; i < pruned->program.count; i++) pt_cpu_plan_repack(l->plan, i);
    /* Inference reads only the repacked matrices. */
    pt_cpu_floats_release(pruned->params + pruned->matrices,
                          pruned->program.param_count - pruned->matrices);
    l->work = pt_cpu_floats_new(net->slots * pt_cpu_plan_work_size(l->plan));
    for (unsigned slot = 0; l->work && slot < net->slots; slot++)
        pt_cpu_plan_warm(l->plan, work_of(l, slot));
    return l->work != NULL;
}

static void unload(loaded *l) {
    pt_cpu_floats_free(l->work);
    pt_cpu_plan_free(l->plan);
    pt_cpu_pruned_free(&l->pruned);
}

pt_net *pt_cpu_net_new(pt_device *device, const pt_program *program, const float *params,
                       unsigned slots, pt_error *err) {
    cpu_net *net = calloc(1, sizeof *net);
    if (!net) {
        pt_fail_memory(err);
        return NULL;
    }
    net->kernels = ((pt_cpu_device *)device)->kernels;
    net->slots = slots;
    if (pt_program_copy(&net->program, program, err) == PT_OK &&
        pt_cpu_net_set_params(&net->base, params, err) == PT_OK)
        return &net->base;
    pt_cpu_net_free(&net->base);
    return NULL;
}

pt_code pt_cpu_net_run(pt_net *base, unsigned slot, const pt_batch *batch, float *out,
                       pt_error *err) {
    (void)err;
    const loaded *l = &((cpu_net *)base)->now;
    const unsigned mode = pt_denormals_flush();
    pt_cpu_plan_infer(l->plan, work_of(l, slot), batch, out);
    pt_denormals_restore(mode);
    return PT_OK;
}

pt_code pt_cpu_net_set_params(pt_net *base, const float *params, pt_error *err) {
    cpu_net *net = (cpu_net *)base;
    loaded next = {0};
    const unsigned mode = pt_denormals_flush();
    const bool ok = load(&next, net, params);
    pt_denormals_restore(mode);
    unload(ok ? &net->now : &next);
    if (!ok) return pt_fail_memory(err);
    net->now = next;
    return PT_OK;
}

void pt_cpu_net_free(pt_net *base) {
    cpu_net *net = (cpu_net *)base;
    unload(&net->now);
    pt_program_free(&net->program);
    free(net);
}
