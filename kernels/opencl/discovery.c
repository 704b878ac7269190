#include "kernels/opencl/discovery.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, USUAL_INTEL_UNITS = 16 };

typedef struct {
    size_t count, platform_count;
    cl_device_id ids[PT_DEVICE_LIST_SIZE]; /* Best first. */
    bool has_nvidia;
} offer;

/* OpenCL hosts are little-endian. */
cl_ulong pt_cl_number(cl_device_id id, cl_device_info property) {
    cl_ulong values[8] = {0}; /* The first work-item size comes with the others. */
    clGetDeviceInfo(id, property, sizeof values, values, NULL);
    return values[0];
}

void pt_cl_text(cl_device_id id, cl_device_info property, char *out, size_t size) {
    if (clGetDeviceInfo(id, property, size, out, NULL) != CL_SUCCESS) *out = '\0';
}

/* A simulator claims to be of every type. */
static bool is_gpu(cl_device_id id) {
    cl_device_type type = pt_cl_number(id, CL_DEVICE_TYPE);
    return (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
}

/* A unit is what runs a work-group. Intel counts execution units, of which that has 8 or 16. */
static size_t units_of(cl_device_id id) {
    size_t units = pt_cl_number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    if (!is_gpu(id) || pt_cl_number(id, CL_DEVICE_VENDOR_ID) != PT_CL_INTEL) return units;
    size_t each = pt_cl_number(id, CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL);
    if (!each) each = USUAL_INTEL_UNITS;
    return (units + each - 1) / each;
}

static const char *flaw_of(cl_device_id id) {
    char version[256];
    pt_cl_text(id, CL_DEVICE_OPENCL_C_VERSION, version, sizeof version);
    if (!pt_cl_number(id, CL_DEVICE_AVAILABLE)) return "its driver says that it is not available";
    if (!pt_cl_number(id, CL_DEVICE_COMPILER_AVAILABLE)) return "its driver has no compiler";
    return strcmp(version, "OpenCL C 1.2") < 0 ? "its driver lacks OpenCL C 1.2" : NULL;
}

static pt_device_entry describe(cl_device_id id) {
    pt_device_entry entry = {.gpu = is_gpu(id),
                             .units = units_of(id),
                             .memory_bytes = pt_cl_number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                             .flaw = flaw_of(id)};
    pt_cl_text(id, CL_DEVICE_NAME, entry.name, sizeof entry.name);
    pt_cl_text(id, CL_DRIVER_VERSION, entry.driver, sizeof entry.driver);
    return entry;
}

/* A GPU before any other device, a card before one that shares the host's memory, then by size. */
static cl_ulong rank_of(cl_device_id id) {
    if (flaw_of(id)) return 0;
    cl_ulong kind = !is_gpu(id) ? 1 : pt_cl_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY) ? 2 : 3;
    return kind << 32 | units_of(id);
}

static void add_platforms(offer *o, __typeof__(clGetPlatformIDs) *list) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_device_id ids[PT_DEVICE_LIST_SIZE];
    cl_uint platform_count = 0;
    if (list(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) return;
    o->platform_count += platform_count;
    for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, PT_DEVICE_LIST_SIZE, ids, &count))
            continue;
        for (cl_uint d = 0; d < count && o->count < PT_DEVICE_LIST_SIZE; d++) {
            size_t at = o->count++;
            for (; at > 0 && rank_of(o->ids[at - 1]) < rank_of(ids[d]); at--)
                o->ids[at] = o->ids[at - 1];
            o->ids[at] = ids[d];
            o->has_nvidia |= pt_cl_number(ids[d], CL_DEVICE_VENDOR_ID) == PT_CL_NVIDIA;
        }
    }
}

/* NVIDIA's containers are given the driver's library, but often not the file in /etc/OpenCL/vendors
 * that names it. This asks the library as cl_khr_icd says that a loader does. */
static void add_unlisted_nvidia(offer *o) {
    void *library = dlopen("libnvidia-opencl.so.1", RTLD_LAZY);
    void *(*find)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    void *list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    if (list) add_platforms(o, list);
}

static offer ask_drivers(void) {
    offer o = {0};
    add_platforms(&o, clGetPlatformIDs);
    if (!o.has_nvidia && !getenv("OCL_ICD_VENDORS")) add_unlisted_nvidia(&o);
    return o;
}

static bool exists(const char *pattern) {
    glob_t found = {0};
    int status = glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
    globfree(&found);
    return status == 0;
}

/* Listing the drivers loads them all, and PoCL alone takes 60 MB. A host without a GPU is spared
 * that. NVIDIA's driver may make its device files only at the first use, hence its module. */
static pt_code check_host(pt_error *err) {
    if (exists("{/dev/{dri/renderD*,nvidia*,kfd,dxg,mali*,kgsl*},/sys/module/nvidia}"))
        return PT_OK;
    return pt_fail(err, PT_ERR_DEVICE, "there is no device file of one in /dev");
}

/* Adds what the host shows of a GPU that no driver offers. */
static pt_code add_hint(pt_error *err) {
    if (exists("/dev/dxg"))
        return pt_error_append(err, "; this is WSL 2, for which NVIDIA has no OpenCL driver");
    if (!exists("{/dev/nvidiactl,/sys/module/nvidia}")) return err->code;
    if (exists("/dev/nvidiactl") && exists("/dev/nvidia[0-9]*") && exists("/dev/nvidia-uvm"))
        return pt_error_append(err, "; NVIDIA's GPU needs libnvidia-opencl.so.1");
    return pt_error_append(err, "; NVIDIA's GPU needs /dev/nvidia0, nvidiactl and nvidia-uvm");
}

static pt_code check_best(const offer *o, bool gpu_only, pt_error *err) {
    pt_device_entry best = o->count ? describe(o->ids[0]) : (pt_device_entry){0};
    if (!o->platform_count)
        pt_fail(err, PT_ERR_DEVICE, "no OpenCL driver is installed");
    else if (!o->count)
        pt_fail(err, PT_ERR_DEVICE,
                "no OpenCL driver offers a device; one may lack access to its device files or its "
                "cache folder");
    else if (best.flaw)
        pt_fail(err, PT_ERR_DEVICE, "OpenCL offers only \"%s\", and %s", best.name, best.flaw);
    else if (gpu_only && !best.gpu)
        pt_fail(err, PT_ERR_DEVICE, "OpenCL offers only \"%s\", which is not a GPU", best.name);
    else
        return PT_OK;
    return add_hint(err);
}

cl_device_id pt_cl_find(size_t number, bool gpu_only, pt_device_entry *entry, pt_error *err) {
    if (gpu_only && check_host(err) != PT_OK) return NULL;
    offer o = ask_drivers();
    if (check_best(&o, gpu_only, err) != PT_OK) return NULL;
    size_t at = number ? number - 1 : 0;
    if (at >= o.count || flaw_of(o.ids[at])) {
        pt_fail(err, PT_ERR_DEVICE, "OpenCL has no usable device number %zu", number);
        return NULL;
    }
    *entry = describe(o.ids[at]);
    return o.ids[at];
}

size_t pt_device_list(pt_device_entry list[PT_DEVICE_LIST_SIZE], pt_error *no_gpu) {
    offer o = ask_drivers();
    for (size_t i = 0; i < o.count; i++) list[i] = describe(o.ids[i]);
    *no_gpu = (pt_error){0};
    if (check_host(no_gpu) == PT_OK) check_best(&o, true, no_gpu);
    return o.count;
}
