/* Chooses the instruction set. This file is built without -m flags, so any processor can run it. */
#include "kernels/cpu/cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    const pt_cpu_kernels *kernels;
} isa;

/* Widest first; a host that runs one runs those after it. */
#ifdef __x86_64__
extern const pt_cpu_kernels pt_cpu_kernels_avx512, pt_cpu_kernels_avx2, pt_cpu_kernels_sse2;
static const isa isas[] = {{"avx512", &pt_cpu_kernels_avx512},
                           {"avx2", &pt_cpu_kernels_avx2},
                           {"sse2", &pt_cpu_kernels_sse2}};

static size_t widest_isa(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 2;
    return !(__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
             __builtin_cpu_supports("avx512dq"));
}
#else
extern const pt_cpu_kernels pt_cpu_kernels_portable;
static const isa isas[] = {{"portable", &pt_cpu_kernels_portable}};

static size_t widest_isa(void) { return 0; }
#endif

const char *pt_device_isa(size_t index) {
    index += widest_isa();
    return index < sizeof isas / sizeof *isas ? isas[index].name : NULL;
}

static void describe(pt_device_info *info, const char *isa_name) {
    char line[256], model[128] = "CPU";
    FILE *f = fopen("/proc/cpuinfo", "re");
    while (f && fgets(line, sizeof line, f) && sscanf(line, "model name : %127[^\n]", model) != 1) {
    }
    if (f) fclose(f);
    *info = (pt_device_info){.backend = "cpu", .host = true};
    snprintf(info->name, sizeof info->name, "%s (%s)", model, isa_name);
}

static void close_device(pt_device *device) { free(device); }

static const pt_backend backend = {
    .close = close_device,
    .net_new = pt_cpu_net_new,
    .net_run = pt_cpu_net_run,
    .net_set_params = pt_cpu_net_set_params,
    .net_free = pt_cpu_net_free,
    .learner_new = pt_cpu_learner_new,
    .learner_step = pt_cpu_learner_step,
    .learner_read = pt_cpu_learner_read,
    .learner_free = pt_cpu_learner_free,
};

pt_device *pt_cpu_open(const pt_device_options *options, pt_error *err) {
    size_t index = 0;
    while (options->isa && pt_device_isa(index) && strcmp(pt_device_isa(index), options->isa) != 0)
        index++;
    if (!pt_device_isa(index)) {
        pt_fail(err, PT_ERR_USAGE, "this processor has no instruction set \"%s\"; its widest is %s",
                options->isa, pt_device_isa(0));
        return NULL;
    }
    pt_cpu_device *device = calloc(1, sizeof *device);
    if (!device) {
        pt_fail_memory(err);
        return NULL;
    }
    device->base.backend = &backend;
    device->kernels = isas[widest_isa() + index].kernels;
    describe(&device->base.info, pt_device_isa(index));
    return &device->base;
}
