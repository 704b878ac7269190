/* Which outputs the check at load lets pass. */
#include <math.h>

#include "kernels/sample.h"
#include "tests/kernels/support/case.h"

static pt_case tokens_case(double keep) {
    return pt_case_new(
        pt_test_format("{\"input\":{\"tokens\":400},\"layers\":["
                       "{\"type\":\"embedding\",\"vocabulary\":7,\"width\":4},"
                       "{\"type\":\"attention\",\"width\":4,\"heads\":1,\"head_size\":4,"
                       "\"hidden\":4,\"keep\":%g}]}",
                       keep),
        1);
}

static pt_sample *sample_of(const pt_case *t) {
    pt_error err;
    pt_sample *sample = pt_sample_new(pt_test_devices()[0], &t->program, t->params, 1, &err);
    pt_test_ok(sample != NULL, &err);
    return sample;
}

static const struct {
    double keep;
    float error;
    bool passes;
} cases[] = {{1, 0, true}, {1, 1, false}, {1, NAN, false}, {0.5, 1, true}, {0.5, NAN, false}};

START_TEST(one_row_may_differ_only_where_keys_can_tie_and_must_be_finite) {
    pt_case t = tokens_case(cases[_i].keep);
    pt_sample *sample = sample_of(&t);
    memcpy(sample->output, sample->expected, sample->starts[PT_SAMPLE_ROWS] * sizeof(float));
    sample->output[sample->starts[3]] += cases[_i].error;
    ck_assert_int_eq(pt_sample_check(sample, PT_SAMPLE_ROWS, &(pt_error){0}) == PT_OK,
                     cases[_i].passes);
    pt_sample_free(sample);
    pt_case_free(&t);
}

START_TEST(most_rows_have_more_keys_than_a_gpu_remembers) {
    pt_case t = tokens_case(0.5);
    pt_sample *sample = sample_of(&t);
    int long_rows = 0;
    for (size_t row = 0; row < PT_SAMPLE_ROWS; row++) long_rows += sample->batch.lengths[row] > 256;
    ck_assert_int_eq(long_rows, 3);
    pt_sample_free(sample);
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, one_row_may_differ_only_where_keys_can_tie_and_must_be_finite, 0,
                        sizeof cases / sizeof *cases);
    tcase_add_test(tests, most_rows_have_more_keys_than_a_gpu_remembers);
}
