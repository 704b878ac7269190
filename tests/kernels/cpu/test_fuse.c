/* Models whose matrices the CPU rearranges for inference, and whose rows lie side by side. */
#include "tests/kernels/support/case.h"

static void check(const char *architecture, int seed, size_t rows) {
    pt_case t;
    pt_case_find(&t, architecture, seed, NULL, rows, PT_ROWS_CLEAR);
    pt_case_check(&t);
    pt_case_free(&t);
}

START_TEST(short_rows_after_a_plain_projection_agree) {
    static const int tokens[] = {2, 4, 7, 8, 12, 16, 24, 32};
    check(pt_test_format("{\"input\":{\"size\":%d},\"layers\":["
                         "{\"type\":\"conv\",\"window\":3,\"step\":3,\"filters\":9},"
                         "{\"type\":\"attention\",\"width\":9,\"heads\":%d,\"head_size\":%d,"
                         "\"hidden\":7,\"keep\":%g,\"causal\":%s}]}",
                         3 * tokens[_i % 8], 1 + _i / 8 % 4, 2 + _i % 7, _i % 3 ? 0.4 : 1,
                         _i / 32 ? "true" : "false"),
          _i, 19);
}

/* The first layer's windows overlap or skip, and its last is cut short. */
START_TEST(a_chain_of_widening_projections_agrees) {
    check(pt_test_format("{\"input\":{\"size\":23},\"layers\":["
                         "{\"type\":\"conv\",\"window\":4,\"step\":%d,\"filters\":6},"
                         "{\"type\":\"conv\",\"filters\":11,\"name\":\"wide\"},"
                         "{\"type\":\"conv\",\"filters\":5,\"activation\":\"tanh\",\"name\":\"y\"},"
                         "{\"type\":\"dense\",\"size\":3,\"from\":[\"y\"%s]}]}",
                         1 + _i / 2, _i % 2 ? ",\"wide\"" : ""),
          _i, 5);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, short_rows_after_a_plain_projection_agree, 0, 64);
    tcase_add_loop_test(tests, a_chain_of_widening_projections_agrees, 0, 12);
}
