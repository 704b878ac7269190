/* The search for kept keys on scores that no ordinary row produces. */
#include <math.h>

#include "tests/kernels/support/case.h"

enum { TOKENS = 100 };

/* Token 0 asks with `query`; the first `odd` keys are `key`, and the others count upwards. */
static float attend(pt_device *device, float query, float key, int odd) {
    pt_program program = {0};
    int input =
        pt_program_add(&program, (pt_op){.kind = PT_OP_INPUT, .tokens = TOKENS, .width = 3});
    pt_program_add(&program, (pt_op){.kind = PT_OP_ATTEND,
                                     .in = {input},
                                     .tokens = TOKENS,
                                     .width = 1,
                                     .attend = {.heads = 1, .head_size = 1, .keep = 0.5}});
    float row[TOKENS][3];
    for (int t = 0; t < TOKENS; t++) {
        row[t][0] = query;
        row[t][1] = t < odd ? key : (float)t * 1e-30f;
        row[t][2] = (float)t;
    }
    pt_net *net = pt_test_net(device, &program, row[0], 1);
    float *out = pt_test_run(net, &program, &(pt_batch){.rows = 1, .inputs = {row[0]}});
    float first = out[0];
    free(out);
    pt_net_free(net);
    pt_program_free(&program);
    return first;
}

START_TEST(scores_far_apart_or_overflowing_end_the_search) {
    for (pt_device **device = pt_test_devices(); *device; device++) {
        /* Kept scores are all but equal, so the result is the mean of the kept tokens' numbers. */
        ck_assert_float_eq_tol(attend(*device, 1, -3e38f, 10), 74.5f, 1e-3f);
        ck_assert_float_eq_tol(attend(*device, 1, 0, 60), 49.5f, 1e-3f);
        ck_assert_float_eq_tol(attend(*device, 1e20f, -1e30f, 80), 89.5f, 1e-3f);
        ck_assert(isnan(attend(*device, 1e20f, -1e30f, TOKENS)));
        ck_assert(isnan(attend(*device, 1e20f, 1e30f, 80)));
        ck_assert(isnan(attend(*device, 1, NAN, 80)));
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, scores_far_apart_or_overflowing_end_the_search);
}
