#include "kernels/step_check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Real rows have kinks and near ties, at which devices may rightly part for a whole row. So this
 * finds a broken kernel, and leaves small errors to the tests. */
static const double TOLERANCE = 0.1;
/* The share of a whole below which a part may be mere rounding. */
static const double ROUNDING = 1e-3;

typedef struct {
    double *losses;
    float *gradient, *params;
} outcome;

struct pt_step_check {
    const pt_program *program;
    const float *params;
    const pt_learner_options *options;
    const pt_batch *batch;
    pt_step step;
    size_t loss_count;
    outcome cpu, got;
};

static pt_code take(const pt_step_check *c, pt_learner *learner, outcome *o, pt_error *err) {
    if (pt_learner_step(learner, c->batch, &c->step, o->losses, err) != PT_OK ||
        pt_learner_read(learner, PT_LEARNER_GRADIENT, o->gradient, err) != PT_OK)
        return err->code;
    return pt_learner_read(learner, PT_LEARNER_PARAMS, o->params, err);
}

static pt_code ask_the_cpu(pt_step_check *c, pt_error *err) {
    const size_t count = c->program->param_count;
    c->cpu.losses = calloc(2 * c->loss_count + 1, sizeof(double));
    c->cpu.gradient = calloc(4 * count + 1, sizeof(float));
    if (!c->cpu.losses || !c->cpu.gradient) return pt_fail_memory(err);
    c->cpu.params = c->cpu.gradient + count;
    c->got = (outcome){c->cpu.losses + c->loss_count, c->cpu.gradient + 2 * count,
                       c->cpu.gradient + 3 * count};
    pt_device *cpu = pt_device_open(&(pt_device_options){.backend = "cpu"}, err);
    pt_learner *learner = cpu ? pt_learner_new(cpu, c->program, c->params, c->options, err) : NULL;
    const pt_code rc = learner ? take(c, learner, &c->cpu, err) : err->code;
    pt_learner_free(learner);
    pt_device_close(cpu);
    return rc;
}

pt_step_check *pt_step_check_new(const pt_program *program, const float *params,
                                 const pt_learner_options *options, const pt_batch *batch,
                                 const pt_step *step, pt_error *err) {
    pt_step_check *c = malloc(sizeof *c);
    if (!c) {
        pt_fail_memory(err);
        return NULL;
    }
    *c = (pt_step_check){program, params, options, batch, .step = *step};
    c->step.interrupted = NULL; /* Only the CPU would leave rows out. */
    for (int i = 0; i < program->count; i++) c->loss_count += program->ops[i].loss_weight != 0;
    if (ask_the_cpu(c, err) == PT_OK) return c;
    pt_step_check_free(c);
    return NULL;
}

/* Sums of squares. */
typedef struct {
    double differences, values;
} tally;

static void add(tally *t, double got, double expected) {
    t->differences += pow(got - expected, 2);
    t->values += pow(expected, 2);
}

/* Where the CPU has no finite answer, any will do. */
static bool agrees(tally t, double whole) {
    return !isfinite(whole) ||
           sqrt(t.differences) <= TOLERANCE * sqrt(t.values) + ROUNDING * sqrt(whole);
}

static tally gradient_of(const pt_step_check *c, const pt_param_group *group, tally t) {
    for (size_t i = group->offset; i < group->offset + group->count; i++)
        add(&t, c->got.gradient[i], c->cpu.gradient[i]);
    return t;
}

/* AdamW's first step has one size for any gradient, so it counts only where that is not rounding.
 */
static tally moves_of(const pt_step_check *c, const pt_param_group *group, tally t) {
    for (size_t i = group->offset; i < group->offset + group->count; i++)
        if (fabsf(c->got.gradient[i] - c->cpu.gradient[i]) <= ROUNDING * fabsf(c->cpu.gradient[i]))
            add(&t, (double)c->got.params[i] - c->params[i],
                (double)c->cpu.params[i] - c->params[i]);
    return t;
}

/* What differs, or NULL. */
static const char *difference(const pt_step_check *c) {
    const pt_param_group *groups = c->options->groups, *end = groups + c->options->group_count;
    tally losses = {0}, gradient = {0}, moves = {0};
    for (size_t k = 0; k < c->loss_count; k++) add(&losses, c->got.losses[k], c->cpu.losses[k]);
    if (!agrees(losses, losses.values)) return "loss";
    for (const pt_param_group *g = groups; g < end; g++) {
        gradient = gradient_of(c, g, gradient);
        moves = moves_of(c, g, moves);
    }
    for (const pt_param_group *g = groups; g < end; g++)
        if (!agrees(gradient_of(c, g, (tally){0}), gradient.values)) return "gradient";
    return agrees(moves, moves.values) ? NULL : "update";
}

pt_code pt_step_check_try(pt_step_check *c, pt_learner *learner, double *losses, pt_error *err) {
    if (take(c, learner, &c->got, err) != PT_OK) return err->code;
    const char *what = difference(c);
    if (what)
        return pt_fail(err, PT_ERR_DEVICE, "training: the first step's %s differs from the CPU's",
                       what);
    if (losses) memcpy(losses, c->got.losses, c->loss_count * sizeof *losses);
    return PT_OK;
}

void pt_step_check_free(pt_step_check *c) {
    if (!c) return;
    free(c->cpu.gradient);
    free(c->cpu.losses);
    free(c);
}
