/* Inference against the reference. */
#include <math.h>

#include "tests/kernels/support/case.h"

START_TEST(random_architectures_agree_with_the_reference) {
    pt_case t;
    pt_case_random(&t, _i, 3 + (size_t)_i % 5, PT_ROWS_CLEAR);
    pt_case_check(&t);
    pt_case_free(&t);
}

/* Far into the tails, where a quick exp, tanh or softplus may overflow or wrap around. */
static void draw_extreme(pt_case *t, const pt_op *input, float *row, size_t count) {
    static const float sizes[] = {1e-20f, 1e-3f, 1, 10, 30, 100, 1e4f, 1e10f, 1e30f};
    pt_draw_normal(t, input, row, count);
    for (size_t i = 0; i < count; i++) row[i] *= sizes[t->random % (sizeof sizes / sizeof *sizes)];
}

START_TEST(activations_hold_at_any_magnitude) {
    pt_case t = pt_case_new(
        pt_test_format("{\"input\":{\"size\":19},\"layers\":[{\"type\":\"dense\",\"width\":1,"
                       "\"size\":5,\"activation\":\"%s\"}]}",
                       _i % 2 ? "tanh" : "sigmoid"),
        (uint64_t)_i);
    t.draw[0] = draw_extreme;
    ck_assert(pt_case_draw(&t, 60, PT_ROWS_CLEAR));
    pt_case_check(&t);
    pt_case_free(&t);
}

START_TEST(a_head_holds_when_its_masses_and_steps_are_extreme) {
    pt_case t = pt_case_new("{\"input\":{\"size\":7},\"layers\":[{\"type\":\"fqf\","
                            "\"actions\":3,\"quantiles\":11}]}",
                            (uint64_t)_i);
    static const char *const names[] = {"fraction.bias", "value.bias"};
    for (size_t k = 0; k < 2; k++) {
        const pt_tensor *bias = pt_model_tensor(t.model, 0, names[k]);
        for (size_t i = 0; i < bias->count; i++)
            t.params[bias->offset + i] = 120 * sinf((float)(i * i + k + (size_t)_i));
    }
    ck_assert(pt_case_draw(&t, 5, PT_ROWS_CLEAR));
    pt_case_check(&t);
    pt_case_free(&t);
}

START_TEST(new_parameters_replace_the_old_entirely) {
    pt_case t;
    pt_case_random(&t, _i, 3, PT_ROWS_ANY);
    for (size_t i = 0; i < t.program.param_count; i++) t.averaged[i] = 0.5f * t.params[i] + 0.01f;
    size_t bytes = pt_test_floats(&t.program, t.program.count - 1, &t.batch, 3) * sizeof(float);
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_net *fresh = pt_test_net(*device, &t.program, t.params, 1);
        pt_net *changed = pt_test_net(*device, &t.program, t.averaged, 1);
        pt_error err;
        pt_test_ok(pt_net_set_params(changed, t.params, &err) == PT_OK, &err);
        float *expected = pt_test_run(fresh, &t.program, &t.batch);
        float *got = pt_test_run(changed, &t.program, &t.batch);
        ck_assert_msg(!memcmp(got, expected, bytes), "%s", pt_case_label(&t, *device));
        free(got);
        free(expected);
        pt_net_free(changed);
        pt_net_free(fresh);
    }
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    pt_test_add_cases(tests, random_architectures_agree_with_the_reference, 300, 18);
    pt_test_add_cases(tests, activations_hold_at_any_magnitude, 2, 2);
    pt_test_add_cases(tests, a_head_holds_when_its_masses_and_steps_are_extreme, 3, 1);
    pt_test_add_cases(tests, new_parameters_replace_the_old_entirely, 12, 2);
}
