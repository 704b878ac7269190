/* What the back end asks of the driver. The linker routes those calls through this file. */
#include <glob.h>

#include "kernels/opencl/shape.h"
#include "tests/kernels/opencl/opencl.h"

static struct {
    int builds, buffers, launches, finishes, naps;
    size_t held_bytes; /* In buffers. */
    size_t most_bytes; /* If not 0, what the device can hold. */
    int slow_until;    /* Work seems to go on until so many naps. */
    size_t largest_buffer, largest_group, largest_local, most_groups;
    size_t kernel_group_limit; /* If not 0, what each kernel reports. */
    int failing_launch;        /* If not 0, the one that fails. */
} seen;

static void raise_to(size_t *largest, size_t value) {
    if (value > *largest) *largest = value;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define SPY(name) __typeof__(name) __real_##name, __wrap_##name
SPY(clBuildProgram);
SPY(clCreateBuffer);
SPY(clReleaseMemObject);
SPY(clGetEventInfo);
SPY(clFinish);
SPY(nanosleep);
SPY(clSetKernelArg);
SPY(clGetKernelWorkGroupInfo);
SPY(clEnqueueNDRangeKernel);

cl_int __wrap_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids,
                             const char *options, void (*done)(cl_program, void *), void *data) {
    seen.builds++;
    return __real_clBuildProgram(program, count, ids, options, done, data);
}

cl_mem __wrap_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *contents,
                             cl_int *status) {
    if (seen.most_bytes && seen.held_bytes + size > seen.most_bytes) {
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    seen.buffers++;
    seen.held_bytes += size;
    if (!(flags & CL_MEM_ALLOC_HOST_PTR)) raise_to(&seen.largest_buffer, size);
    return __real_clCreateBuffer(context, flags, size, contents, status);
}

cl_int __wrap_clReleaseMemObject(cl_mem buffer) {
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    seen.held_bytes -= size;
    return __real_clReleaseMemObject(buffer);
}

cl_int __wrap_clGetEventInfo(cl_event event, cl_event_info what, size_t size, void *value,
                             size_t *used) {
    cl_int status = __real_clGetEventInfo(event, what, size, value, used);
    if (seen.naps < seen.slow_until) *(cl_int *)value = CL_RUNNING;
    return status;
}

cl_int __wrap_clFinish(cl_command_queue queue) { return seen.finishes++, __real_clFinish(queue); }

int __wrap_nanosleep(const struct timespec *time, struct timespec *left) {
    return seen.naps++, __real_nanosleep(time, left);
}

cl_int __wrap_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (!value) raise_to(&seen.largest_local, size);
    return __real_clSetKernelArg(kernel, index, size, value);
}

cl_int __wrap_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id,
                                       cl_kernel_work_group_info what, size_t size, void *value,
                                       size_t *used) {
    cl_int status = __real_clGetKernelWorkGroupInfo(kernel, id, what, size, value, used);
    if (what == CL_KERNEL_WORK_GROUP_SIZE && seen.kernel_group_limit)
        *(size_t *)value = seen.kernel_group_limit;
    return status;
}

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *global,
                                     const size_t *local, cl_uint count, const cl_event *after,
                                     cl_event *event) {
    if (++seen.launches == seen.failing_launch) return CL_OUT_OF_RESOURCES;
    raise_to(&seen.largest_group, local[0]);
    raise_to(&seen.most_groups, global[0] / local[0]);
    return __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                         after, event);
}
// NOLINTEND(bugprone-reserved-identifier)

static pt_net *net_of(const pt_case *t) {
    return pt_test_net(&pt_test_opencl()->base, &t->program, t->params, 1);
}

static int launches_for(const pt_case *t, pt_net *net, size_t first, size_t rows) {
    pt_batch batch = pt_case_slice(t, first, rows);
    seen.launches = 0;
    seen.most_groups = 0;
    free(pt_test_run(net, &t->program, &batch));
    return seen.launches;
}

/* Drawn, its first row has 4,096 tokens and its second one. */
static pt_case long_and_short(void) {
    return pt_case_new(pt_attention_architecture(1, 1, 4096, 32, true), 1);
}

START_TEST(a_small_batch_is_one_launch) {
    pt_case t = pt_test_tiny_model(_i);
    ck_assert(pt_case_draw(&t, 32, PT_ROWS_CLEAR));
    pt_net *net = net_of(&t);
    for (size_t rows = 1; rows <= 32; rows++) ck_assert_int_eq(launches_for(&t, net, 0, rows), 1);
    pt_net_free(net);
    pt_case_free(&t);
}

START_TEST(a_long_row_is_spread_over_the_device_and_a_short_one_is_not) {
    pt_case t = long_and_short();
    ck_assert(pt_case_draw(&t, 2, PT_ROWS_ANY));
    pt_net *net = net_of(&t);
    ck_assert_int_gt(launches_for(&t, net, 0, 1), 1);
    ck_assert_uint_ge(seen.most_groups, pt_test_opencl()->units);
    ck_assert_int_eq(launches_for(&t, net, 1, 1), 1);
    pt_net_free(net);
    pt_case_free(&t);
}

START_TEST(a_training_step_is_five_launches) {
    pt_case t = pt_test_tiny_training(_i);
    ck_assert(pt_case_draw(&t, 9, PT_ROWS_ANY));
    pt_learner *learner =
        pt_training_case_learner(&t, &pt_test_opencl()->base, (pt_learner_options){.rows = 9});
    seen.launches = 0;
    pt_training_case_step(learner, &t.batch, pt_training_case_settings(&t), NULL);
    ck_assert_int_eq(seen.launches, 5);
    pt_learner_free(learner);
    pt_case_free(&t);
}

/* PoCL compiles again for each new kind of launch, and leaves a library in its cache. */
static size_t compiled_libraries(void) {
    glob_t found = {0};
    glob(pt_test_path("cache/*/*/*/*/*.so"), 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

START_TEST(no_request_pays_for_a_build_or_a_buffer) {
    setenv("POCL_CACHE_DIR", pt_test_path("cache"), 1);
    pt_cl_device *device = pt_test_opencl();
    device->units = 1;
    pt_case t = long_and_short();
    ck_assert(pt_case_draw(&t, pt_cl_few_rows(device) + 1, PT_ROWS_ANY));
    pt_net *net = net_of(&t);
    size_t libraries = compiled_libraries();
    if (strstr(device->base.info.name, "pthread")) ck_assert_uint_gt(libraries, 0);
    seen.builds = seen.buffers = 0;
    launches_for(&t, net, 0, 1);
    launches_for(&t, net, 1, 1);
    launches_for(&t, net, 0, t.batch.rows);
    ck_assert_int_eq(seen.builds + seen.buffers, 0);
    ck_assert_uint_eq(compiled_libraries(), libraries);
    pt_net_free(net);
    pt_case_free(&t);
}

START_TEST(a_reloaded_model_needs_no_build) {
    pt_case t = pt_test_tiny_model(false);
    pt_net_free(net_of(&t));
    seen.builds = 0;
    t.params[0] += 1;
    pt_net_free(net_of(&t));
    ck_assert_int_eq(seen.builds, 0);
    pt_case_free(&t);
}

/* With an H100's limits and the daemon's most slots. Without local memory is the worst case. */
START_TEST(a_hundred_models_fit_in_two_gigabytes) {
    enum { SLOTS = 9 };
    pt_cl_device *device = pt_test_opencl();
    device->units = 132;
    device->local_bytes = 16;
    pt_net *nets[2];
    size_t bytes[2];
    for (int i = 0; i < 2; i++) { /* The second has the longer rows, and 1.3 MB of weights. */
        pt_case t = pt_case_new(
            pt_test_format("{\"input\":{\"size\":%d},\"layers\":[{\"type\":\"dense\",\"size\":640},"
                           "{\"type\":\"dense\",\"size\":260}]}",
                           248 + i),
            1);
        nets[i] = pt_test_net(&device->base, &t.program, t.params, SLOTS);
        bytes[i] = seen.held_bytes;
        pt_case_free(&t);
    }
    ck_assert_uint_le(bytes[1] - bytes[0], 20000000);
    ck_assert_uint_le(bytes[0] + 99 * (bytes[1] - bytes[0]), 2000000000);
    pt_net_free(nets[0]);
    pt_net_free(nets[1]);
}

START_TEST(a_model_that_goes_or_does_not_fit_gives_its_memory_back) {
    enum { SLOTS = 5 };
    pt_device *device = &pt_test_opencl()->base;
    pt_case small = pt_test_tiny_model(false),
            wide = pt_case_new(
                "{\"input\":{\"size\":9000},\"layers\":[{\"type\":\"dense\",\"size\":1}]}", 1);
    ck_assert(pt_case_draw(&small, 2, PT_ROWS_CLEAR));
    pt_net *kept = pt_test_net(device, &small.program, small.params, SLOTS);
    const size_t before = seen.held_bytes;
    pt_net *passing = pt_test_net(device, &wide.program, wide.params, SLOTS);
    const size_t with_both = seen.held_bytes;
    pt_net_free(passing);
    seen.most_bytes = with_both * 3 / 4;
    ck_assert_uint_eq(seen.held_bytes, before);
    pt_error err;
    ck_assert(!pt_net_new(device, &wide.program, wide.params, SLOTS, &err));
    pt_test_contains(err.message, "the device is out of memory");
    ck_assert_uint_eq(seen.held_bytes, before);
    ck_assert_int_eq(launches_for(&small, kept, 0, 2), 1);
    pt_net_free(kept);
    ck_assert_uint_eq(seen.held_bytes, 0);
    pt_case_free(&wide);
    pt_case_free(&small);
}

START_TEST(a_build_in_use_outlasts_any_number_of_others) {
    pt_cl_device *device = pt_test_opencl();
    pt_case t = pt_test_tiny_model(false);
    pt_net *old = net_of(&t);
    pt_cl_builds_trim(device, 0);
    seen.builds = 0;
    pt_net_free(net_of(&t));
    ck_assert_int_eq(seen.builds, 0);
    pt_net_free(old);
    pt_case_free(&t);
}

START_TEST(a_driver_that_spins_is_not_asked_to_wait) {
    pt_test_opencl()->spins = true;
    pt_case t = pt_test_tiny_model(false);
    ck_assert(pt_case_draw(&t, 2, PT_ROWS_CLEAR));
    pt_case_check(&t);
    pt_net *net = net_of(&t);
    seen.finishes = seen.naps = 0;
    seen.slow_until = 3;
    launches_for(&t, net, 0, 2);
    ck_assert_int_eq(seen.finishes, 0);
    ck_assert_int_ge(seen.naps, 3);
    pt_net_free(net);
    pt_case_free(&t);
}

START_TEST(a_row_stays_in_local_memory_only_if_it_fits) {
    setenv("PT_TEST_LOCAL_BYTES", _i ? "64" : "0", 1);
    pt_test_opencl();
    pt_case t = pt_test_tiny_model(false);
    ck_assert(pt_case_draw(&t, 2, PT_ROWS_CLEAR));
    pt_case_check(&t);
    ck_assert_int_eq(seen.largest_local > 0, !_i);
    pt_case_free(&t);
}

START_TEST(work_groups_obey_the_option_and_the_kernel) {
    setenv("PT_TEST_GROUP_SIZE", _i ? "3" : "0", 1);
    seen.kernel_group_limit = _i ? 0 : 3;
    pt_test_opencl();
    pt_case t = pt_test_tiny_model(false), training = pt_test_tiny_training(false);
    ck_assert(pt_case_draw(&t, 2, PT_ROWS_CLEAR) && pt_case_draw(&training, 2, PT_ROWS_SMOOTH));
    pt_case_check(&t);
    pt_test_gradient_agrees_with_cpu(&training);
    ck_assert_uint_eq(seen.largest_group, 3);
    pt_case_free(&training);
    pt_case_free(&t);
}

START_TEST(a_batch_is_cut_to_fit_the_largest_buffer) {
    enum { FLOATS = 3000 };
    pt_test_opencl()->most_floats = FLOATS;
    pt_case t = pt_test_tiny_model(_i);
    ck_assert(pt_case_draw(&t, 100, PT_ROWS_CLEAR));
    pt_case_check(&t);
    ck_assert_uint_le(seen.largest_buffer, FLOATS * sizeof(float));
    pt_case_free(&t);
}

START_TEST(what_cannot_be_cut_to_fit_is_refused_by_name) {
    pt_cl_device *device = pt_test_opencl();
    pt_case t = pt_test_tiny_model(false), training = pt_test_tiny_training(false);
    pt_error err;
    device->most_floats = 1 << 16;
    pt_learner_options options = {.rows = 1000};
    ck_assert(!pt_learner_new(&device->base, &training.program, training.params, &options, &err));
    ck_assert_int_eq(err.code, PT_ERR_TOO_LARGE);
    pt_test_contains(err.message, "batches of 1000");
    device->most_floats = 500;
    ck_assert(!pt_net_new(&device->base, &t.program, t.params, 1, &err));
    ck_assert_int_eq(err.code, PT_ERR_TOO_LARGE);
    pt_test_contains(err.message, "the weights");
    pt_case_free(&training);
    pt_case_free(&t);
}

/* In a batch of many pieces, the first is still running when the second fails. */
START_TEST(a_failed_launch_is_an_error_and_spoils_no_later_batch) {
    pt_cl_device *device = pt_test_opencl();
    device->units = 1;
    pt_case t = pt_test_tiny_model(false);
    ck_assert(pt_case_draw(&t, _i ? 3 * pt_cl_many_rows(device) : 1, PT_ROWS_CLEAR));
    pt_net *net = net_of(&t);
    size_t floats = t.batch.rows * pt_model_output_size(t.model);
    float *before = pt_test_run(net, &t.program, &t.batch),
          *out = pt_test_alloc(floats, sizeof *out);
    seen.failing_launch = seen.launches + 1 + _i;
    pt_error err;
    ck_assert_int_eq(pt_net_run(net, 0, &t.batch, out, &err), PT_ERR_DEVICE);
    pt_test_contains(err.message, "could not launch a kernel: the device is out of resources");
    pt_test_ok(pt_net_run(net, 0, &t.batch, out, &err) == PT_OK, &err);
    ck_assert(!memcmp(out, before, floats * sizeof *out));
    free(out);
    free(before);
    pt_net_free(net);
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, a_small_batch_is_one_launch, 0, 2);
    tcase_add_test(tests, a_long_row_is_spread_over_the_device_and_a_short_one_is_not);
    tcase_add_loop_test(tests, a_training_step_is_five_launches, 0, 2);
    tcase_add_test(tests, no_request_pays_for_a_build_or_a_buffer);
    tcase_add_test(tests, a_hundred_models_fit_in_two_gigabytes);
    tcase_add_test(tests, a_model_that_goes_or_does_not_fit_gives_its_memory_back);
    tcase_add_test(tests, a_build_in_use_outlasts_any_number_of_others);
    tcase_add_test(tests, a_driver_that_spins_is_not_asked_to_wait);
    tcase_add_test(tests, a_reloaded_model_needs_no_build);
    tcase_add_loop_test(tests, a_row_stays_in_local_memory_only_if_it_fits, 0, 2);
    tcase_add_loop_test(tests, work_groups_obey_the_option_and_the_kernel, 0, 2);
    tcase_add_loop_test(tests, a_batch_is_cut_to_fit_the_largest_buffer, 0, 2);
    tcase_add_test(tests, what_cannot_be_cut_to_fit_is_refused_by_name);
    tcase_add_loop_test(tests, a_failed_launch_is_an_error_and_spoils_no_later_batch, 0, 2);
}
