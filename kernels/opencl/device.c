/* Opens an OpenCL device and learns its limits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/opencl/discovery.h"
#include "kernels/opencl/opencl.h"
#include "kernels/opencl/workspace.h"

enum {
    GPU_GROUP = 256, /* Every current GPU can give so many work-items 128 registers each. */
    CPU_GROUP = 32,
    /* PoCL compiles a kernel again for a launch of 65,535 work-items, which this keeps away. */
    MOST_CPU_UNITS = 64,
    LAUNCH_COST = 1600,  /* For each work-item: 5 us at about five cycles a multiply-add. */
    LOCAL_RESERVE = 256, /* Drivers keep a few bytes of local memory for themselves. */
};

static size_t at_most(size_t value, size_t limit) { return limit && limit < value ? limit : value; }

static void learn_limits(pt_cl_device *device, const pt_device_entry *entry,
                         const pt_device_options *options) {
    cl_device_id id = device->id;
    size_t group = at_most(pt_cl_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE), options->group_size);
    group = at_most(group, pt_cl_number(id, CL_DEVICE_MAX_WORK_ITEM_SIZES));
    device->group_size = at_most(group, entry->gpu ? GPU_GROUP : CPU_GROUP);
    device->largest_group = entry->gpu ? group : device->group_size;
    device->launch_cost = LAUNCH_COST * device->group_size;
    size_t local = pt_cl_number(id, CL_DEVICE_LOCAL_MEM_SIZE);
    local = local > LOCAL_RESERVE ? local - LOCAL_RESERVE : 0;
    device->local_bytes = at_most(local, options->local_bytes);
    device->units = at_most(entry->units, entry->gpu ? 0 : MOST_CPU_UNITS);
    device->most_floats =
        at_most(pt_cl_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / sizeof(float), INT32_MAX);
    /* Never on a CPU: PoCL 3.1 takes seconds over a specialised kernel, and miscompiles some (it
     * puts barriers in a loop that only one work-item enters). A simulator counts as a GPU here. */
    device->specialise = pt_cl_number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
    device->tune = entry->gpu && options->tune;
    device->spins = pt_cl_number(id, CL_DEVICE_VENDOR_ID) == PT_CL_NVIDIA;
    char extensions[8192];
    pt_cl_text(id, CL_DEVICE_EXTENSIONS, extensions, sizeof extensions);
    device->limits_registers = strstr(extensions, "cl_nv_compiler_options");
    snprintf(device->driver, sizeof device->driver, "%s", entry->driver);
}

static void close_device(pt_device *base) {
    pt_cl_device *device = (pt_cl_device *)base;
    pt_cl_workspaces_free(device);
    pt_cl_builds_trim(device, 0);
    pthread_mutex_destroy(&device->workspace_lock);
    pthread_mutex_destroy(&device->loading_lock);
    pthread_mutex_destroy(&device->cache_lock);
    clReleaseContext(device->context);
    free(device);
}

/* The scope that pinned some floats is kept in a header before them. */
enum { HEADER_FLOATS = 1024 };
_Static_assert(sizeof(pt_cl_scope) <= HEADER_FLOATS * sizeof(float), "the header is too small");

static float *floats_new(pt_device *device, size_t count, pt_error *err) {
    pt_cl_scope scope;
    if (!pt_cl_scope_open(&scope, (pt_cl_device *)device, HEADER_FLOATS + count, err)) {
        pt_cl_scope_close(&scope);
        return NULL;
    }
    memcpy(scope.staging, &scope, sizeof scope);
    return scope.staging + HEADER_FLOATS;
}

static void floats_free(float *floats) {
    pt_cl_scope scope;
    memcpy(&scope, floats - HEADER_FLOATS, sizeof scope);
    pt_cl_scope_close(&scope);
}

static const pt_backend backend = {
    .close = close_device,
    .floats_new = floats_new,
    .floats_free = floats_free,
    .net_new = pt_cl_net_new,
    .net_run = pt_cl_net_run,
    .net_set_params = pt_cl_net_set_params,
    .net_free = pt_cl_net_free,
    .learner_new = pt_cl_learner_new,
    .general_learner_new = pt_cl_general_learner_new,
    .learner_step = pt_cl_learner_step,
    .learner_read = pt_cl_learner_read,
    .learner_free = pt_cl_learner_free,
};

pt_device *pt_opencl_open(const pt_device_options *options, bool gpu_only, pt_error *err) {
    pt_device_entry entry;
    cl_device_id id = pt_cl_find(options->number, gpu_only, &entry, err);
    if (!id) return NULL;
    pt_cl_device *device = calloc(1, sizeof *device);
    if (!device) {
        pt_fail_memory(err);
        return NULL;
    }
    /* With no platform named, a loader passes this to the device's driver, even an unlisted one. */
    cl_int status;
    device->context = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
    if (!pt_cl_ok(status, "open the device", err)) {
        free(device);
        return NULL;
    }
    device->base = (pt_device){.backend = &backend, .info.backend = "opencl"};
    snprintf(device->base.info.name, sizeof device->base.info.name, "%s", entry.name);
    device->id = id;
    pthread_mutex_init(&device->cache_lock, NULL);
    pthread_mutex_init(&device->loading_lock, NULL);
    pthread_mutex_init(&device->workspace_lock, NULL);
    learn_limits(device, &entry, options);
    return &device->base;
}
