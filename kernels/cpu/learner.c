/* Training. A batch is cut into shards that each sum their own gradient; the cut depends on the
 * batch alone, so the number of threads never changes a bit of the result. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/deferred.h"
#include "kernels/cpu/memory.h"
#include "kernels/cpu/plan.h"
#include "kernels/cpu/pool.h"

enum {
    MOST_SHARDS = 8,
    SHARD_COST_PER_PARAM = 32, /* A shard must do this much work to pay for its own gradient. */
    PIECE_PARAMS = 8192,       /* Groups are cut into pieces, for threads to share. */
    OPTIMIZER_ARRAYS = sizeof(pt_cpu_optimizer) / sizeof(float *),
};

typedef struct {
    pt_param_group group;
    size_t shards;  /* That may hold some of its gradient. */
    double squares; /* Of its gradient. */
} piece;

typedef struct {
    pt_learner base;
    const pt_cpu_kernels *kernels;
    pt_cpu_plan *plan;
    pt_cpu_deferred *deferred;
    pt_pool *pool;
    size_t param_count, stride; /* stride: from one array of parameters to the next. */
    float *memory, *shard_gradients, *work;
    pt_cpu_optimizer arrays;
    piece *pieces;
    double *shard_losses;
    int *stale; /* The operations to repack after a step. */
    size_t piece_count, shard_count, stale_count, loss_count;
    uint64_t steps;

    /* The step under way. */
    const pt_batch *batch;
    const pt_step *step;
    float clipped;
} cpu_learner;

static size_t shards_for(const pt_program *program, const pt_learner_options *options) {
    const size_t rows = options->rows;
    const double cost = (double)rows * pt_program_cost(program, program->ops[0].tokens);
    size_t shards = MOST_SHARDS, trained = 0;
    for (size_t g = 0; g < options->group_count; g++) trained += options->groups[g].count;
    while (shards > 1 && (shards > rows || cost < (double)shards * SHARD_COST_PER_PARAM * trained))
        shards /= 2;
    return shards;
}

/* Of all that operations repack, only the weights of a product are trained. */
static bool goes_stale(const pt_op *op, const pt_learner_options *options) {
    if (op->kind != PT_OP_LINEAR) return false;
    const size_t end = op->weight + (size_t)op->width * op->linear.window;
    for (const pt_param_group *g = options->groups; g < options->groups + options->group_count; g++)
        if (g->offset < end && op->weight < g->offset + g->count) return true;
    return false;
}

static bool list_stale(cpu_learner *l, const pt_program *program,
                       const pt_learner_options *options) {
    l->stale = calloc((size_t)program->count, sizeof *l->stale);
    for (int i = 0; l->stale && i < program->count; i++)
        if (goes_stale(&program->ops[i], options)) l->stale[l->stale_count++] = i;
    return l->stale != NULL;
}

static bool cut_groups(cpu_learner *l, const pt_learner_options *options) {
    l->pieces = calloc(options->group_count + l->param_count / PIECE_PARAMS + 1, sizeof *l->pieces);
    for (size_t g = 0; l->pieces && g < options->group_count; g++) {
        for (size_t at = 0; at < options->groups[g].count; at += PIECE_PARAMS) {
            pt_param_group group = options->groups[g];
            group.offset += at;
            group.count = group.count - at < PIECE_PARAMS ? group.count - at : PIECE_PARAMS;
            const bool whole = pt_cpu_deferred_covers(l->deferred, &group);
            l->pieces[l->piece_count++] =
                (piece){.group = group, .shards = whole ? 1 : l->shard_count};
        }
    }
    return l->pieces != NULL;
}

static bool build(cpu_learner *l, const pt_program *program, const pt_learner_options *options) {
    l->param_count = program->param_count;
    l->stride = pt_cpu_room(l->param_count);
    for (int i = 0; i < program->count; i++) l->loss_count += program->ops[i].loss_weight != 0;
    l->shard_count = shards_for(program, options);
    unsigned threads = options->threads < l->shard_count ? options->threads : l->shard_count;
    assert(l->shard_count > 0);
    if (!threads) threads = 1;

    float *m = l->memory = pt_cpu_floats_new((OPTIMIZER_ARRAYS + l->shard_count) * l->stride);
    if (!m) return false;
    const size_t n = l->stride;
    l->arrays = (pt_cpu_optimizer){m, m + n, m + 2 * n, m + 3 * n, m + 4 * n};
    l->shard_gradients = m + OPTIMIZER_ARRAYS * n;
    l->plan = pt_cpu_plan_new(l->kernels, program, l->arrays.params, l->arrays.averaged,
                              (options->rows + l->shard_count - 1) / l->shard_count);
    l->deferred = pt_cpu_deferred_new(program, options->rows);
    if (!l->plan || !l->deferred) return false;
    l->work = pt_cpu_floats_new(threads * pt_cpu_plan_work_size(l->plan));
    l->shard_losses = calloc(l->shard_count * l->loss_count + 1, sizeof *l->shard_losses);
    l->pool = pt_pool_new(threads);
    return l->work && l->shard_losses && l->pool && cut_groups(l, options) &&
           list_stale(l, program, options);
}

pt_learner *pt_cpu_learner_new(pt_device *device, const pt_program *program, const float *params,
                               const pt_learner_options *options, pt_error *err) {
    cpu_learner *l = calloc(1, sizeof *l);
    if (l) l->kernels = ((pt_cpu_device *)device)->kernels;
    if (!l || !build(l, program, options)) {
        if (l) pt_cpu_learner_free(&l->base);
        pt_fail_memory(err);
        return NULL;
    }
    memcpy(l->arrays.params, params, l->param_count * sizeof *params);
    memcpy(l->arrays.averaged, options->averaged, l->param_count * sizeof *params);
    for (int i = 0; i < program->count; i++) pt_cpu_plan_repack(l->plan, i);
    return &l->base;
}

static void repack(void *context, size_t index, unsigned worker) {
    (void)worker;
    const cpu_learner *l = context;
    pt_cpu_plan_repack(l->plan, l->stale[index]);
}

static void learn(void *context, size_t shard, unsigned worker) {
    const cpu_learner *l = context;
    const size_t rows = l->batch->rows;
    double *losses = l->shard_losses + shard * l->loss_count;
    memset(losses, 0, l->loss_count * sizeof *losses);
    pt_cpu_plan_learn(l->plan, l->work + worker * pt_cpu_plan_work_size(l->plan), l->batch,
                      rows * shard / l->shard_count, rows * (shard + 1) / l->shard_count, l->step,
                      pt_cpu_deferred_factors(l->deferred), l->shard_gradients + shard * l->stride,
                      losses);
}

static void finish_matrices(void *context, size_t part, unsigned worker) {
    (void)worker;
    const cpu_learner *l = context;
    pt_cpu_deferred_run(l->deferred, l->kernels, part, l->batch->rows, l->shard_gradients);
}

static void collect(void *context, size_t index, unsigned worker) {
    (void)worker;
    const cpu_learner *l = context;
    piece *p = &l->pieces[index];
    p->squares = l->kernels->collect(l->arrays.gradient, l->shard_gradients, p->shards, l->stride,
                                     &p->group);
}

static void update(void *context, size_t index, unsigned worker) {
    (void)worker;
    const cpu_learner *l = context;
    l->kernels->update(&l->arrays, &l->pieces[index].group, l->step, l->steps, l->clipped);
}

pt_code pt_cpu_learner_step(pt_learner *base, const pt_batch *batch, const pt_step *step,
                            double *losses, pt_error *err) {
    (void)err;
    cpu_learner *l = (cpu_learner *)base;
    l->batch = batch;
    l->step = step;
    l->steps++;
    pt_pool_run(l->pool, l->stale_count, repack, l);
    pt_pool_run(l->pool, l->shard_count, learn, l);
    if (!step->interrupted || !*step->interrupted) /* Or some factors are an earlier batch's. */
        pt_pool_run(l->pool, pt_cpu_deferred_parts(l->deferred), finish_matrices, l);
    pt_pool_run(l->pool, l->piece_count, collect, l);
    double squares = 0;
    for (size_t i = 0; i < l->piece_count; i++) squares += l->pieces[i].squares;
    l->clipped = step->clip > 0 && sqrt(squares) > step->clip ? step->clip / sqrt(squares) : 1;
    pt_pool_run(l->pool, l->piece_count, update, l);
    for (size_t i = 0; losses && i < l->loss_count; i++) {
        losses[i] = 0;
        for (size_t shard = 0; shard < l->shard_count; shard++)
            losses[i] += l->shard_losses[shard * l->loss_count + i] * step->loss_scale;
    }
    return PT_OK;
}

static float *array_of(const cpu_learner *l, pt_learner_array which) {
    if (which == PT_LEARNER_GRADIENT) return l->arrays.gradient;
    return which == PT_LEARNER_PARAMS ? l->arrays.params : l->arrays.averaged;
}

pt_code pt_cpu_learner_read(pt_learner *base, pt_learner_array which, float *out, pt_error *err) {
    (void)err;
    const cpu_learner *l = (cpu_learner *)base;
    memcpy(out, array_of(l, which), l->param_count * sizeof *out);
    return PT_OK;
}

void pt_cpu_learner_free(pt_learner *base) {
    cpu_learner *l = (cpu_learner *)base;
    pt_pool_free(l->pool);
    free(l->stale);
    free(l->pieces);
    free(l->shard_losses);
    pt_cpu_floats_free(l->work);
    pt_cpu_deferred_free(l->deferred);
    pt_cpu_plan_free(l->plan);
    pt_cpu_floats_free(l->memory);
    free(l);
}
