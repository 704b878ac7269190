/* Losses against the reference, and gradients against its finite differences. */
#include <math.h>

#include "base/random.h"
#include "tests/kernels/support/training_case.h"

/* A direction within one group: its last parameter alone, or a random sign for each. The second
 * kind shows a fault in any one element at the cost of a single difference. */
typedef struct {
    pt_param_group group;
    uint64_t seed; /* 0 for the first kind. */
    double slope;
} probe;

static double direction(const probe *p, size_t i) {
    uint64_t state = p->seed + i;
    if (!p->seed) return i == p->group.count - 1;
    return pt_random_next(&state) & 1 ? 1 : -1;
}

static double loss_at(const pt_case *t, const probe *p, double distance) {
    double *params = t->exact_params + p->group.offset, loss = 0;
    for (size_t i = 0; i < p->group.count; i++) params[i] += distance * direction(p, i);
    for (size_t row = 0; row < t->batch.rows; row++) {
        pt_reference moved = t->rows[row];
        moved.base = &t->rows[row];
        moved.values = NULL;
        pt_reference_run(&moved);
        for (int i = 0; i < t->program.count; i++)
            if (t->program.ops[i].loss_weight != 0)
                loss += t->program.ops[i].loss_weight * pt_reference_sum(&moved, i);
        pt_reference_free(&moved);
    }
    for (size_t i = 0; i < p->group.count; i++) params[i] = t->params[p->group.offset + i];
    return loss / (double)t->batch.rows;
}

static size_t measure(pt_case *t, probe probes[2 * PT_TRAINING_CASE_GROUPS]) {
    const double h = 1e-8; /* Too short to cross a kink; double leaves eight digits. */
    pt_param_group groups[PT_TRAINING_CASE_GROUPS];
    size_t count = 2 * pt_training_case_groups(t, groups);
    double here = loss_at(t, &(probe){0}, 0);
    for (size_t k = 0; k < count; k++) {
        probes[k] = (probe){.group = groups[k / 2], .seed = k % 2 ? pt_random_next(&t->random) : 0};
        probes[k].slope = (loss_at(t, &probes[k], h) - here) / h;
    }
    return count;
}

static void check_losses(const pt_case *t, const double *losses, const char *label) {
    for (int i = 0; i < t->program.count; i++) {
        if (t->program.ops[i].loss_weight == 0) continue;
        double expected = 0;
        for (size_t row = 0; row < t->batch.rows; row++)
            expected += pt_reference_sum(&t->rows[row], i) / (double)t->batch.rows;
        pt_test_agrees(&(float){(float)*losses++}, &expected, 1,
                       pt_test_format("the loss of operation %d of %s", i, label));
    }
}

static double squares(const float *gradient, pt_param_group group) {
    double sum = 0;
    for (size_t i = group.offset; i < group.offset + group.count; i++)
        sum += (double)gradient[i] * gradient[i];
    return sum;
}

static const char *name_at(const pt_case *t, size_t offset) {
    size_t count;
    const pt_tensor *tensors = pt_model_tensors(t->model, &count);
    for (size_t i = 0; i < count; i++)
        if (tensors[i].offset == offset) return tensors[i].name;
    return "the parameters after the model's";
}

static void check_gradient(const pt_case *t, const float *gradient, const probe *probes,
                           size_t count, const char *label) {
    double whole = 0;
    for (size_t k = 0; k < count; k += 2) whole += squares(gradient, probes[k].group);
    for (const probe *p = probes + count; p-- > probes;) { /* The last layer's fault comes first. */
        double slope = 0;
        for (size_t i = 0; i < p->group.count; i++)
            slope += gradient[p->group.offset + i] * direction(p, i);
        double tolerance = 1e-3 * sqrt(squares(gradient, p->group)) + 2e-5 * (sqrt(whole) + 1);
        if (!(fabs(slope - p->slope) <= tolerance) || !isfinite(tolerance))
            ck_abort_msg("the slope along %s of %s is %.7g, not %.7g: %s",
                         p->seed ? "all" : "the last", name_at(t, p->group.offset), slope, p->slope,
                         label);
    }
}

static void check(pt_case *t, int number) {
    probe probes[2 * PT_TRAINING_CASE_GROUPS];
    size_t count = measure(t, probes);
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_learner_options options = {.rows = t->batch.rows + (size_t)number % 3, .threads = 1};
        pt_learner *learner = pt_training_case_learner(t, *device, options);
        double losses[PT_TRAINING_CASE_LOSSES];
        pt_training_case_step(learner, &t->batch, pt_training_case_settings(t), losses);
        float *gradient = pt_training_case_read(t, learner, PT_LEARNER_GRADIENT);
        check_losses(t, losses, pt_case_label(t, *device));
        check_gradient(t, gradient, probes, count, pt_case_label(t, *device));
        free(gradient);
        pt_learner_free(learner);
    }
    pt_case_free(t);
}

START_TEST(random_training_cases_have_the_true_gradient) {
    pt_case t;
    pt_training_case_random(&t, _i, 1 + (size_t)(_i + 2) % 4, PT_ROWS_SMOOTH);
    check(&t, _i);
}

static void add_plain_loss(pt_case *t) {
    pt_training_case_build(t, t->program.ragged ? PT_TRAINING_CASE_NEXT_TOKEN
                                                : PT_TRAINING_CASE_REGRESSION);
}

static void check_model(const char *architecture, int number, size_t rows) {
    pt_case t;
    pt_case_find(&t, architecture, number, add_plain_loss, rows, PT_ROWS_SMOOTH);
    check(&t, number);
}

START_TEST(every_variant_of_attention_has_the_true_gradient) {
    int layers = pt_test_on_opencl() ? 4 : 1;
    check_model(
        pt_attention_architecture(_i * layers, layers, 19, 2 + (unsigned)_i % 5, _i % 3 == 1), _i,
        3);
}

START_TEST(long_sequences_have_the_true_gradient) {
    check_model(pt_attention_architecture(6 + 5 * _i % 10, 1, 131, 17, _i % 2), _i, 1);
}

START_TEST(many_rows_add_up) {
    check_model(pt_attention_architecture(4, 1, 5, 2, _i % 2), _i, 67 + 64 * (size_t)(_i % 2));
}

/* On the CPU: heads that share vectors, keys in chunks, overlapping windows, a gradient that is
 * summed as its transpose, and one that is taken once for all shards. */
START_TEST(every_shortcut_has_the_true_gradient) {
    static const int tokens[] = {8, 20, 201, 5};
    check_model(pt_test_format("{\"input\":{\"size\":%d},\"layers\":[{\"type\":\"batch_norm\"},"
                               "{\"type\":\"conv\",\"window\":3,\"step\":1,\"filters\":5},"
                               "{\"type\":\"attention\",\"width\":5,\"heads\":4,\"head_size\":5,"
                               "\"hidden\":7,\"activation\":\"tanh\"},"
                               "{\"type\":\"dense\",\"size\":150,\"activation\":\"tanh\"},"
                               "{\"type\":\"dense\",\"size\":37}]}",
                               tokens[_i % 4] + 2),
                _i, _i % 4 == 2 ? 1 : 70);
}

void pt_test_add(TCase *tests) {
    pt_test_add_cases(tests, random_training_cases_have_the_true_gradient, 20 * PT_TRAINING_CASES,
                      4 * PT_TRAINING_CASES);
    pt_test_add_cases(tests, every_variant_of_attention_has_the_true_gradient,
                      PT_ATTENTION_VARIANTS, PT_ATTENTION_VARIANTS / 4);
    pt_test_add_cases(tests, long_sequences_have_the_true_gradient, 4, 1);
    pt_test_add_cases(tests, every_shortcut_has_the_true_gradient, 4, 1);
    pt_test_add_cases(tests, many_rows_add_up, 2, 1);
}
