/* kernels/opencl/runtime.h: an open OpenCL device, and checked calls to it.
 *
 * Each function that takes err returns false or NULL with err set, so that calls chain with &&. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <pthread.h>
#include <stdatomic.h>

#include "kernels/backend.h"

typedef struct {
    pt_device base;
    cl_device_id id;
    cl_context context;
    char driver[160];
    size_t units, local_bytes;
    size_t group_size, largest_group; /* The usual work-group, and the limit. */
    size_t most_floats;               /* In one buffer. 32 bits can index them. */
    size_t launch_cost; /* Multiply-adds that a work-group does in the time of a launch. */
    bool specialise;    /* Whether each program's shapes are compiled in. */
    bool tune;
    bool spins;            /* The driver keeps a core busy while it waits. */
    bool limits_registers; /* Its compiler takes -cl-nv-maxrregcount. */

    pthread_mutex_t loading_lock; /* One net at a time is timed. */

    pthread_mutex_t workspace_lock;     /* Over these two lists. */
    struct pt_cl_workspace *workspaces; /* By slot. */
    struct pt_cl_claim *claims;

    /* Those in use and some others, latest first, so that new weights need no build. */
    pthread_mutex_t cache_lock;
    struct pt_cl_build *builds;
} pt_cl_device;

/* Whether status is success; `action` completes "OpenCL could not ...". */
bool pt_cl_ok(cl_int status, const char *action, pt_error *err);
/* Whether a failure came of too little memory or other resources. */
bool pt_cl_is_shortage(const pt_error *err);

enum { PT_CL_SCOPE_BUFFERS = 20 };

/* An in-order queue for one thread, with what it uses. Zeroed, it may be closed. */
typedef struct {
    pt_cl_device *device;
    cl_command_queue queue;
    cl_mem buffers[PT_CL_SCOPE_BUFFERS];
    size_t buffer_count;
    cl_mem pinned;
    float *staging; /* The host's view of `pinned`, which the device copies without a detour. */
} pt_cl_scope;

/* A kernel, and the work-items that its work-groups usually have. Zeroed, it may be closed. */
typedef struct {
    cl_kernel kernel;
    size_t group_size;
    struct pt_cl_build *build;
} pt_cl_function;

/* The value of an argument; NULL with a size asks for local memory. */
typedef struct {
    size_t size;
    const void *value;
} pt_cl_argument;

#define PT_CL_BUFFER(buffer) ((pt_cl_argument){sizeof(cl_mem), &(buffer)})
#define PT_CL_VALUE(value) ((pt_cl_argument){sizeof(value), &(value)})

bool pt_cl_scope_open(pt_cl_scope *scope, pt_cl_device *device, size_t staging_floats,
                      pt_error *err);
/* Waits for the queue, and releases everything. */
void pt_cl_scope_close(pt_cl_scope *scope);
/* Makes a buffer of 32-bit words that the scope owns, with the contents if they are not NULL. */
bool pt_cl_buffer(pt_cl_scope *scope, cl_mem *buffer, size_t words, const void *contents,
                  pt_error *err);

/* Makes a kernel, and builds the source unless that build is kept. A compiler that can be told so
 * gives a work-item no more than `registers`. */
bool pt_cl_function_open(pt_cl_function *function, pt_cl_device *device, const char *source,
                         unsigned registers, const char *name, pt_error *err);
void pt_cl_function_close(pt_cl_function *function);
/* Releases the builds that no function uses, but for the latest `kept`. */
void pt_cl_builds_trim(pt_cl_device *device, size_t kept);

/* These only enqueue: the host's memory is in use until pt_cl_finish. They count 32-bit words. */
bool pt_cl_write(pt_cl_scope *scope, cl_mem to, size_t offset, size_t words, const void *from,
                 pt_error *err);
bool pt_cl_read(pt_cl_scope *scope, cl_mem from, size_t offset, size_t words, void *to,
                pt_error *err);
/* Enqueues groups by layers work-groups. The arguments end with one of size 0. One thread at a time
 * may enqueue a kernel. */
bool pt_cl_enqueue(pt_cl_scope *scope, pt_cl_function function, const pt_cl_argument *arguments,
                   size_t groups, size_t layers, pt_error *err);
/* Enqueues an event that completes after all that is in the queue. */
bool pt_cl_mark(pt_cl_scope *scope, cl_event *event, pt_error *err);
/* Waits for an event of the queue, and releases it. */
bool pt_cl_await(pt_cl_scope *scope, cl_event event, pt_error *err);
/* Waits for the queue, even if ok is false, and then keeps the earlier error. */
bool pt_cl_finish(pt_cl_scope *scope, bool ok, pt_error *err);
