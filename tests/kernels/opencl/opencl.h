/* tests/kernels/opencl/opencl.h: what the suites that look inside the OpenCL back end share. */
#pragma once

#include "kernels/opencl/runtime.h"
#include "tests/kernels/support/training_case.h"

/* The device of pt_test_devices, whose limits a test may lower before it makes a net. */
static inline pt_cl_device *pt_test_opencl(void) {
    setenv("PT_TEST_DEVICE", "opencl", 1);
    return (pt_cl_device *)pt_test_devices()[0];
}

/* Two tiny models, which between them have every layer. */
static inline pt_case pt_test_tiny_model(bool ragged) {
    static const char head[] =
        "{\"input\":{\"size\":7},\"layers\":["
        "{\"type\":\"dense\",\"size\":10,\"activation\":\"sigmoid\"},{\"type\":\"batch_norm\"},"
        "{\"type\":\"conv\",\"window\":3,\"step\":2,\"filters\":3,\"activation\":\"leaky_relu\"},"
        "{\"type\":\"attention\",\"width\":3,\"heads\":2,\"head_size\":3,\"hidden\":4,"
        "\"keep\":0.4,\"scores\":\"row_max\",\"output_activation\":\"tanh\"},"
        "{\"type\":\"fqf\",\"actions\":2,\"quantiles\":5}]}";
    static const char tokens[] =
        "{\"input\":{\"tokens\":9},\"layers\":["
        "{\"type\":\"embedding\",\"vocabulary\":7,\"width\":4,\"positions\":\"sinusoidal\","
        "\"dropout\":0.2},"
        "{\"type\":\"attention\",\"width\":4,\"heads\":2,\"head_size\":4,\"hidden\":4,"
        "\"pattern\":\"fixed\",\"span\":2,\"causal\":true},"
        "{\"type\":\"attention\",\"width\":4,\"heads\":2,\"head_size\":2,\"hidden\":4,"
        "\"pattern\":\"strided\",\"span\":3,\"keep\":0.5},"
        "{\"type\":\"dense\",\"width\":4,\"size\":7}]}";
    return pt_case_new(ragged ? tokens : head, 1);
}

/* The same with losses, which between them have every operation. */
static inline pt_case pt_test_tiny_training(bool ragged) {
    pt_case t = pt_test_tiny_model(ragged);
    pt_training_case_build(&t, ragged ? PT_TRAINING_CASE_NEXT_TOKEN : PT_TRAINING_CASE_CURIOSITY);
    return t;
}

/* Returns the parameters' gradient after one step, which the caller frees. */
static inline float *pt_test_gradient(const pt_case *t, pt_device *device) {
    pt_learner_options options = {.rows = t->batch.rows, .threads = 1};
    pt_learner *learner = pt_training_case_learner(t, device, options);
    pt_training_case_step(learner, &t->batch, pt_training_case_settings(t),
                          (double[PT_TRAINING_CASE_LOSSES]){0});
    float *gradient = pt_training_case_read(t, learner, PT_LEARNER_GRADIENT);
    pt_learner_free(learner);
    return gradient;
}

static inline void pt_test_gradient_agrees_with_cpu(const pt_case *t) {
    pt_error err;
    pt_device *cpu = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    pt_test_ok(cpu != NULL, &err);
    float *got = pt_test_gradient(t, &pt_test_opencl()->base), *wanted = pt_test_gradient(t, cpu);
    double *wide = pt_test_alloc(t->program.param_count, sizeof *wide);
    for (size_t i = 0; i < t->program.param_count; i++) wide[i] = wanted[i];
    pt_test_agrees(got, wide, t->program.param_count, t->architecture);
    free(wide);
    free(wanted);
    free(got);
    pt_device_close(cpu);
}
