#include "core/forecast/sweep.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clamp.h"
#include "base/host.h"
#include "core/forecast/forecaster.h"
#include "kernels/cpu/pool.h"

/* A block is a thread's turn. Its rows go through the net in batches that stay in the cache. */
enum { BLOCK_BARS = 512, BATCH_BARS = 64, MOST_THREADS = 32 };

/* One model on one thread. Its table takes in the other threads' bars too, which is quick, since
 * it writes no rows for them. */
typedef struct {
    pt_forecaster forecaster;
    pt_table *table;
    float *rows, *outputs;
    pt_forecast *forecasts;
} lane;

typedef struct {
    lane lanes[PT_SWEEP_MODELS];
    char *scratch;
} worker;

typedef struct {
    const pt_sweep *sweep;
    pt_device *device;
    worker *workers;
    pthread_mutex_t lock;
    pthread_cond_t turned;
    size_t turn; /* The next block to be taken. */
    atomic_bool failed;
    pt_error *err;
} job;

static pt_code open_lane(lane *l, const pt_model *model, pt_device *device, pt_error *err) {
    const pt_forecaster *f = &l->forecaster;
    if (pt_forecaster_open(&l->forecaster, model, PT_HEAD_FORECASTS, device, err)) return err->code;
    l->table = malloc(pt_table_bytes(f->features, BATCH_BARS));
    l->rows = calloc(BATCH_BARS * f->input_size, sizeof *l->rows); /* The account stays zero. */
    l->outputs = malloc(BATCH_BARS * f->output_size * sizeof *l->outputs);
    l->forecasts = malloc(BLOCK_BARS * f->features->horizon_count * sizeof *l->forecasts);
    if (!l->table || !l->rows || !l->outputs || !l->forecasts) return pt_fail_memory(err);
    pt_table_init(l->table, f->features, BATCH_BARS);
    return PT_OK;
}

static void close_lane(lane *l) {
    pt_forecaster_close(&l->forecaster);
    free(l->table);
    free(l->rows);
    free(l->outputs);
    free(l->forecasts);
}

static pt_code run_batch(lane *l, const pt_bar *bars, size_t first, size_t count,
                         pt_forecast *forecast, pt_error *err) {
    const pt_forecaster *f = &l->forecaster;
    const size_t known = pt_table_count(l->table);
    pt_table_append(l->table, f->features, bars + known, first + count - known);
    for (size_t i = 0; i < count; i++)
        pt_table_row(l->table, f->features, first + i, l->rows + i * f->input_size);
    if (pt_forecaster_run(f, l->rows, count, l->outputs, err)) return err->code;
    for (size_t i = 0; i < count; i++) {
        const float *output = l->outputs + i * f->output_size;
        const pt_bar_units *units = pt_table_units(l->table, first + i);
        if (pt_forecaster_check(f, output, err)) return err->code;
        for (size_t k = 0; k < f->features->horizon_count; k++)
            pt_forecaster_forecast(f, units, output, k, forecast++);
    }
    return PT_OK;
}

static pt_code fill_block(const job *j, worker *w, pt_sweep_block *block, pt_error *err) {
    const pt_sweep *sweep = j->sweep;
    for (size_t m = 0; m < PT_SWEEP_MODELS && sweep->models[m]; m++) {
        lane *l = &w->lanes[m];
        if (!l->table && open_lane(l, sweep->models[m], j->device, err)) return err->code;
        l->forecaster.interrupted = sweep->interrupted;
        const size_t horizons = l->forecaster.features->horizon_count;
        for (size_t t = block->first; t < block->end; t += BATCH_BARS)
            if (run_batch(l, sweep->bars, t, pt_clamp(block->end - t, 1, BATCH_BARS),
                          l->forecasts + (t - block->first) * horizons, err))
                return err->code;
        block->forecasts[m] = l->forecasts;
    }
    if (!sweep->prepare) return PT_OK;
    if (!w->scratch) w->scratch = malloc(BLOCK_BARS * sweep->scratch_per_bar);
    if (!w->scratch) return pt_fail_memory(err);
    block->scratch = w->scratch;
    sweep->prepare(sweep->context, block);
    return PT_OK;
}

/* The pool hands out items in order, so the block whose turn it is always has a thread. */
static void run_block(void *context, size_t item, unsigned thread) {
    job *j = context;
    const pt_sweep *sweep = j->sweep;
    pt_sweep_block block = {.first = sweep->first + item * BLOCK_BARS};
    block.end = pt_clamp(block.first + BLOCK_BARS, block.first, sweep->end);
    pt_error err;
    pt_code rc = j->failed ? PT_OK : fill_block(j, &j->workers[thread], &block, &err);

    pthread_mutex_lock(&j->lock);
    while (j->turn != item) pthread_cond_wait(&j->turned, &j->lock);
    if (!j->failed && (rc || sweep->take(sweep->context, &block, &err))) {
        *j->err = err;
        j->failed = true;
    }
    j->turn++;
    pthread_cond_broadcast(&j->turned);
    pthread_mutex_unlock(&j->lock);
}

pt_code pt_sweep_run(const pt_sweep *sweep, pt_error *err) {
    if (sweep->first >= sweep->end) return PT_OK;
    const size_t blocks = (sweep->end - sweep->first - 1) / BLOCK_BARS + 1;
    const size_t wanted = sweep->threads ? sweep->threads : pt_host_cores();
    const size_t threads = pt_clamp(wanted, 1, pt_clamp(blocks, 1, MOST_THREADS));
    job j = {.sweep = sweep,
             .device = pt_device_open(&(pt_device_options){.backend = "cpu"}, err),
             .lock = PTHREAD_MUTEX_INITIALIZER,
             .turned = PTHREAD_COND_INITIALIZER,
             .err = err};
    if (!j.device) return err->code;
    j.workers = calloc(threads, sizeof *j.workers);
    pt_pool *pool = j.workers ? pt_pool_new((unsigned)threads) : NULL;
    if (pool) pt_pool_run(pool, blocks, run_block, &j);
    const pt_code rc = !pool ? pt_fail_memory(err) : j.failed ? err->code : PT_OK;
    pt_pool_free(pool);
    for (size_t i = 0; j.workers && i < threads; i++) {
        for (size_t m = 0; m < PT_SWEEP_MODELS; m++) close_lane(&j.workers[i].lanes[m]);
        free(j.workers[i].scratch);
    }
    free(j.workers);
    pt_device_close(j.device);
    return rc;
}
