/* Finding a device. The linker routes some calls through this file, to stage a GPU or its lack. */
#include <dlfcn.h>
#include <glob.h>

#include "kernels/opencl/discovery.h"
#include "kernels/opencl/shape.h"
#include "tests/kernels/opencl/opencl.h"

static cl_device_type claimed_type;
static cl_uint claimed_vendor, claimed_units, claimed_units_each;
static const char *device_file = "renderD"; /* Part of the name of the only one. */
static bool no_vendor_files;

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(clGetDeviceInfo) __real_clGetDeviceInfo, __wrap_clGetDeviceInfo;

cl_int __wrap_clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *value,
                              size_t *used) {
    cl_int status = __real_clGetDeviceInfo(id, what, size, value, used);
    if (what == CL_DEVICE_TYPE && claimed_type) *(cl_device_type *)value = claimed_type;
    if (what == CL_DEVICE_VENDOR_ID && claimed_vendor) *(cl_uint *)value = claimed_vendor;
    if (what == CL_DEVICE_MAX_COMPUTE_UNITS && claimed_units) *(cl_uint *)value = claimed_units;
    if (what == CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL) *(cl_uint *)value = claimed_units_each;
    return status;
}

__typeof__(clGetPlatformIDs) __real_clGetPlatformIDs, __wrap_clGetPlatformIDs;

cl_int __wrap_clGetPlatformIDs(cl_uint size, cl_platform_id *platforms, cl_uint *count) {
    if (!no_vendor_files) return __real_clGetPlatformIDs(size, platforms, count);
    setenv("OCL_ICD_VENDORS", pt_test_path(""), 1); /* The loader reads it once. */
    cl_int status = __real_clGetPlatformIDs(size, platforms, count);
    unsetenv("OCL_ICD_VENDORS");
    return status;
}

__typeof__(dlopen) __real_dlopen, __wrap_dlopen;

void *__wrap_dlopen(const char *name, int flags) {
    bool stand_in = no_vendor_files && !strcmp(name, "libnvidia-opencl.so.1");
    return __real_dlopen(stand_in ? "libpocl.so.2" : name, flags);
}

__typeof__(glob) __wrap_glob;

int __wrap_glob(const char *pattern, int flags, int (*fail)(const char *, int), glob_t *found) {
    (void)flags, (void)fail, (void)found;
    return strstr(pattern, device_file) ? 0 : GLOB_NOMATCH;
}
// NOLINTEND(bugprone-reserved-identifier)

static void check_auto(const char *backend, const char *reason) {
    pt_error err;
    pt_device *device = pt_device_open(&(pt_device_options){.backend = "auto"}, &err);
    pt_test_ok(device != NULL, &err);
    ck_assert_str_eq(pt_device_describe(device)->backend, backend);
    pt_test_contains(pt_device_describe(device)->reason, reason);
    pt_device_close(device);
}

START_TEST(without_a_driver_opencl_says_so_and_auto_takes_the_cpu) {
    setenv("OCL_ICD_VENDORS", pt_test_path(""), 1);
    unsetenv("OCL_ICD_FILENAMES");
    pt_error err;
    ck_assert(!pt_device_open(&(pt_device_options){.backend = "opencl"}, &err));
    ck_assert_int_eq(err.code, PT_ERR_DEVICE);
    ck_assert_str_eq(err.message, "no OpenCL driver is installed");
    check_auto("cpu", "no OpenCL driver is installed");
}

START_TEST(without_a_device_file_auto_loads_no_driver) {
    device_file = "none";
    check_auto("cpu", "no device file");
    ck_assert(!dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD));
}

START_TEST(auto_takes_no_opencl_device_but_a_gpu) {
    static const cl_device_type types[] = {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU};
    claimed_type = types[_i];
    check_auto("cpu", "which is not a GPU");
}

START_TEST(a_cpu_gets_the_general_kernel_even_as_the_default_device) {
    claimed_type = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT;
    ck_assert(!pt_test_opencl()->specialise);
}

START_TEST(auto_takes_a_gpu) {
    claimed_type = CL_DEVICE_TYPE_GPU;
    check_auto("opencl", "found a GPU");
}

START_TEST(a_gpu_that_no_driver_offers_is_explained) {
    claimed_type = CL_DEVICE_TYPE_CPU;
    device_file = _i ? "dxg" : "/sys/module/nvidia";
    const char *hint = _i ? "WSL 2, for which NVIDIA has no OpenCL" : "needs /dev/nvidia0";
    check_auto("cpu", hint);
    pt_device_entry list[PT_DEVICE_LIST_SIZE];
    pt_error no_gpu;
    ck_assert_uint_gt(pt_device_list(list, &no_gpu), 0);
    pt_test_contains(no_gpu.message, hint);
}

START_TEST(nvidias_library_is_found_without_its_vendor_file) {
    unsetenv("OCL_ICD_VENDORS");
    unsetenv("OCL_ICD_FILENAMES");
    no_vendor_files = true;
    pt_test_opencl();
    pt_case t = pt_test_tiny_model(false);
    ck_assert(pt_case_draw(&t, 2, PT_ROWS_CLEAR));
    pt_case_check(&t);
    pt_case_free(&t);
}

START_TEST(intels_execution_units_are_counted_in_whole_cores) {
    static const cl_uint cases[][3] = {
        {PT_CL_INTEL, 8, 64}, {PT_CL_INTEL, 0, 32}, {PT_CL_NVIDIA, 0, 512}};
    claimed_type = CL_DEVICE_TYPE_GPU;
    claimed_units = 512;
    claimed_vendor = cases[_i][0];
    claimed_units_each = cases[_i][1];
    ck_assert_uint_eq(pt_test_opencl()->units, cases[_i][2]);
    ck_assert_int_eq(pt_test_opencl()->spins, claimed_vendor == PT_CL_NVIDIA);
}

static float *outputs(const pt_case *t, size_t rows) {
    pt_net *net = pt_test_net(&pt_test_opencl()->base, &t->program, t->params, 1);
    pt_batch batch = pt_case_slice(t, 0, rows);
    float *out = pt_test_run(net, &t->program, &batch);
    pt_net_free(net);
    return out;
}

/* A GPU gets two specialised kernels, whose tiles and address spaces differ. */
START_TEST(the_kernels_for_a_gpu_give_the_same_bits) {
    claimed_type = CL_DEVICE_TYPE_GPU;
    pt_cl_device *device = pt_test_opencl();
    ck_assert(device->specialise);
    pt_case t = pt_case_new("{\"input\":{\"size\":301},\"layers\":["
                            "{\"type\":\"dense\",\"size\":22,\"activation\":\"tanh\"}]}",
                            1);
    ck_assert(pt_case_draw(&t, pt_cl_many_rows(device), PT_ROWS_CLEAR));
    pt_case_check(&t);
    size_t few = pt_cl_few_rows(device);
    float *alone = outputs(&t, few), *shared = outputs(&t, t.batch.rows);
    ck_assert(!memcmp(alone, shared, few * pt_model_output_size(t.model) * sizeof *alone));
    free(shared);
    free(alone);
    pt_case_free(&t);
}

START_TEST(a_large_batch_goes_from_and_to_pinned_floats) {
    pt_device *device = &pt_test_opencl()->base;
    pt_case t = pt_test_tiny_model(false);
    ck_assert(pt_case_draw(&t, 3000, PT_ROWS_ANY));
    size_t in = t.batch.rows * pt_model_input_size(t.model);
    size_t out = t.batch.rows * pt_model_output_size(t.model);
    pt_error err;
    float *pinned = pt_device_floats_new(device, in + out, &err);
    pt_test_ok(pinned != NULL, &err);
    pt_batch batch = {.rows = t.batch.rows, .inputs = {pinned}};
    memcpy(pinned, t.batch.inputs[0], in * sizeof *pinned);
    pt_net *net = pt_test_net(device, &t.program, t.params, 1);
    pt_test_ok(pt_net_run(net, 0, &batch, pinned + in, &err) == PT_OK, &err);
    float *expected = pt_test_run(net, &t.program, &t.batch);
    ck_assert(!memcmp(pinned + in, expected, out * sizeof *pinned));
    free(expected);
    pt_net_free(net);
    pt_device_floats_free(device, pinned);
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, without_a_driver_opencl_says_so_and_auto_takes_the_cpu);
    tcase_add_test(tests, without_a_device_file_auto_loads_no_driver);
    tcase_add_loop_test(tests, auto_takes_no_opencl_device_but_a_gpu, 0, 3);
    tcase_add_test(tests, a_cpu_gets_the_general_kernel_even_as_the_default_device);
    tcase_add_test(tests, auto_takes_a_gpu);
    tcase_add_loop_test(tests, a_gpu_that_no_driver_offers_is_explained, 0, 2);
    tcase_add_test(tests, nvidias_library_is_found_without_its_vendor_file);
    tcase_add_loop_test(tests, intels_execution_units_are_counted_in_whole_cores, 0, 3);
    tcase_add_test(tests, the_kernels_for_a_gpu_give_the_same_bits);
    tcase_add_test(tests, a_large_batch_goes_from_and_to_pinned_floats);
}
