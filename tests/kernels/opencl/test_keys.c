/* The selection of keys, and rows too long for a work-item to remember. */
#include <math.h>

#include "base/random.h"
#include "kernels/opencl/stage.h"
#include "tests/kernels/opencl/opencl.h"

enum { SCORE_KINDS = 5 };

/* All are tiny, so that each kept key weighs the same and a wrong choice shows. */
static float hard_score(int kind, uint64_t *random) {
    float sign = pt_random_below(random, 2) ? 1 : -1;
    switch (kind) {
    case 0: return sign * ldexpf(1, -10 - (int)pt_random_below(random, 110));
    case 1: return 0x1p-10f + 0x1p-33f * (float)pt_random_below(random, 9); /* Neighbours. */
    case 2: return sign * 0.0f;
    case 3: return pt_random_below(random, 4) ? sign * 0.0f : sign * 1e-30f;
    default: return -0x1p-10f - 0x1p-33f * (float)pt_random_below(random, 500);
    }
}

/* Each query is 1 and each head has one channel, so a score is exactly its key. */
START_TEST(the_choice_is_exact_whatever_the_scores) {
    /* By a network, by radix selection among remembered scores, and among recomputed ones. */
    uint32_t tokens = (uint32_t[]){23, 70, PT_CL_KEY_MEMORY + 9}[_i / SCORE_KINDS];
    pt_program program = {0};
    pt_program_add(&program, (pt_op){.kind = PT_OP_INPUT, .tokens = tokens, .width = 3});
    pt_attention attention = {.heads = 1, .head_size = 1, .causal = true, .keep = 0.3};
    pt_program_add(
        &program, (pt_op){.kind = PT_OP_ATTEND, .tokens = tokens, .width = 1, .attend = attention});
    uint64_t random = (uint64_t)_i;
    float(*row)[3] = pt_test_alloc(tokens, sizeof *row);
    for (uint32_t i = 0; i < tokens; i++) {
        row[i][0] = 1;
        row[i][1] = hard_score(_i % SCORE_KINDS, &random);
        row[i][2] = (float)pt_random_normal(&random);
    }
    pt_reference r = {.program = &program, .params = &(double){0}, .inputs = {*row}};
    pt_reference_run(&r);
    pt_net *net = pt_test_net(&pt_test_opencl()->base, &program, &(float){0}, 1);
    float *got = pt_test_run(net, &program, &(pt_batch){.rows = 1, .inputs = {*row}});
    pt_test_agrees(got, r.values[1], tokens, "attention");
    free(got);
    pt_net_free(net);
    pt_reference_free(&r);
    free(row);
    pt_program_free(&program);
}

START_TEST(the_gradient_holds_past_the_remembered_keys_and_for_wide_heads) {
    pt_case t = pt_case_new(
        pt_test_format("{\"input\":{\"size\":%d},\"layers\":[{\"type\":\"attention\",\"width\":3,"
                       "\"heads\":1,\"head_size\":%d,\"hidden\":2,\"activation\":\"tanh\","
                       "\"keep\":0.3,\"causal\":true,\"scores\":\"%s\"}]}",
                       3 * (_i ? 11 : PT_CL_KEY_MEMORY + 9), _i ? 37 : 2,
                       _i ? "row_max" : "scaled"),
        1);
    pt_training_case_build(&t, PT_TRAINING_CASE_REGRESSION);
    ck_assert(pt_case_draw(&t, 2, PT_ROWS_SMOOTH));
    pt_test_gradient_agrees_with_cpu(&t);
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, the_choice_is_exact_whatever_the_scores, 0, 3 * SCORE_KINDS);
    tcase_add_loop_test(tests, the_gradient_holds_past_the_remembered_keys_and_for_wide_heads, 0,
                        2);
}
