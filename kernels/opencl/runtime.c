#include "kernels/opencl/runtime.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* PoCL's compiler, which is C++, leaks a few objects. All of ours come from malloc, and so do the
 * driver's for a buffer or a kernel that we fail to release: those are still reported. */
const char *__lsan_default_options(void);
const char *__lsan_default_options(void) { return "print_suppressions=0"; }
const char *__lsan_default_suppressions(void) { return "leak:^operator new"; }

/* The leak check misreads the thread-local storage of a driver's LLVM, and may crash on it. */
const char *__asan_default_options(void);
const char *__asan_default_options(void) { return "intercept_tls_get_addr=0"; }
#endif

static const char *cause_of(cl_int status) {
    switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources, or has failed";
    case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    default: return "the driver failed";
    }
}

bool pt_cl_ok(cl_int status, const char *action, pt_error *err) {
    if (status == CL_SUCCESS) return true;
    pt_fail(err, PT_ERR_DEVICE, "OpenCL could not %s: %s (error %d)", action, cause_of(status),
            status);
    return false;
}

bool pt_cl_is_shortage(const pt_error *err) {
    return err->code == PT_ERR_MEMORY || strstr(err->message, " is out of "); /* See cause_of. */
}

static void report_build_log(const pt_cl_device *device, cl_program program, pt_error *err) {
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log) return;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (*log) pt_fail(err, PT_ERR_DEVICE, "OpenCL could not build the kernels: %s", log);
    free(log);
}

/* NVIDIA's compiler would by itself spend so many registers that a unit holds one work-group. Where
 * a kernel states its work-group size, the assembler goes by that instead. */
static cl_program build(const pt_cl_device *device, const char *source, unsigned registers,
                        pt_error *err) {
    char options[64] = "-cl-std=CL1.2 -w";
    if (device->limits_registers)
        snprintf(options, sizeof options, "-cl-std=CL1.2 -w -cl-nv-maxrregcount=%u", registers);
    cl_int status;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    if (!pt_cl_ok(status, "take the kernels' source", err)) return NULL;
    status = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (pt_cl_ok(status, "build the kernels", err)) return program;
    report_build_log(device, program, err);
    clReleaseProgram(program);
    return NULL;
}

enum { IDLE_BUILDS = 32 };

typedef struct pt_cl_build {
    struct pt_cl_build *next;
    cl_program program;
    atomic_size_t users; /* It falls without the lock, which a compiler may hold for long. */
    unsigned registers;
    char source[];
} kept_build;

void pt_cl_builds_trim(pt_cl_device *device, size_t kept) {
    size_t idle = 0;
    for (kept_build **link = &device->builds, *b; (b = *link);) {
        if (b->users || ++idle <= kept) {
            link = &b->next;
        } else {
            *link = b->next;
            clReleaseProgram(b->program);
            free(b);
        }
    }
}

static kept_build *new_build(const pt_cl_device *device, const char *source, unsigned registers,
                             pt_error *err) {
    size_t size = strlen(source) + 1;
    kept_build *b = calloc(1, sizeof *b + size);
    if (!b) pt_fail_memory(err);
    if (!b || !(b->program = build(device, source, registers, err))) {
        free(b);
        return NULL;
    }
    b->registers = registers;
    memcpy(b->source, source, size);
    return b;
}

/* Puts it first in the list, with one more user. */
static kept_build *find_or_build(pt_cl_device *device, const char *source, unsigned registers,
                                 pt_error *err) {
    kept_build **link = &device->builds, *b;
    while ((b = *link) && (b->registers != registers || strcmp(b->source, source) != 0))
        link = &b->next;
    if (b) *link = b->next;
    if (!b && !(b = new_build(device, source, registers, err))) return NULL;
    b->users++;
    b->next = device->builds;
    device->builds = b;
    pt_cl_builds_trim(device, IDLE_BUILDS);
    return b;
}

bool pt_cl_function_open(pt_cl_function *function, pt_cl_device *device, const char *source,
                         unsigned registers, const char *name, pt_error *err) {
    pthread_mutex_lock(&device->cache_lock);
    function->build = find_or_build(device, source, registers, err);
    pthread_mutex_unlock(&device->cache_lock);
    if (!function->build) return false;
    cl_int status;
    function->kernel = clCreateKernel(function->build->program, name, &status);
    if (!pt_cl_ok(status, "make a kernel", err)) return false;
    size_t most = 0;
    status = clGetKernelWorkGroupInfo(function->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                      sizeof most, &most, NULL);
    function->group_size = most < device->group_size ? most : device->group_size;
    return pt_cl_ok(status, "tell a kernel's work-group size", err);
}

void pt_cl_function_close(pt_cl_function *function) {
    if (function->kernel) clReleaseKernel(function->kernel);
    if (function->build) function->build->users--;
}

/* A buffer that the driver allocates on the host is pinned. It stays mapped, and no kernel sees it:
 * it only serves as the host's side of copies. */
static bool map_staging(pt_cl_scope *scope, size_t bytes, pt_error *err) {
    cl_int status;
    scope->pinned =
        clCreateBuffer(scope->device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
    if (status == CL_SUCCESS)
        scope->staging =
            clEnqueueMapBuffer(scope->queue, scope->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               bytes, 0, NULL, NULL, &status);
    return pt_cl_ok(status, "pin host memory", err);
}

bool pt_cl_scope_open(pt_cl_scope *scope, pt_cl_device *device, size_t staging_floats,
                      pt_error *err) {
    cl_int status;
    *scope = (pt_cl_scope){.device = device};
    scope->queue = clCreateCommandQueue(device->context, device->id, 0, &status);
    return pt_cl_ok(status, "make a queue", err) &&
           (!staging_floats || map_staging(scope, staging_floats * sizeof(float), err));
}

void pt_cl_scope_close(pt_cl_scope *scope) {
    if (!scope->queue) return;
    if (scope->staging)
        clEnqueueUnmapMemObject(scope->queue, scope->pinned, scope->staging, 0, NULL, NULL);
    clFinish(scope->queue);
    while (scope->buffer_count) clReleaseMemObject(scope->buffers[--scope->buffer_count]);
    if (scope->pinned) clReleaseMemObject(scope->pinned);
    clReleaseCommandQueue(scope->queue);
}

bool pt_cl_buffer(pt_cl_scope *scope, cl_mem *buffer, size_t words, const void *contents,
                  pt_error *err) {
    assert(scope->buffer_count < PT_CL_SCOPE_BUFFERS);
    size_t most = scope->device->most_floats;
    if (words > most) {
        pt_fail(err, PT_ERR_TOO_LARGE,
                "it takes a buffer of %zu bytes, and the OpenCL device allows %zu", 4 * words,
                4 * most);
        return false;
    }
    cl_int status;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (contents && words ? CL_MEM_COPY_HOST_PTR : 0);
    *buffer = clCreateBuffer(scope->device->context, flags, 4 * (words ? words : 1),
                             words ? (void *)contents : NULL, &status);
    if (status == CL_SUCCESS) scope->buffers[scope->buffer_count++] = *buffer;
    return pt_cl_ok(status, "allocate a buffer", err);
}

bool pt_cl_write(pt_cl_scope *scope, cl_mem to, size_t offset, size_t words, const void *from,
                 pt_error *err) {
    return !words || pt_cl_ok(clEnqueueWriteBuffer(scope->queue, to, CL_FALSE, 4 * offset,
                                                   4 * words, from, 0, NULL, NULL),
                              "copy to the device", err);
}

bool pt_cl_read(pt_cl_scope *scope, cl_mem from, size_t offset, size_t words, void *to,
                pt_error *err) {
    return !words || pt_cl_ok(clEnqueueReadBuffer(scope->queue, from, CL_FALSE, 4 * offset,
                                                  4 * words, to, 0, NULL, NULL),
                              "copy from the device", err);
}

bool pt_cl_enqueue(pt_cl_scope *scope, pt_cl_function function, const pt_cl_argument *arguments,
                   size_t groups, size_t layers, pt_error *err) {
    for (cl_uint i = 0; arguments[i].size; i++)
        if (!pt_cl_ok(clSetKernelArg(function.kernel, i, arguments[i].size, arguments[i].value),
                      "set a kernel's argument", err))
            return false;
    size_t local[] = {function.group_size, 1}, global[] = {groups * function.group_size, layers};
    return pt_cl_ok(clEnqueueNDRangeKernel(scope->queue, function.kernel, 2, NULL, global, local, 0,
                                           NULL, NULL),
                    "launch a kernel", err);
}

bool pt_cl_mark(pt_cl_scope *scope, cl_event *event, pt_error *err) {
    return pt_cl_ok(clEnqueueMarkerWithWaitList(scope->queue, 0, NULL, event), "mark its work",
                    err);
}

/* Returns when an event has ended or cannot be asked. Short work is watched without a pause, as
 * waking takes longer than it does. After that each nap is a small share of the time so far. */
static void poll_event(cl_event event) {
    enum { WATCH_NS = 200000, NAP_SHARE = 16, LONGEST_NAP_NS = 1000000 };
    const uint64_t start = pt_clock_ns();
    cl_int state;
    while (!clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) &&
           state > CL_COMPLETE) {
        const uint64_t waited = pt_clock_ns() - start, nap = waited / NAP_SHARE;
        if (waited > WATCH_NS)
            nanosleep(&(struct timespec){0, nap < LONGEST_NAP_NS ? (long)nap : LONGEST_NAP_NS},
                      NULL);
    }
}

bool pt_cl_await(pt_cl_scope *scope, cl_event event, pt_error *err) {
    if (scope->device->spins && clFlush(scope->queue) == CL_SUCCESS) poll_event(event);
    cl_int status = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    return pt_cl_ok(status, "finish its work", err);
}

bool pt_cl_finish(pt_cl_scope *scope, bool ok, pt_error *err) {
    cl_event done;
    if (ok && scope->device->spins) {
        ok = pt_cl_mark(scope, &done, err) && pt_cl_await(scope, done, err);
        if (ok) return true;
    }
    cl_int status = clFinish(scope->queue);
    return ok && pt_cl_ok(status, "finish its work", err);
}
