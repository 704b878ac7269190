/* What a learner does with its gradient, from one step to the next. */
#include <math.h>

#include "tests/kernels/support/training_case.h"

enum { STEPS = 4 };

typedef struct {
    double value, averaged, m, v;
} weight;

static double clip_factor(const float *gradient, const pt_learner_options *options, double clip) {
    double sum = 0;
    for (const pt_param_group *g = options->groups; g < options->groups + options->group_count; g++)
        for (size_t i = g->offset; i < g->offset + g->count; i++)
            sum += (double)gradient[i] * gradient[i];
    return clip == 0 ? 1 : fmin(1, clip / sqrt(sum));
}

static void adamw(weight *weights, const float *gradient, const pt_learner_options *options,
                  pt_step s, int number) {
    double factor = clip_factor(gradient, options, s.clip);
    for (const pt_param_group *g = options->groups; g < options->groups + options->group_count; g++)
        for (size_t i = g->offset; i < g->offset + g->count; i++) {
            weight *w = &weights[i];
            double rate = (double)s.rate * g->rate, sign = (w->value > 0) - (w->value < 0);
            double slope = gradient[i] * factor + sign * s.l1 * g->l1;
            w->m = s.beta1 * w->m + (1.0 - s.beta1) * slope;
            w->v = s.beta2 * w->v + (1.0 - s.beta2) * slope * slope;
            double m = w->m / (1 - pow(s.beta1, number)), v = w->v / (1 - pow(s.beta2, number));
            w->value =
                w->value * (1 - rate * s.decay * g->decay) - rate * m / (sqrt(v) + s.epsilon);
            w->averaged += s.averaging * (w->value - w->averaged);
        }
}

/* Then it goes on from the learner's values, so that rounding cannot flip a later sign. */
static void compare(const pt_case *t, pt_learner *learner, weight *weights, const char *label) {
    float *params = pt_training_case_read(t, learner, PT_LEARNER_PARAMS);
    float *averaged = pt_training_case_read(t, learner, PT_LEARNER_AVERAGED);
    for (size_t i = 0; i < t->program.param_count; i++) {
        weight *w = &weights[i];
        double tolerance = 2e-6 * fmax(1, fabs(w->value));
        if (!(fabs(params[i] - w->value) < tolerance &&
              fabs(averaged[i] - w->averaged) < tolerance))
            ck_abort_msg("parameter %zu is %.8g averaging %.8g, not %.8g averaging %.8g: %s", i,
                         params[i], averaged[i], w->value, w->averaged, label);
        w->value = params[i];
        w->averaged = averaged[i];
    }
    free(averaged);
    free(params);
}

START_TEST(steps_follow_adamw) {
    pt_case t;
    pt_training_case_random(&t, _i, 5, PT_ROWS_ANY);
    pt_param_group groups[PT_TRAINING_CASE_GROUPS];
    size_t count = pt_training_case_groups(&t, groups);
    for (size_t g = 0; g < count; g++) {
        groups[g].rate = 0.5f * (float)(1 + g % 3);
        groups[g].decay = (float)(g % 2);
        groups[g].l1 = (float)(g % 4);
    }
    /* The first group is left out, and must stay as it is. */
    memcpy(t.averaged + groups->offset, t.params + groups->offset, groups->count * sizeof(float));
    t.params[groups[1].offset] = 0;
    pt_learner_options options = {5, 1, groups + 1, count - 1, NULL};
    weight *weights = pt_test_alloc(t.program.param_count, sizeof *weights);
    for (pt_device **device = pt_test_devices(); *device; device++) {
        for (size_t i = 0; i < t.program.param_count; i++)
            weights[i] = (weight){.value = t.params[i], .averaged = t.averaged[i]};
        pt_learner *learner = pt_training_case_learner(&t, *device, options);
        for (int number = 1; number <= STEPS; number++) {
            pt_step step = pt_training_case_settings(&t);
            step.rate /= (float)number;
            step.clip = number == 2 ? 0 : number == 3 ? 1e6f : step.clip;
            pt_training_case_step(learner, &t.batch, step, NULL);
            float *gradient = pt_training_case_read(&t, learner, PT_LEARNER_GRADIENT);
            adamw(weights, gradient, &options, step, number);
            compare(&t, learner, weights, pt_case_label(&t, *device));
            free(gradient);
        }
        pt_learner_free(learner);
    }
    free(weights);
    pt_case_free(&t);
}

static bool same_array(const pt_case *t, pt_learner *a, pt_learner *b, pt_learner_array which) {
    float *left = pt_training_case_read(t, a, which), *right = pt_training_case_read(t, b, which);
    bool same = !memcmp(left, right, t->program.param_count * sizeof *left);
    free(right);
    free(left);
    return same;
}

/* This shows repacked weights that go stale, and sums that are not cleared. */
START_TEST(a_gradient_depends_only_on_the_current_parameters_and_batch) {
    pt_case t;
    pt_training_case_random(&t, _i + 3, 21, PT_ROWS_ANY);
    pt_batch fewer = pt_case_slice(&t, 2, 3);
    pt_param_group groups[PT_TRAINING_CASE_GROUPS];
    size_t count = pt_training_case_groups(&t, groups), frozen = _i % 2 ? count / 2 : 0;
    pt_learner_options options = {21, 1, groups + frozen, count - frozen, NULL};
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_learner *used = pt_training_case_learner(&t, *device, options);
        for (int i = 0; i < 2; i++)
            pt_training_case_step(used, &t.batch, pt_training_case_settings(&t), NULL);
        pt_case later = t;
        later.params = pt_training_case_read(&t, used, PT_LEARNER_PARAMS);
        later.averaged = pt_training_case_read(&t, used, PT_LEARNER_AVERAGED);
        pt_learner *fresh = pt_training_case_learner(&later, *device, options);
        free(later.averaged);
        free(later.params);
        double losses[2][PT_TRAINING_CASE_LOSSES];
        pt_training_case_step(used, &fewer, pt_training_case_settings(&t), losses[0]);
        pt_training_case_step(fresh, &fewer, pt_training_case_settings(&t), losses[1]);
        ck_assert_msg(losses[0][0] == losses[1][0] &&
                          same_array(&t, used, fresh, PT_LEARNER_GRADIENT),
                      "%s", pt_case_label(&t, *device));
        pt_learner_free(fresh);
        pt_learner_free(used);
    }
    pt_case_free(&t);
}

static pt_learner *train(const pt_case *t, pt_device *device, unsigned threads) {
    pt_learner *learner = pt_training_case_learner(
        t, device, (pt_learner_options){.rows = t->batch.rows, .threads = threads});
    pt_step step = pt_training_case_settings(t);
    for (step.seed = 0; step.seed < STEPS; step.seed++)
        pt_training_case_step(learner, &t->batch, step, NULL);
    return learner;
}

START_TEST(the_same_seed_gives_the_same_bits_on_any_number_of_threads) {
    pt_case t;
    pt_training_case_random(&t, _i + 1, 133, PT_ROWS_ANY);
    for (pt_device **device = pt_test_devices(); *device; device++) {
        pt_learner *one = train(&t, *device, 1);
        for (unsigned threads = 2; threads <= 5; threads += 3) {
            pt_learner *many = train(&t, *device, threads);
            ck_assert_msg(same_array(&t, one, many, PT_LEARNER_PARAMS) &&
                              same_array(&t, one, many, PT_LEARNER_AVERAGED),
                          "%u threads: %s", threads, pt_case_label(&t, *device));
            pt_learner_free(many);
        }
        pt_learner_free(one);
    }
    pt_case_free(&t);
}

void pt_test_add(TCase *tests) {
    pt_test_add_cases(tests, steps_follow_adamw, PT_TRAINING_CASES, 2);
    pt_test_add_cases(tests, a_gradient_depends_only_on_the_current_parameters_and_batch,
                      2 * PT_TRAINING_CASES, 3);
    pt_test_add_cases(tests, the_same_seed_gives_the_same_bits_on_any_number_of_threads,
                      PT_TRAINING_CASES, 1);
}
