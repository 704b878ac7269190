#include "core/train/loop.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "core/train/pruning.h"

enum {
    WATCH_EVERY = 25, /* Reading a step's losses waits for the device, so most steps do not. */
    MOST_BATCH_BYTES = 512 << 20,
    DIVERGED_AT = 1000, /* Times the first step's loss. */
};

/* Inputs get this share of the steps to prove useful before the L1 penalty sets in. */
static const double l1_from = 1.0 / 6;

static const pt_param_group factors[] = {
    [PT_ROLE_PLAIN] = {.rate = 1},
    [PT_ROLE_DECAYED] = {.rate = 1, .decay = 1},
    [PT_ROLE_SLOW] = {.rate = 0.03f, .decay = 1},
    [PT_ROLE_FAST] = {.rate = 30},
    [PT_ROLE_GATE] = {.rate = 5, .l1 = 1},
};

typedef struct {
    const pt_run *run;
    const pt_loop *loop;
    pt_learner *learner;
    float *checkpoint, *best;
    double *losses, first_loss, checked_loss;
    uint32_t stale_checks; /* Since the best. */
    pt_loop_result *result;
} runner;

void pt_loop_roles(pt_role *roles, const pt_model *model, pt_head head) {
    size_t count;
    const pt_layer_summary *layers = pt_model_layers(model, &count);
    const pt_tensor *tensors = pt_model_tensors(model, &count);
    for (const pt_tensor *t = tensors; t < tensors + count; t++) {
        pt_role role = t->rank == 2 ? PT_ROLE_DECAYED : PT_ROLE_PLAIN;
        const bool *feeds = layers[t->layer].feeds;
        bool owned = head == PT_HEADS ||
                     (feeds[head] && (head == PT_HEAD_OUTLOOKS || !feeds[PT_HEAD_OUTLOOKS]));
        for (size_t i = 0; i < t->count; i++)
            roles[t->offset + i] = t->trained && owned ? role : PT_ROLE_FROZEN;
    }
}

pt_code pt_loop_check_memory(const pt_loop *loop, const char *key, pt_error *err) {
    const pt_program *program = loop->program;
    size_t row_bytes = 0, batch = loop->schedule.batch;
    for (const pt_op *op = program->ops; op < program->ops + program->count; op++)
        if (op->kind == PT_OP_INPUT) row_bytes += pt_op_size(op) * sizeof(float);
    if (batch * row_bytes <= MOST_BATCH_BYTES) return PT_OK;
    return pt_fail(err, PT_ERR_TOO_LARGE,
                   "%s: %zu samples would take %zu MiB, above the limit of %d; at most %zu fit",
                   key, batch, batch * row_bytes >> 20, MOST_BATCH_BYTES >> 20,
                   MOST_BATCH_BYTES / row_bytes);
}

/* One group for each run of trained parameters with the same role; counts them if groups is NULL.
 */
static size_t find_groups(pt_param_group *groups, const pt_role *roles, size_t param_count) {
    size_t count = 0;
    for (size_t from = 0, to = 0; from < param_count; from = to) {
        pt_role role = roles[from];
        while (to < param_count && roles[to] == role) to++;
        if (role == PT_ROLE_FROZEN) continue;
        pt_param_group group = factors[role];
        group.offset = from;
        group.count = to - from;
        if (groups) groups[count] = group;
        count++;
    }
    return count;
}

pt_learner *pt_loop_learner(const pt_run *run, const pt_loop *loop, const float *params,
                            pt_error *err) {
    size_t param_count = loop->program->param_count;
    size_t count = find_groups(NULL, loop->roles, param_count);
    pt_param_group *groups = calloc(count + 1, sizeof *groups);
    if (!groups) {
        pt_fail_memory(err);
        return NULL;
    }
    find_groups(groups, loop->roles, param_count);
    pt_learner_options options = {loop->schedule.batch, run->threads, groups, count, NULL};
    pt_program program;
    pt_learner *learner = pt_prune_training(&program, loop->program, params, loop->roles, err)
                              ? NULL
                              : pt_learner_new(run->device, &program, params, &options, err);
    pt_program_free(&program);
    if (!learner && err->code != PT_ERR_DEVICE)
        pt_error_prefix(err, "training.batch is %u", loop->schedule.batch);
    free(groups);
    return learner;
}

static pt_step settings_at(const pt_run *run, const pt_schedule *p, uint32_t step) {
    double rise = fmin(1, (step + 1) / fmax(1, p->warmup * p->steps));
    double fall = p->final_rate + (1 - p->final_rate) * (1 + cos(M_PI * step / p->steps)) / 2;
    uint64_t random = run->seed ^ (uint64_t)step << 32;
    return (pt_step){.rate = p->rate * rise * fall,
                     .beta1 = p->beta1,
                     .beta2 = p->beta2,
                     .epsilon = p->epsilon,
                     .decay = p->decay,
                     .l1 = step >= l1_from * p->steps ? p->l1 : 0,
                     .clip = p->clip,
                     /* A plain mean at first, so that the random start is soon forgotten. */
                     .averaging = fmax(p->averaging, 1.0 / (step + 1)),
                     .seed = (uint32_t)pt_random_next(&random),
                     .interrupted = run->interrupted};
}

static pt_code diverged(const runner *l, pt_error *err) {
    return pt_fail(err, PT_ERR_INVALID, "the loss diverged by step %u; try a %s.rate below %g",
                   l->result->steps, strcmp(l->loop->stage, "forecasts") ? "training" : "forecasts",
                   l->loop->schedule.rate);
}

static pt_code take_step(runner *l, bool watched, pt_error *err) {
    const pt_loop *d = l->loop;
    uint32_t index = l->result->steps++;
    pt_step step = settings_at(l->run, &d->schedule, index);
    pt_batch batch = {0};
    step.loss_scale = d->next_batch(d->context, index, &batch);
    pt_code rc = pt_learner_step(l->learner, &batch, &step, watched ? l->losses : NULL, err);
    if (rc != PT_OK || !watched) return rc;
    double loss = 0;
    for (int i = 0; i < d->program->count; i++) loss += l->losses[i];
    if (index == 0) l->first_loss = fmax(1, loss);
    return isfinite(loss) && loss <= DIVERGED_AT * l->first_loss ? PT_OK : diverged(l, err);
}

/* Keeps the averaged parameters if they are the best so far. */
static pt_code take_checkpoint(runner *l, pt_error *err) {
    const pt_loop *d = l->loop;
    size_t count = d->program->param_count;
    if (pt_learner_read(l->learner, PT_LEARNER_AVERAGED, l->checkpoint, err)) return err->code;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(l->checkpoint[i])) return diverged(l, err);
    pt_code rc = d->check ? d->check(d->context, l->checkpoint, &l->checked_loss, err) : PT_OK;
    if (d->check && !pt_run_interrupted(l->run)) {
        if (rc != PT_OK) return rc;
        if (!isfinite(l->checked_loss)) return diverged(l, err);
        l->stale_checks = l->checked_loss >= l->result->loss ? l->stale_checks + 1 : 0;
        if (l->stale_checks) return PT_OK;
    } else {
        l->checked_loss = NAN;
    }
    memcpy(l->best, l->checkpoint, count * sizeof *l->best);
    l->result->loss = l->checked_loss;
    l->result->kept_step = l->result->steps;
    return PT_OK;
}

static pt_code run_steps(runner *l, pt_error *err) {
    const pt_run *run = l->run;
    const pt_loop *d = l->loop;
    uint64_t steps = d->schedule.steps, checks = d->schedule.checks;
    pt_code rc = d->start_counts && !d->first_kept ? take_checkpoint(l, err) : PT_OK;
    pt_progress progress = {.stage = d->stage, .steps = d->schedule.steps};
    while (rc == PT_OK && !progress.last) {
        uint64_t done = ++progress.done;
        bool stop = pt_run_interrupted(run);
        progress.milestone = stop || done * checks / steps != (done - 1) * checks / steps;
        rc = take_step(l, progress.milestone || done % WATCH_EVERY == 1, err);
        if (rc == PT_OK && progress.milestone && (stop || done >= d->first_kept))
            rc = take_checkpoint(l, err);
        bool stalled = d->schedule.patience && l->stale_checks >= d->schedule.patience;
        progress.last = rc != PT_OK || stop || stalled || done == steps;
        progress.loss = l->checked_loss;
        if (run->progress) run->progress(run->context, &progress);
    }
    return rc;
}

pt_code pt_loop_run(const pt_run *run, const pt_loop *loop, float *params, pt_loop_result *result,
                    pt_error *err) {
    *result = (pt_loop_result){.loss = NAN};
    runner l = {.run = run,
                .loop = loop,
                .learner = pt_loop_learner(run, loop, params, err),
                .checkpoint = calloc(loop->program->param_count, sizeof(float)),
                .best = params,
                .losses = calloc((size_t)loop->program->count, sizeof(double)),
                .checked_loss = NAN,
                .result = result};
    pt_code rc = err->code;
    if (l.learner) rc = l.checkpoint && l.losses ? run_steps(&l, err) : pt_fail_memory(err);
    free(l.losses);
    free(l.checkpoint);
    pt_learner_free(l.learner);
    return rc;
}
