/* tests/gpu/pretend.c: a library for LD_PRELOAD that makes a CPU's OpenCL device pass for a GPU.
 *
 *   PT_PRETEND           nvidia, amd or intel for a real card's limits, or small
 *   PT_PRETEND_SOURCES   a folder for each specialised text, which is then not compiled */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

typedef struct {
    const char *name;
    cl_uint vendor, units;
    cl_ulong local_bytes;
    size_t group_size;
} card;

/* An H100, a Radeon RX 6800, an Arc A770, and NVIDIA's limits with little to compute. */
static const card cards[] = {{"nvidia", 0x10de, 132, 48 << 10, 1024},
                             {"amd", 0x1002, 30, 64 << 10, 256},
                             {"intel", 0x8086, 512, 64 << 10, 1024},
                             {"small", 0x10de, 2, 48 << 10, 1024}};

static const card *chosen_card(void) {
    const char *name = getenv("PT_PRETEND");
    for (size_t i = 0; name && i < sizeof cards / sizeof *cards; i++)
        if (!strcmp(name, cards[i].name)) return &cards[i];
    fputs("PT_PRETEND names no card\n", stderr);
    abort();
}

/* A driver asks about its own device too, and must hear the truth. */
static int is_in_a_library(const void *address) {
    Dl_info info;
    return dladdr(address, &info) && strstr(info.dli_fname, ".so");
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *used) {
    cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, used);
    if (status != CL_SUCCESS || !value || is_in_a_library(__builtin_return_address(0)))
        return status;
    const card *c = chosen_card();
    if (name == CL_DEVICE_TYPE) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_VENDOR_ID) *(cl_uint *)value = c->vendor;
    if (name == CL_DEVICE_MAX_COMPUTE_UNITS) *(cl_uint *)value = c->units;
    if (name == CL_DEVICE_LOCAL_MEM_SIZE) *(cl_ulong *)value = c->local_bytes;
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) *(size_t *)value = c->group_size;
    return status;
}

static void save(const char *folder, const char *text) {
    static int count;
    char path[4096];
    snprintf(path, sizeof path, "%s/%02d.cl", folder, count++);
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) abort();
}

/* A refused text makes a net go on to its next shape, so that all are saved. Training would skip
 * its other parts, so it gets the general kernel that follows the specialised start. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status) {
    const char *folder = getenv("PT_PRETEND_SOURCES"), *general = strstr(*strings, "#define SPACE");
    if (!folder || general == *strings)
        return REAL(clCreateProgramWithSource)(context, count, strings, lengths, status);
    save(folder, *strings);
    if (strstr(general, "#define TRAINING 1"))
        return REAL(clCreateProgramWithSource)(context, 1, &general, NULL, status);
    *status = CL_INVALID_VALUE;
    return NULL;
}
