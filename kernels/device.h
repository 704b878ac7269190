/* kernels/device.h: where programs run. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

typedef struct pt_device pt_device;

typedef struct {
    const char *backend; /* "cpu", "opencl", or "auto" (NULL too): a GPU if any, else "cpu". */
    const char *isa;     /* cpu: one of pt_device_isa's names; NULL for the widest. */
    /* opencl: stay below these as well as the device's own limits; 0 adds no limit. */
    size_t local_bytes, group_size;
    size_t number; /* opencl: the device's place in pt_device_list, from 1; 0 for the best. */
    bool tune;     /* opencl: on a GPU, time each new architecture's launch shapes. */
    /* If set, each rejected kernel is reported there, and with "auto" so is a net or learner that
     * the GPU cannot run, which then runs on the CPU. */
    FILE *warnings;
} pt_device_options;

typedef struct {
    const char *backend; /* "cpu" or "opencl". */
    bool host;           /* It computes on the calling thread and never waits. */
    char name[160];
    char reason[640]; /* Why this device was chosen. */
} pt_device_info;

/* An OpenCL device that a driver offers. */
typedef struct {
    char name[160], driver[160];
    bool gpu;
    size_t units, memory_bytes;
    const char *flaw; /* Why it cannot be opened, or NULL. */
} pt_device_entry;

enum { PT_DEVICE_LIST_SIZE = 64 };

/* Fills the list, best first, and returns its length. no_gpu says why "auto" would take none of
 * them, or has the code PT_OK. */
size_t pt_device_list(pt_device_entry list[PT_DEVICE_LIST_SIZE], pt_error *no_gpu);
/* Returns a device that any thread may use, or NULL with err set. */
pt_device *pt_device_open(const pt_device_options *options, pt_error *err);
const pt_device_info *pt_device_describe(const pt_device *device);
/* Returns floats for batches and outputs that the device reads and writes fastest (for a GPU they
 * are pinned), or NULL with err set. Any other memory works too. */
float *pt_device_floats_new(pt_device *device, size_t count, pt_error *err);
/* Accepts NULL. */
void pt_device_floats_free(pt_device *device, float *floats);
/* Call it after freeing the device's nets, learners and floats; accepts NULL. */
void pt_device_close(pt_device *device);
/* The instruction sets that this host can run, widest first; NULL past the last. */
const char *pt_device_isa(size_t index);
