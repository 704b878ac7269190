#include "kernels/opencl/runner.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/opencl/source.h"

/* A stage on its own takes small work-groups, so that even few jobs reach many units. */
enum { SPREAD_GROUP = 64, SPREAD_GROUPS = 8 };

static bool open_function(pt_cl_runner *r, pt_cl_device *device, pt_cl_function *function,
                          const pt_cl_stage *stages, size_t first, size_t end, pt_error *err) {
    free(r->source);
    r->source = pt_cl_source(r->plan, &r->shape, stages, first, end);
    if (!r->source) pt_fail_memory(err);
    const char *name = first < r->plan->row_stages ? "run" : "run_gradients";
    if (!r->source ||
        !pt_cl_function_open(function, device, r->source, r->shape.registers, name, err))
        return false;
    if (r->shape.exact) function->group_size = r->shape.group_size;
    return true;
}

static bool build(pt_cl_runner *r, pt_cl_device *device, pt_cl_stage *stages, pt_error *err) {
    const pt_cl_plan *plan = r->plan;
    size_t bytes = plan->stage_count * sizeof *stages;
    memcpy(stages, plan->stages, bytes);
    pt_cl_shape_stages(&r->shape, device, plan, stages);
    cl_int status;
    r->stages = clCreateBuffer(device->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes,
                               stages, &status);
    bool ok = pt_cl_ok(status, "allocate a buffer", err);
    r->part_stages = pt_cl_ceil(plan->row_stages, r->shape.parts ? r->shape.parts : 1);
    for (size_t first = 0; ok && first < plan->row_stages; first += r->part_stages)
        ok = open_function(r, device, &r->run[first / r->part_stages], stages, first,
                           pt_cl_clamp(first + r->part_stages, 0, plan->row_stages), err);
    return ok && (!plan->training || open_function(r, device, &r->run_gradients, stages,
                                                   plan->row_stages, plan->stage_count, err));
}

pt_cl_runner *pt_cl_runner_new(pt_cl_device *device, const pt_cl_plan *plan, pt_cl_shape shape,
                               pt_error *err) {
    pt_cl_runner *r = malloc(sizeof *r);
    pt_cl_stage *stages = calloc(plan->stage_count, sizeof *stages);
    if (r) *r = (pt_cl_runner){.plan = plan, .shape = shape, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!r || !stages) pt_fail_memory(err);
    bool ok = r && stages && build(r, device, stages, err);
    free(stages);
    if (ok) return r;
    pt_cl_runner_free(r);
    return NULL;
}

void pt_cl_runner_free(pt_cl_runner *r) {
    if (!r) return;
    pt_cl_function_close(&r->run_gradients);
    for (size_t i = 0; i < PT_CL_MOST_PARTS; i++) pt_cl_function_close(&r->run[i]);
    if (r->stages) clReleaseMemObject(r->stages);
    free(r->source);
    free(r);
}

/* The arguments point at the launch, which each of these three completes. */
typedef struct {
    const pt_cl_runner *runner;
    pt_cl_scope *scope;
    pt_cl_launch *launch;
    const pt_cl_argument *arguments;
} order;

static bool enqueue_fused(order o, pt_error *err) {
    const pt_cl_runner *r = o.runner;
    pt_cl_launch *l = o.launch;
    l->group_rows = pt_cl_group_rows(&r->shape, o.scope->device, l->rows);
    bool ok = true;
    for (l->first = 0; ok && l->first < r->plan->row_stages; l->first += l->count) {
        l->count = pt_cl_clamp(r->plan->row_stages - l->first, 0, r->part_stages);
        ok = pt_cl_enqueue(o.scope, r->run[l->first / r->part_stages], o.arguments,
                           pt_cl_ceil(l->rows, l->group_rows), 1, err);
    }
    return ok;
}

static bool enqueue_spread(order o, pt_error *err) {
    const pt_cl_runner *r = o.runner;
    pt_cl_launch *l = o.launch;
    bool ok = true;
    for (l->first = 0, l->count = 1; ok && l->first < r->plan->row_stages; l->first++) {
        pt_cl_function run = r->run[l->first / r->part_stages];
        run.group_size = pt_cl_clamp(run.group_size, 1, SPREAD_GROUP);
        ok = pt_cl_enqueue(o.scope, run, o.arguments, SPREAD_GROUPS * o.scope->device->units, 1,
                           err);
    }
    return ok;
}

static bool enqueue_gradients(order o, pt_error *err) {
    const pt_cl_plan *plan = o.runner->plan;
    o.launch->first = plan->row_stages;
    size_t layers = plan->stage_count - plan->row_stages;
    return !layers || pt_cl_enqueue(o.scope, o.runner->run_gradients, o.arguments,
                                    o.scope->device->units, layers, err);
}

bool pt_cl_runner_enqueue(pt_cl_runner *r, pt_cl_scope *scope, const pt_cl_buffers *buffers,
                          pt_cl_launch launch, pt_error *err) {
    launch.stride = r->plan->stride;
    pt_cl_argument local = {r->shape.local_rows * r->plan->stride * sizeof(float), NULL};
    pt_cl_argument arguments[] = {PT_CL_VALUE(launch),
                                  local.size ? local : PT_CL_BUFFER(buffers->arena),
                                  PT_CL_BUFFER(r->stages),
                                  PT_CL_BUFFER(buffers->weights),
                                  PT_CL_BUFFER(buffers->input),
                                  PT_CL_BUFFER(buffers->starts),
                                  PT_CL_BUFFER(buffers->output),
                                  PT_CL_BUFFER(buffers->partials),
                                  {0}};
    order o = {r, scope, &launch, arguments};
    bool spread = launch.longest >= r->shape.spread_from;
    pthread_mutex_lock(&r->lock);
    bool ok = (spread ? enqueue_spread : enqueue_fused)(o, err) && enqueue_gradients(o, err);
    pthread_mutex_unlock(&r->lock);
    return ok;
}

uint32_t pt_cl_find_starts(uint32_t *starts, const uint32_t *lengths, size_t rows) {
    uint32_t longest = 1;
    starts[0] = 0;
    for (size_t row = 0; row < rows; row++) {
        starts[row + 1] = starts[row] + lengths[row];
        if (lengths[row] > longest) longest = lengths[row];
    }
    return longest;
}
