/* Finds the best OpenCL device and learns its limits. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/opencl/opencl.h"
#include "kernels/opencl/runtime.h"

enum {
    MOST_FOUND = 64, /* Platforms, and devices of each. */
    GPU_GROUP = 256, /* Every current GPU can give so many work-items 128 registers each. */
    CPU_GROUP = 32,
    /* PoCL compiles a kernel again for a launch of 65,535 work-items, which this keeps away. */
    MOST_CPU_UNITS = 64,
    LAUNCH_COST = 1600,  /* For each work-item: 5 us at about five cycles a multiply-add. */
    LOCAL_RESERVE = 256, /* Drivers keep a few bytes of local memory for themselves. */
};

/* Returns a property that is an integer of any size, or 0. OpenCL hosts are little-endian. */
static cl_ulong number(cl_device_id id, cl_device_info property) {
    cl_ulong values[8] = {0}; /* The first work-item size comes with the others. */
    clGetDeviceInfo(id, property, sizeof values, values, NULL);
    return values[0];
}

static void text(cl_device_id id, cl_device_info property, char *out, size_t size) {
    if (clGetDeviceInfo(id, property, size, out, NULL) != CL_SUCCESS) *out = '\0';
}

/* A simulator claims to be of every type. */
static bool is_gpu(cl_device_id id) {
    cl_device_type type = number(id, CL_DEVICE_TYPE);
    return (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
}

static bool is_usable(cl_device_id id) {
    char version[256];
    text(id, CL_DEVICE_OPENCL_C_VERSION, version, sizeof version);
    return number(id, CL_DEVICE_AVAILABLE) && number(id, CL_DEVICE_COMPILER_AVAILABLE) &&
           strcmp(version, "OpenCL C 1.2") >= 0;
}

/* A GPU before any other device, a card before one that shares the host's memory, then by size. */
static cl_ulong rank_of(cl_device_id id) {
    if (!is_usable(id)) return 0;
    cl_ulong kind = !is_gpu(id) ? 1 : number(id, CL_DEVICE_HOST_UNIFIED_MEMORY) ? 2 : 3;
    return kind << 32 | number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
}

/* Listing the drivers loads them all, and PoCL alone takes 60 MB. A host without a GPU is spared
 * that. NVIDIA's driver may make its device files only at the first use, hence its module. */
static bool host_shows_a_gpu(void) {
    glob_t found = {0};
    int status = glob("{/dev/{dri/renderD*,nvidia*,kfd,dxg,mali*,kgsl*},/sys/module/nvidia}",
                      GLOB_BRACE | GLOB_NOSORT, NULL, &found);
    globfree(&found);
    return status == 0;
}

static cl_device_id best_device(pt_error *err) {
    cl_platform_id platforms[MOST_FOUND];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_FOUND, platforms, &platform_count) != CL_SUCCESS || !platform_count) {
        pt_fail(err, PT_ERR_DEVICE, "no OpenCL driver is installed");
        return NULL;
    }
    cl_device_id best = NULL, ids[MOST_FOUND];
    for (cl_uint p = 0; p < platform_count && p < MOST_FOUND; p++) {
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_FOUND, ids, &count)) continue;
        for (cl_uint d = 0; d < count && d < MOST_FOUND; d++)
            if (rank_of(ids[d]) > (best ? rank_of(best) : 0)) best = ids[d];
    }
    if (!best)
        pt_fail(err, PT_ERR_DEVICE,
                "no OpenCL driver offers a device for OpenCL C 1.2; one may lack access to its "
                "device files or its cache folder");
    return best;
}

static size_t at_most(size_t value, size_t limit) { return limit && limit < value ? limit : value; }

static void learn_limits(pt_cl_device *device, const pt_device_options *options) {
    cl_device_id id = device->id;
    size_t group = at_most(is_gpu(id) ? GPU_GROUP : CPU_GROUP, options->group_size);
    group = at_most(group, number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE));
    device->group_size = at_most(group, number(id, CL_DEVICE_MAX_WORK_ITEM_SIZES));
    device->launch_cost = LAUNCH_COST * device->group_size;
    size_t local = number(id, CL_DEVICE_LOCAL_MEM_SIZE);
    local = local > LOCAL_RESERVE ? local - LOCAL_RESERVE : 0;
    device->local_bytes = at_most(local, options->local_bytes);
    device->units =
        at_most(number(id, CL_DEVICE_MAX_COMPUTE_UNITS), is_gpu(id) ? 0 : MOST_CPU_UNITS);
    device->most_floats =
        at_most(number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / sizeof(float), INT32_MAX);
    /* Never on a CPU: PoCL 3.1 takes seconds over a specialised kernel, and miscompiles some (it
     * puts barriers in a loop that only one work-item enters). A simulator counts as a GPU here. */
    device->specialise = number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
}

/* NVIDIA's compiler would otherwise spend so many registers that a unit holds one work-group. */
static const char *build_options(cl_device_id id) {
    char extensions[8192];
    text(id, CL_DEVICE_EXTENSIONS, extensions, sizeof extensions);
    return strstr(extensions, "cl_nv_compiler_options") ? "-cl-std=CL1.2 -w -cl-nv-maxrregcount=128"
                                                        : "-cl-std=CL1.2 -w";
}

static void close_device(pt_device *base) {
    pt_cl_device *device = (pt_cl_device *)base;
    for (size_t i = 0; i < PT_CL_CACHED_PROGRAMS && device->cache[i].source; i++) {
        clReleaseProgram(device->cache[i].program);
        free(device->cache[i].source);
    }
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
    .learner_step = pt_cl_learner_step,
    .learner_read = pt_cl_learner_read,
    .learner_free = pt_cl_learner_free,
};

static cl_context new_context(cl_device_id id, pt_error *err) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)number(id, CL_DEVICE_PLATFORM), 0};
    cl_int status;
    cl_context context = clCreateContext(properties, 1, &id, NULL, NULL, &status);
    return pt_cl_ok(status, "open the device", err) ? context : NULL;
}

pt_device *pt_opencl_open(const pt_device_options *options, bool gpu_only, pt_error *err) {
    if (gpu_only && !host_shows_a_gpu()) {
        pt_fail(err, PT_ERR_DEVICE, "there is no device file of one in /dev");
        return NULL;
    }
    cl_device_id id = best_device(err);
    if (!id) return NULL;
    pt_device_info info = {.backend = "opencl"};
    text(id, CL_DEVICE_NAME, info.name, sizeof info.name);
    if (gpu_only && !is_gpu(id)) {
        pt_fail(err, PT_ERR_DEVICE, "OpenCL offers only \"%s\", which is not a GPU", info.name);
        return NULL;
    }
    pt_cl_device *device = calloc(1, sizeof *device);
    if (!device) pt_fail_memory(err);
    if (!device || !(device->context = new_context(id, err))) {
        free(device);
        return NULL;
    }
    device->base = (pt_device){&backend, info};
    device->id = id;
    device->build_options = build_options(id);
    pthread_mutex_init(&device->cache_lock, NULL);
    learn_limits(device, options);
    return &device->base;
}
