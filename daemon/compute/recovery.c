#include "daemon/compute/recovery.h"

#include "base/clock.h"
#include "daemon/base/log.h"
#include "daemon/base/thread.h"
#include "kernels/sample.h"

/* Each try doubles the pause before the next, even one that succeeds: a device that fails again and
 * again loses a batch each time. A quiet spell forgives that, as does having no other device. */
enum { TICK_MS = 500, LONGEST_PAUSE_MS = 60000, QUIET_MS = 600000 };

struct pt_recovery {
    pt_service *service;
    pthread_t thread;
    uv_async_t *loaded;
    pthread_mutex_t lock; /* Over the flags and `awaited`. */
    pthread_cond_t changed;
    bool woken;
    atomic_bool stopping;
    pt_served *awaited; /* A list, with a use of each. */
    uint64_t tried_ms[PT_DEVICES], pause_ms[PT_DEVICES];
};

/* Best is a small model that is on the device and did not fail there, and then one that it is
 * likely to load. */
static bool is_better_probe(const pt_served *a, const pt_served *b, int device) {
    if (!a->nets[device] != !b->nets[device]) return a->nets[device];
    if (!a->failed_rows != !b->failed_rows) return !a->failed_rows;
    if (!a->nets[device] && a->failed_loads != b->failed_loads)
        return a->failed_loads < b->failed_loads;
    return a->row_cost < b->row_cost;
}

/* NULL if there is no model that the device could run. */
static pt_served *probe_model(const pt_listing *list, size_t count, int device) {
    pt_served *best = NULL;
    for (size_t i = 0; i < count; i++) {
        pt_served *served = list[i].served;
        if (!served || (!served->nets[device] && served->next_load_ns == UINT64_MAX)) continue;
        if (!best || is_better_probe(served, best, device)) best = served;
    }
    return best;
}

static void load(pt_recovery *r, pt_served *served) {
    pt_served_load_first(served, &r->service->engine);
    uv_async_send(r->loaded);
}

/* Slot 0 is free, since the event loop uses no device that is out of service. */
static bool answers_rightly(const pt_engine *engine, int device, const pt_served *served,
                            size_t rows, pt_error *err) {
    if (!served->nets[device]) return false;
    const pt_program *program = pt_model_program(served->model);
    const size_t most = pt_sample_most_rows(program);
    pt_sample *sample =
        pt_sample_new(engine->devices[device], program, pt_model_params(served->model),
                      rows < most ? rows : most, err);
    bool right = sample && pt_sample_try(sample, served->nets[device], 0, err) == PT_OK;
    pt_sample_free(sample);
    return right;
}

/* A model that fails again, on a GPU that otherwise works, would go on taking it from the others.
 */
static void unload_failing(const pt_engine *engine, const pt_listing *list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        pt_served *served = list[i].served;
        const size_t rows = served ? atomic_exchange(&served->failed_rows, 0) : 0;
        pt_error err;
        if (rows && served->nets[PT_FIRST_CHOICE] &&
            !answers_rightly(engine, PT_FIRST_CHOICE, served, rows, &err))
            pt_served_unload_first(served, engine, &err);
    }
}

static void try_device(pt_recovery *r, int device, const pt_listing *list, size_t count) {
    pt_engine *engine = &r->service->engine;
    uint64_t now_ms = pt_clock_ns() / 1000000, since_ms = now_ms - r->tried_ms[device];
    if (since_ms < r->pause_ms[device]) return;
    bool soon = engine->failed || since_ms > QUIET_MS || !r->pause_ms[device];
    uint64_t pause_ms = soon ? TICK_MS : 2 * r->pause_ms[device];
    r->pause_ms[device] = pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS;
    r->tried_ms[device] = now_ms;
    pt_served *served =
        pt_engine_is_fallible(engine, device) ? probe_model(list, count, device) : NULL;
    if (served && !served->nets[device]) load(r, served);
    if (served && !answers_rightly(engine, device, served, PT_SAMPLE_ROWS, &(pt_error){0})) return;
    if (device != pt_engine_last_resort(engine)) unload_failing(engine, list, count);
    pt_engine_set_state(engine, device, PT_DEVICE_WORKING);
    pt_log(LOG_WARNING, "%s works again", pt_device_describe(engine->devices[device])->name);
}

/* NULL if no call waits for a load. */
static pt_served *take_awaited(pt_recovery *r) {
    pthread_mutex_lock(&r->lock);
    pt_served *served = r->awaited;
    if (served) r->awaited = served->next_awaited;
    pthread_mutex_unlock(&r->lock);
    return served;
}

static bool can_load(const pt_recovery *r) {
    return !r->stopping && !pt_engine_gave_up(&r->service->engine, PT_FIRST_CHOICE);
}

static void load_awaited(pt_recovery *r) {
    for (pt_served *served; can_load(r) && (served = take_awaited(r)); pt_served_release(served))
        if (served->pending) load(r, served);
}

static void tend(pt_recovery *r) {
    pt_engine *engine = &r->service->engine;
    size_t count;
    pt_listing *list = pt_registry_list(r->service->registry, &count);
    if (!list) return;
    for (int device = 0; device < PT_DEVICES; device++)
        if (engine->states[device] == PT_DEVICE_IDLE) try_device(r, device, list, count);
    for (size_t i = 0; i < count; i++) {
        pt_served *served = list[i].served;
        load_awaited(r);
        if (can_load(r) && served && !served->nets[PT_FIRST_CHOICE] &&
            served->next_load_ns <= pt_clock_ns())
            load(r, served);
    }
    pt_registry_free_list(list, count);
}

static void *run(void *recovery) {
    pt_recovery *r = recovery;
    const pt_engine *engine = &r->service->engine;
    pt_thread_yield_priority();
    pthread_mutex_lock(&r->lock);
    while (!r->woken && !r->stopping) pthread_cond_wait(&r->changed, &r->lock);
    while (!r->stopping) {
        const struct timespec tick = pt_thread_deadline(TICK_MS);
        if (!r->woken && (engine->devices[PT_STANDBY] || engine->failed))
            pt_thread_wait(&r->changed, &r->lock, &tick);
        else if (!r->woken)
            pthread_cond_wait(&r->changed, &r->lock);
        if (r->stopping) break;
        r->woken = false;
        pthread_mutex_unlock(&r->lock);
        tend(r);
        pthread_mutex_lock(&r->lock);
    }
    pthread_mutex_unlock(&r->lock);
    return NULL;
}

pt_recovery *pt_recovery_start(pt_service *service, uv_async_t *loaded, pt_error *err) {
    pt_recovery *r = malloc(sizeof *r);
    if (!r) {
        pt_fail_memory(err);
        return NULL;
    }
    *r = (pt_recovery){.service = service,
                       .loaded = loaded,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    if (pt_thread_start(&r->thread, "recovery", run, r, err) == PT_OK) return r;
    free(r);
    return NULL;
}

void pt_recovery_wake(pt_recovery *r) {
    pthread_mutex_lock(&r->lock);
    r->woken = true;
    pthread_cond_signal(&r->changed);
    pthread_mutex_unlock(&r->lock);
}

void pt_recovery_hasten(pt_recovery *r, pt_served *served) {
    if (served->awaited) return;
    served->awaited = true;
    served->users++;
    pthread_mutex_lock(&r->lock);
    served->next_awaited = r->awaited;
    r->awaited = served;
    pthread_mutex_unlock(&r->lock);
    pt_recovery_wake(r);
}

bool pt_recovery_stop(pt_recovery *r) {
    if (!r) return true;
    pthread_mutex_lock(&r->lock);
    r->stopping = true;
    pthread_cond_signal(&r->changed);
    pthread_mutex_unlock(&r->lock);
    if (!pt_thread_join(r->thread, 0)) return false;
    for (pt_served *served; (served = take_awaited(r));) pt_served_release(served);
    free(r);
    return true;
}
