/* Models in which some weights are exactly zero, as feature selection leaves them. */
#include <math.h>

#include "base/random.h"
#include "tests/kernels/support/case.h"

/* Zeroes a run at each end of every row, and all of it one time in three. */
static void silence(pt_case *t, float *weights, size_t rows, size_t columns) {
    const bool all = pt_random_below(&t->random, 3) == 0;
    const size_t from = pt_random_below(&t->random, columns);
    const size_t to = from + 1 + pt_random_below(&t->random, columns - from);
    for (size_t i = 0; i < rows * columns; i++)
        if (all || i % columns < from || i % columns >= to) weights[i] = 0;
}

static void silence_some(pt_case *t) {
    for (const pt_op *op = t->program.ops; op < t->program.ops + t->program.count; op++) {
        if (pt_random_below(&t->random, 3)) continue;
        if (op->kind == PT_OP_LINEAR)
            silence(t, t->params + op->weight, op->width, op->linear.window);
        if (op->kind == PT_OP_NORMALIZE)
            silence(t, t->params + (t->random % 2 ? op->weight : op->normalize.variance), 1,
                    op->width);
    }
    pt_case_sync(t);
}

/* Two branches that meet in a dense layer, as in the default preset. */
static const char *const BRANCHES =
    "{\"input\":{\"size\":24},\"layers\":[{\"type\":\"batch_norm\",\"name\":\"gates\"},"
    "{\"type\":\"conv\",\"window\":4,\"step\":4,\"filters\":6,\"activation\":\"tanh\"},"
    "{\"type\":\"attention\",\"width\":6,\"heads\":2,\"head_size\":4,\"hidden\":7},"
    "{\"type\":\"dense\",\"size\":9,\"activation\":\"leaky_relu\",\"name\":\"encoded\"},"
    "{\"type\":\"batch_norm\",\"from\":\"input\"},{\"type\":\"dense\",\"size\":5,\"name\":\"held\"}"
    ","
    "{\"type\":\"dense\",\"size\":11,\"from\":[\"encoded\",\"held\",\"gates\"]},"
    "{\"type\":\"fqf\",\"actions\":2,\"quantiles\":5}]}";

START_TEST(any_pattern_of_zeros_agrees_with_the_reference) {
    pt_case t;
    pt_case_find(&t, BRANCHES, _i, silence_some, 4, PT_ROWS_CLEAR);
    pt_case_check(&t);
    pt_case_free(&t);
}

static void close_gates(pt_case *t) {
    for (const pt_op *op = t->program.ops; op < t->program.ops + t->program.count; op++)
        if (op->kind == PT_OP_NORMALIZE)
            memset(t->params + op->weight, 0, op->width * sizeof(float));
}

START_TEST(closed_gates_are_not_read_until_new_parameters_open_them) {
    pt_case t;
    pt_case_find(&t, BRANCHES, 1, NULL, 1, PT_ROWS_CLEAR);
    memcpy(t.averaged, t.params, t.program.param_count * sizeof *t.params);
    close_gates(&t);
    ((float *)t.batch.inputs[0])[3] = NAN; /* Even a product with zero would pass it on. */
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_net *net = pt_test_net(*device, &t.program, t.params, 1);
        float *closed = pt_test_run(net, &t.program, &t.batch);
        pt_error err;
        pt_test_ok(pt_net_set_params(net, t.averaged, &err) == PT_OK, &err);
        float *open = pt_test_run(net, &t.program, &t.batch);
        ck_assert(isfinite(closed[0]) && isnan(open[0]));
        free(open);
        free(closed);
        pt_net_free(net);
    }
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, any_pattern_of_zeros_agrees_with_the_reference, 0, 80);
    tcase_add_test(tests, closed_gates_are_not_read_until_new_parameters_open_them);
}
