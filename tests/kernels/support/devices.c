#include "tests/kernels/support/devices.h"

#include <math.h>

static long setting(const char *name, long fallback) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

static const char *chosen(void) {
    const char *name = getenv("PT_TEST_DEVICE");
    return name ? name : "cpu";
}

bool pt_test_on_opencl(void) { return !strcmp(chosen(), "opencl"); }

static pt_device *open_device(const char *backend, const char *isa) {
    pt_device_options options = {.backend = backend,
                                 .isa = isa,
                                 .local_bytes = (size_t)setting("PT_TEST_LOCAL_BYTES", 0),
                                 .group_size = (size_t)setting("PT_TEST_GROUP_SIZE", 0)};
    pt_error err;
    pt_device *device = pt_device_open(&options, &err);
    pt_test_ok(device != NULL, &err);
    return device;
}

pt_device **pt_test_devices(void) {
    static pt_device *devices[8];
    if (devices[0]) return devices;
    if (pt_test_on_opencl())
        devices[0] = open_device("opencl", NULL);
    else if (strcmp(chosen(), "cpu") != 0)
        devices[0] = open_device("cpu", chosen());
    else
        for (size_t i = 0; pt_device_isa(i); i++) devices[i] = open_device("cpu", pt_device_isa(i));
    return devices;
}

void pt_test_add_cases(TCase *tests, const TTest *test, int on_cpu, int on_opencl) {
    int first = (int)setting("PT_TEST_FIRST", 0);
    int count = (int)setting("PT_TEST_CASES", pt_test_on_opencl() ? on_opencl : on_cpu);
    tcase_add_loop_test(tests, test, first, first + count);
}

void *pt_test_alloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) abort();
    return memory;
}

pt_net *pt_test_net(pt_device *device, const pt_program *program, const float *params,
                    unsigned slots) {
    pt_error err;
    pt_net *net = pt_net_new(device, program, params, slots, &err);
    pt_test_ok(net != NULL, &err);
    const char *fault = pt_net_describe(net)->fault;
    ck_assert_msg(!*fault, "a kernel was rejected: %s", fault);
    return net;
}

size_t pt_test_floats(const pt_program *program, int value, const pt_batch *batch, size_t rows) {
    if (!program->ragged) return rows * pt_op_size(&program->ops[value]);
    size_t tokens = 0;
    for (size_t row = 0; row < rows; row++) tokens += batch->lengths[row];
    return tokens * program->ops[value].width;
}

float *pt_test_run(pt_net *net, const pt_program *program, const pt_batch *batch) {
    enum { GUARD = 64, MARK = -12345 };
    size_t count = pt_test_floats(program, program->count - 1, batch, batch->rows);
    float *out = pt_test_alloc(count + GUARD, sizeof *out);
    for (size_t i = 0; i < count + GUARD; i++) out[i] = MARK;
    pt_error err;
    pt_test_ok(pt_net_run(net, 0, batch, out, &err) == PT_OK, &err);
    for (size_t i = count; i < count + GUARD; i++)
        if (out[i] != MARK) ck_abort_msg("a write %zu floats past the output", i - count);
    return out;
}

void pt_test_agrees(const float *got, const double *expected, size_t count, const char *what) {
    double largest = 1;
    for (size_t i = 0; i < count; i++) largest = fmax(largest, fabs(expected[i]));
    for (size_t i = 0; i < count; i++)
        if (!(fabs(got[i] - expected[i]) <= 1e-4 * largest))
            ck_abort_msg("value %zu of %zu is %.9g, not %.9g: %s", i, count, got[i], expected[i],
                         what);
}
