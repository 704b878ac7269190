/* Ladders of quantiles at sizes where exponents are clamped and steps are lost in rounding. */
#include <math.h>

#include "base/random.h"
#include "tests/kernels/support/graph.h"
#include "tests/kernels/support/training_case.h"

enum { WIDTH = 11, ROWS = 200 };

static void draw_extreme(pt_case *t, const pt_op *input, float *row, size_t count) {
    static const float sizes[] = {1e-20f, 1, 30, 100, 1e4f, 1e10f};
    pt_draw_normal(t, input, row, count);
    for (size_t i = 0; i < count; i++)
        row[i] *= sizes[pt_random_below(&t->random, sizeof sizes / sizeof *sizes)];
}

/* Its program is an input of one token of a ladder, and its parameters are 0. */
static pt_case bare_input(void) {
    pt_case t =
        pt_case_new("{\"input\":{\"size\":12},\"layers\":[{\"type\":\"dense\",\"size\":12}]}", 1);
    t.program.count = 1;
    memset(t.params, 0, t.program.param_count * sizeof *t.params);
    return t;
}

START_TEST(quantiles_never_fall_whatever_the_input) {
    pt_case t = bare_input();
    pt_graph_add(&t.program, PT_OP_LADDER, 1, WIDTH, (pt_op){.in = {0}});
    t.draw[0] = draw_extreme;
    ck_assert(pt_case_draw(&t, ROWS, PT_ROWS_CLEAR));
    pt_case_check(&t);
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_net *net = pt_test_net(*device, &t.program, t.params, 1);
        float *out = pt_test_run(net, &t.program, &t.batch);
        for (size_t i = 1; i < (size_t)ROWS * WIDTH; i++)
            if (i % WIDTH && !(out[i - 1] <= out[i])) ck_abort_msg("quantile %zu falls", i);
        free(out);
        pt_net_free(net);
    }
    pt_case_free(&t);
}

/* The ladder reads a bias alone, and the loss is the sum of its quantiles. */
START_TEST(a_clamped_exponent_has_no_gradient_and_the_median_is_not_clamped) {
    pt_case t = bare_input();
    t.program.param_count = 0;
    int rungs = pt_graph_dense(&t.program, 0, WIDTH + 1, PT_ACT_NONE);
    pt_graph_add(&t.program, PT_OP_LADDER, 1, WIDTH, (pt_op){.in = {rungs}, .loss_weight = 1});
    size_t bias = t.program.ops[rungs].bias;
    memcpy(t.params + bias, (float[]){21, 100, -81, 0, 0, 0, 0, 0, 0, 0, 0, 81},
           12 * sizeof(float));
    ck_assert(pt_case_draw(&t, 1, PT_ROWS_ANY));
    pt_learner_options options = {1, 1, &(pt_param_group){bias, WIDTH + 1, 1, 1, 1}, 1, NULL};
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_learner *learner = pt_training_case_learner(&t, *device, options);
        pt_training_case_step(learner, &t.batch, pt_training_case_settings(&t), NULL);
        float *gradient = pt_training_case_read(&t, learner, PT_LEARNER_GRADIENT);
        double expected[] = {0, 11, 0, -2, -3, -4, -5, 5, 4, 3, 2, 0};
        for (size_t i = 0; i <= WIDTH; i++) expected[i] *= 0.25 * exp(20);
        pt_test_agrees(gradient + bias, expected, WIDTH + 1, pt_case_label(&t, *device));
        free(gradient);
        pt_learner_free(learner);
    }
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, quantiles_never_fall_whatever_the_input);
    tcase_add_test(tests, a_clamped_exponent_has_no_gradient_and_the_median_is_not_clamped);
}
