/* Attention in all its variants against the reference. */
#include "tests/kernels/support/case.h"

static void check(const char *architecture, int seed, size_t rows) {
    pt_case t;
    pt_case_find(&t, architecture, seed, NULL, rows, PT_ROWS_CLEAR);
    pt_case_check(&t);
    pt_case_free(&t);
}

/* OpenCL takes the four patterns as the layers of one model, which compiles once. */
static void check_variant(int number, unsigned tokens, unsigned span, bool ragged, size_t rows) {
    int layers = pt_test_on_opencl() ? 4 : 1;
    check(pt_attention_architecture(number * layers, layers, tokens, span, ragged), number, rows);
}

START_TEST(every_variant_agrees_on_rows_of_one_size) {
    static const unsigned tokens[] = {21, 2, 33, 16, 7};
    check_variant(_i, tokens[_i % 5], 3 + (unsigned)_i % 7, false, 3);
}

START_TEST(every_variant_agrees_on_sequences_of_mixed_lengths) {
    check_variant(_i + 5, 37, 1 + (unsigned)(_i + 4) % 9, true, 8);
}

START_TEST(long_sequences_agree) {
    static const unsigned spans[] = {16, 17, 64, 5, 70};
    /* Scaled scores: among so many queries, row_max would nearly always divide by almost 0. */
    check_variant(_i * 7 % (pt_test_on_opencl() ? 4 : 16), 259 + (unsigned)_i % 16, spans[_i % 5],
                  _i % 2, _i % 2 ? 3 : 1);
}

START_TEST(a_span_beyond_the_sequence_is_harmless) { check_variant(_i, 9, 1 << 24, _i % 2, 3); }

/* Without positions, equal ids give exactly equal scores, and all of them must be kept. */
START_TEST(keys_that_tie_with_the_lowest_are_kept) {
    check(pt_test_format("{\"input\":{\"tokens\":%d},\"layers\":["
                         "{\"type\":\"embedding\",\"vocabulary\":4,\"width\":6},"
                         "{\"type\":\"attention\",\"width\":6,\"heads\":2,\"head_size\":8,"
                         "\"hidden\":7,\"keep\":0.4,\"causal\":%s}]}",
                         20 + 45 * (_i % 4), _i % 3 ? "true" : "false"),
          _i, 6);
}

/* On the CPU, 2 or 4 heads of a short row share vectors, and a long row's keys come in chunks. */
START_TEST(every_way_of_filling_the_lanes_agrees) {
    static const int tokens[] = {3, 8, 20, 37, 61, 401};
    check(pt_test_format("{\"input\":{\"tokens\":%d},\"layers\":[{\"type\":\"embedding\","
                         "\"vocabulary\":50,\"width\":6,\"positions\":\"sinusoidal\"},"
                         "{\"type\":\"attention\",\"width\":6,\"heads\":%d,\"head_size\":%d,"
                         "\"hidden\":7,\"keep\":%g,\"causal\":%s}]}",
                         tokens[_i % 6], 2 << _i / 6 % 3, 3 + _i % 7,
                         _i % 6 == 5 || _i % 5 == 0 ? 1 : 0.3, _i / 18 ? "true" : "false"),
          _i, 3);
}

void pt_test_add(TCase *tests) {
    pt_test_add_cases(tests, every_variant_agrees_on_rows_of_one_size, 2 * PT_ATTENTION_VARIANTS,
                      PT_ATTENTION_VARIANTS / 4);
    pt_test_add_cases(tests, every_variant_agrees_on_sequences_of_mixed_lengths,
                      PT_ATTENTION_VARIANTS, PT_ATTENTION_VARIANTS / 4);
    pt_test_add_cases(tests, long_sequences_agree, 16, 2);
    pt_test_add_cases(tests, every_way_of_filling_the_lanes_agrees, 36, 2);
    pt_test_add_cases(tests, a_span_beyond_the_sequence_is_harmless, 8, 1);
    pt_test_add_cases(tests, keys_that_tie_with_the_lowest_are_kept, 6, 1);
}
