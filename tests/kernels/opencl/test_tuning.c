/* The choice of kernels, on a staged GPU. The linker routes some calls through this file, where
 * each specialised kernel is the general one, with the speed and the faults that a test gives it.
 */
#include <math.h>

#include "kernels/opencl/shape.h"
#include "tests/kernels/opencl/opencl.h"

enum { GROUP = 32, EVERY_SIZE = 1 };

static struct {
    size_t fast_size, wrong_size; /* Of work-groups. */
    bool wrong_in_one_bit;        /* Of the last row of a large batch. */
    size_t starved_size;          /* Its launches lack memory. */
    enum { NONE, SPECIALISED, ALL } unbuildable, miscompiled;
    bool last_specialised; /* Of the builds. */
    size_t last_size, last_groups;
    int specialised, launches;
    uint64_t now_ns;
} gpu;

// NOLINTBEGIN(bugprone-reserved-identifier)
#define SPY(name) __typeof__(name) __real_##name, __wrap_##name
SPY(clCreateProgramWithSource);
SPY(clEnqueueNDRangeKernel);
SPY(clEnqueueReadBuffer);
SPY(clock_gettime);

cl_program __wrap_clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                            const size_t *lengths, cl_int *status) {
    const char *general = strstr(*texts, "#define SPACE");
    gpu.specialised += gpu.last_specialised = general != *texts;
    if (gpu.unbuildable == ALL || (gpu.unbuildable && gpu.last_specialised)) {
        *status = CL_INVALID_VALUE;
        return NULL;
    }
    return __real_clCreateProgramWithSource(context, count, &general, lengths, status);
}

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *global,
                                     const size_t *local, cl_uint count, const cl_event *after,
                                     cl_event *event) {
    if (local[0] == gpu.starved_size) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    gpu.launches++;
    gpu.last_size = local[0];
    gpu.last_groups = global[0] / local[0];
    gpu.now_ns += local[0] == gpu.fast_size ? 1000 : 2000;
    return __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset,
                                         (size_t[]){gpu.last_groups * GROUP, global[1]},
                                         (size_t[]){GROUP, 1}, count, after, event);
}

cl_int __wrap_clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocking,
                                  size_t offset, size_t size, void *to, cl_uint count,
                                  const cl_event *after, cl_event *event) {
    (void)blocking;
    cl_int status =
        __real_clEnqueueReadBuffer(queue, from, CL_TRUE, offset, size, to, count, after, event);
    float *floats = to, *last = floats + size / sizeof *floats - 1;
    if (gpu.wrong_in_one_bit && size > 2000) *last = nextafterf(*last, INFINITY);
    if (gpu.wrong_size == gpu.last_size || gpu.wrong_size == EVERY_SIZE)
        for (float *f = floats; f <= last; f += 7) *f += 0.1f;
    if (gpu.miscompiled == ALL || (gpu.miscompiled && gpu.last_specialised)) *floats = NAN;
    return status;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
    (void)clock;
    *now = (struct timespec){0, (long)gpu.now_ns};
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

static pt_cl_device *staged_gpu(bool tune) {
    setenv("XDG_CACHE_HOME", pt_test_path("cache"), 1);
    pt_cl_device *device = pt_test_opencl();
    device->units = 2;
    device->group_size = GROUP;
    device->largest_group = 4 * GROUP;
    device->specialise = true;
    device->spins = false;
    device->tune = tune;
    return device;
}

/* Loads a model, and checks that it gives the reference's answers to a large batch. */
static pt_net_info load(pt_cl_device *device) {
    pt_case t = pt_test_tiny_model(false);
    ck_assert(pt_case_draw(&t, 40, PT_ROWS_CLEAR));
    pt_error err;
    gpu.launches = 0;
    pt_net *net = pt_net_new(&device->base, &t.program, t.params, 1, &err);
    pt_test_ok(net != NULL, &err);
    float *out = pt_test_run(net, &t.program, &t.batch);
    size_t size = pt_model_output_size(t.model);
    for (size_t row = 0; row < t.batch.rows; row++)
        pt_test_agrees(out + row * size, t.rows[row].values[t.program.count - 1], size, "a row");
    pt_net_info info = *pt_net_describe(net);
    free(out);
    pt_net_free(net);
    pt_case_free(&t);
    return info;
}

START_TEST(the_fastest_shape_is_chosen_and_remembered_for_that_driver) {
    pt_cl_device *device = staged_gpu(true);
    gpu.fast_size = 4 * GROUP;
    pt_test_contains(load(device).launches, "128 work-items on a row");
    gpu.fast_size = 2 * GROUP;
    pt_test_contains(load(device).launches, "128 work-items on a row");
    ck_assert_int_eq(gpu.launches, 3); /* The two checks and the batch. */
    strcpy(device->driver, "newer");
    ck_assert_str_eq(load(device).launches,
                     "64 work-items on a row in local memory, or 64 "
                     "work-items on 16 rows in local memory with small tiles");
}

START_TEST(a_shape_that_gives_wrong_answers_is_left_out_and_reported) {
    gpu.fast_size = gpu.wrong_size = 2 * GROUP;
    pt_net_info info = load(staged_gpu(_i));
    pt_test_contains(info.fault, "64 work-items on a row in local memory: its answers differ");
    ck_assert(!strstr(info.launches, "64 work-items"));
}

START_TEST(a_remembered_shape_is_checked_too) {
    pt_cl_device *device = staged_gpu(true);
    gpu.fast_size = 4 * GROUP;
    ck_assert_str_eq(load(device).fault, "");
    gpu.wrong_size = gpu.fast_size;
    ck_assert(!strstr(load(device).launches, "128 work-items"));
}

START_TEST(a_winner_is_not_remembered_if_another_lacked_memory) {
    pt_cl_device *device = staged_gpu(true);
    gpu.fast_size = gpu.starved_size = 4 * GROUP;
    pt_test_contains(load(device).fault, "out of memory");
    gpu.starved_size = 0;
    pt_test_contains(load(device).launches, "128 work-items on a row");
}

/* Odd cases build but are wrong. From 2 on the general kernel fails too, and from 4 on under auto.
 */
START_TEST(training_falls_back_to_the_general_kernel_and_then_to_the_cpu) {
    pt_device *device = &staged_gpu(false)->base;
    pt_error err;
    char *warnings;
    size_t size;
    device->warnings = open_memstream(&warnings, &size);
    if (_i >= 4) device->standby = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    *(_i % 2 ? &gpu.miscompiled : &gpu.unbuildable) = _i < 2 ? SPECIALISED : ALL;
    pt_case t = pt_test_tiny_training(false);
    ck_assert(pt_case_draw(&t, 3, PT_ROWS_SMOOTH));
    const pt_param_group first = {0, 10, 1, 1, 1};
    const pt_step step = pt_training_case_settings(&t);
    pt_learner *learner = pt_learner_new(device, &t.program, t.params,
                                         &(pt_learner_options){3, 1, &first, 1, NULL}, &err);
    const bool stepped = learner && pt_learner_step(learner, &t.batch, &step, NULL, &err) == PT_OK;
    fclose(device->warnings);
    ck_assert_int_eq(stepped, _i / 2 != 1);
    pt_test_contains(stepped ? warnings : err.message,
                     _i % 2 ? "loss differs from the CPU's" : "could not take the kernels' source");
    if (stepped) pt_test_contains(warnings, _i < 2 ? "a kernel is left out" : "the CPU is used");
    free(warnings);
    pt_learner_free(learner);
    pt_case_free(&t);
}

START_TEST(a_kernel_for_batches_must_give_the_bits_of_a_lone_row) {
    gpu.wrong_in_one_bit = true;
    pt_net_info info = load(staged_gpu(true));
    pt_test_contains(info.fault, "depends on the batch");
    ck_assert(!strstr(info.launches, ", or ") || strstr(info.launches, "general"));
}

START_TEST(no_net_is_made_if_every_kernel_is_wrong) {
    pt_cl_device *device = staged_gpu(_i);
    gpu.wrong_size = EVERY_SIZE;
    pt_case t = pt_test_tiny_model(_i);
    pt_error err;
    ck_assert(!pt_net_new(&device->base, &t.program, t.params, 1, &err));
    ck_assert_int_eq(err.code, PT_ERR_DEVICE);
    pt_test_contains(err.message, "(general kernel): its answers differ from the CPU's");
    pt_case_free(&t);
}

START_TEST(a_long_training_step_is_specialised_in_parts) {
    pt_cl_device *device = staged_gpu(false);
    if (_i) device->launch_cost = 0;
    pt_case t = pt_case_new(pt_attention_architecture(0, 24, 3, 2, false), 1);
    pt_training_case_build(&t, PT_TRAINING_CASE_REGRESSION);
    ck_assert(pt_case_draw(&t, 2, PT_ROWS_ANY));
    pt_param_group first = {0, t.program.ops[2].weight + 1, 1, 1, 1};
    float *gradients[2];
    for (int k = 0; k < 2; k++, device->specialise = false) {
        pt_learner *learner = pt_training_case_learner(&t, &device->base,
                                                       (pt_learner_options){2, 1, &first, 1, NULL});
        pt_training_case_step(learner, &t.batch, pt_training_case_settings(&t), NULL);
        gradients[k] = pt_training_case_read(&t, learner, PT_LEARNER_GRADIENT);
        pt_learner_free(learner);
    }
    ck_assert_int_gt(gpu.specialised, 4);
    ck_assert(gradients[0][0] != 0);
    ck_assert(!memcmp(gradients[0], gradients[1], first.count * sizeof(float)));
    free(gradients[0]);
    free(gradients[1]);
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_fastest_shape_is_chosen_and_remembered_for_that_driver);
    tcase_add_loop_test(tests, a_shape_that_gives_wrong_answers_is_left_out_and_reported, 0, 2);
    tcase_add_test(tests, a_remembered_shape_is_checked_too);
    tcase_add_test(tests, a_winner_is_not_remembered_if_another_lacked_memory);
    tcase_add_loop_test(tests, training_falls_back_to_the_general_kernel_and_then_to_the_cpu, 0, 6);
    tcase_add_test(tests, a_kernel_for_batches_must_give_the_bits_of_a_lone_row);
    tcase_add_loop_test(tests, no_net_is_made_if_every_kernel_is_wrong, 0, 2);
    tcase_add_loop_test(tests, a_long_training_step_is_specialised_in_parts, 0, 2);
}
