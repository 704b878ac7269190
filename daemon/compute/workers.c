#include "daemon/compute/workers.h"

#include "daemon/base/thread.h"
#include "daemon/compute/runner.h"

/* In multiply-adds. A core does some 40 million of them in a millisecond. */
static const double LONG_CALL_COST = 32e6, BATCH_COST = 128e6;
/* Far slower than any working device, even on a crowded host. */
static const double SLOWEST_COST_PER_MS = 5e4;

enum { SHORT_LANE, LONG_LANE, LANES };

typedef struct {
    pt_workers *all;
    pthread_t thread;
    int lane;
    pt_runner runner;
    bool busy;
    double cost, waited_ms; /* Of the batch that it is busy with. */
} worker;

struct pt_workers {
    pthread_mutex_t lock; /* Over all of this but the runners. */
    struct {
        pt_call_list queue;
        pthread_cond_t filled;
    } lanes[LANES];
    pt_call_list finished;
    pt_error fault;
    uv_async_t *done; /* NULL once the threads are to end. */
    size_t count;
    worker threads[];
};

static int lane_of(const pt_call *call) {
    return call->work.cost > LONG_CALL_COST || call->work.output ? LONG_LANE : SHORT_LANE;
}

/* Called with the lock held, which it gives up meanwhile. */
static void run_batch(worker *me) {
    pt_workers *all = me->all;
    pt_call_list *queue = &all->lanes[me->lane].queue, batch = TAILQ_HEAD_INITIALIZER(batch);
    me->cost = pt_runner_gather(&me->runner, queue, &batch, BATCH_COST);
    me->waited_ms = 0;
    me->busy = true;
    bool more = !TAILQ_EMPTY(queue);
    pthread_mutex_unlock(&all->lock);

    if (more) pthread_cond_signal(&all->lanes[me->lane].filled);
    pt_error err;
    pt_code rc = pt_runner_run(&me->runner, &batch, &err);

    pthread_mutex_lock(&all->lock);
    me->busy = false;
    if (rc == PT_ERR_DEVICE) all->fault = err;
    TAILQ_CONCAT(&all->finished, &batch, link);
    uv_async_t *done = all->done;
    /* Outside the lock, which the loop wants as soon as it wakes, perhaps on this very core. */
    pthread_mutex_unlock(&all->lock);
    if (done) uv_async_send(done);
    pthread_mutex_lock(&all->lock);
}

static void *work(void *argument) {
    worker *me = argument;
    pt_workers *all = me->all;
    if (me->lane == LONG_LANE) pt_thread_yield_priority();
    pthread_mutex_lock(&all->lock);
    while (all->done) {
        if (TAILQ_EMPTY(&all->lanes[me->lane].queue) || all->fault.code != PT_OK)
            pthread_cond_wait(&all->lanes[me->lane].filled, &all->lock);
        else
            run_batch(me);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

static pt_code add_thread(pt_workers *all, pt_service *service, int device, size_t batch,
                          pt_error *err) {
    worker *me = &all->threads[all->count];
    *me = (worker){.all = all,
                   .lane = all->count < service->engine.workers ? SHORT_LANE : LONG_LANE,
                   .runner = {.engine = &service->engine,
                              .device = device,
                              .slot = (unsigned)all->count + 1,
                              .most_calls = batch,
                              .metrics = &service->metrics}};
    if (pt_runner_open(&me->runner, err) != PT_OK) return err->code;
    pt_code rc = pt_thread_start(&me->thread, me->lane ? "long work" : "short work", work, me, err);
    if (rc == PT_OK)
        all->count++;
    else
        pt_runner_close(&me->runner);
    return rc;
}

pt_workers *pt_workers_start(pt_service *service, int device, size_t batch, uv_async_t *done,
                             pt_error *err) {
    size_t count = service->engine.workers + service->engine.long_workers;
    pt_workers *all = calloc(1, sizeof *all + count * sizeof(worker));
    if (!all) {
        pt_fail_memory(err);
        return NULL;
    }
    pthread_mutex_init(&all->lock, NULL);
    for (int lane = 0; lane < LANES; lane++) {
        TAILQ_INIT(&all->lanes[lane].queue);
        pthread_cond_init(&all->lanes[lane].filled, NULL);
    }
    TAILQ_INIT(&all->finished);
    all->done = done;
    while (all->count < count) {
        if (add_thread(all, service, device, batch, err) == PT_OK) continue;
        pt_workers_stop(all);
        return NULL;
    }
    return all;
}

void pt_workers_submit(pt_workers *all, pt_call_list *calls) {
    bool filled[LANES] = {false};
    pthread_mutex_lock(&all->lock);
    for (pt_call *call; (call = TAILQ_FIRST(calls));) {
        int lane = lane_of(call);
        TAILQ_REMOVE(calls, call, link);
        TAILQ_INSERT_TAIL(&all->lanes[lane].queue, call, link);
        filled[lane] = call->queued = true;
    }
    pthread_mutex_unlock(&all->lock);
    for (int lane = 0; lane < LANES; lane++)
        if (filled[lane]) pthread_cond_signal(&all->lanes[lane].filled);
}

bool pt_workers_cancel(pt_workers *all, pt_call *call) {
    pthread_mutex_lock(&all->lock);
    bool queued = call->queued;
    if (queued) TAILQ_REMOVE(&all->lanes[lane_of(call)].queue, call, link);
    call->queued = false;
    pthread_mutex_unlock(&all->lock);
    return queued;
}

pt_code pt_workers_collect(pt_workers *all, pt_call_list *finished, pt_error *err) {
    pthread_mutex_lock(&all->lock);
    TAILQ_CONCAT(finished, &all->finished, link);
    pt_code rc = all->fault.code;
    if (rc != PT_OK) *err = all->fault;
    pthread_mutex_unlock(&all->lock);
    return rc;
}

void pt_workers_resume(pt_workers *all) {
    pthread_mutex_lock(&all->lock);
    all->fault.code = PT_OK;
    pthread_mutex_unlock(&all->lock);
}

bool pt_workers_hang(pt_workers *all, double step_ms, double hang_ms) {
    bool hung = false;
    pthread_mutex_lock(&all->lock);
    for (worker *w = all->threads; w < all->threads + all->count; w++) {
        if (!w->busy) continue;
        hung |= w->waited_ms >= hang_ms + w->cost / SLOWEST_COST_PER_MS;
        w->waited_ms += step_ms;
    }
    pthread_mutex_unlock(&all->lock);
    return hung;
}

bool pt_workers_stop(pt_workers *all) {
    if (!all) return true;
    bool busy = false;
    pthread_mutex_lock(&all->lock);
    all->done = NULL;
    for (size_t i = 0; i < all->count; i++) busy |= all->threads[i].busy;
    pthread_mutex_unlock(&all->lock);
    for (int lane = 0; lane < LANES; lane++) pthread_cond_broadcast(&all->lanes[lane].filled);
    if (busy) return false;
    for (size_t i = 0; i < all->count; i++) {
        pthread_join(all->threads[i].thread, NULL);
        pt_runner_close(&all->threads[i].runner);
    }
    free(all);
    return true;
}
