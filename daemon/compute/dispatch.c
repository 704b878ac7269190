#include "daemon/compute/dispatch.h"

#include "base/clock.h"
#include "daemon/base/log.h"
#include "daemon/compute/recovery.h"
#include "daemon/compute/runner.h"

/* Waking a worker and then the loop again costs more than a small model takes, so the loop does
 * this much itself in one turn: a few calls, and at most some 0.2 ms of multiply-adds. */
enum { INLINE_CALLS = 8 };
static const double INLINE_COST = 8e6;

enum { HANG_STEPS = 4 };

/* One device's small calls of this turn. */
typedef struct {
    pt_call_list calls;
    size_t count;
    double cost;
} held_calls;

struct pt_dispatch {
    pt_service *service;
    pt_runner own; /* The loop's. */
    held_calls held[PT_DEVICES];
    pt_flights flights;
    pt_recovery *recovery;
    uint32_t hang_ms;
    uv_async_t done, loaded;
    uv_timer_t hang_timer;
};

static void on_hang_step(uv_timer_t *timer);

static size_t held_count(const pt_dispatch *d) {
    return d->held[PT_FIRST_CHOICE].count + d->held[PT_STANDBY].count;
}

size_t pt_dispatch_count(const pt_dispatch *d) { return held_count(d) + d->flights.count; }
bool pt_dispatch_holds_back(const pt_dispatch *d) { return held_count(d) > 0; }

static void hand_over(pt_dispatch *d, int device, pt_call_list *calls) {
    if (!uv_is_active((uv_handle_t *)&d->hang_timer))
        uv_timer_start(&d->hang_timer, on_hang_step, d->hang_ms / HANG_STEPS,
                       d->hang_ms / HANG_STEPS);
    pt_flights_start(&d->flights, device, calls);
}

static void hand_over_held(pt_dispatch *d, int device) {
    held_calls *held = &d->held[device];
    if (held->count) hand_over(d, device, &held->calls);
    held->cost = held->count = 0;
}

static void hand_over_all(pt_dispatch *d) {
    for (int device = 0; device < PT_DEVICES; device++) hand_over_held(d, device);
}

void pt_dispatch_abort(pt_dispatch *d, const char *why) {
    hand_over_all(d);
    for (int route = 0; route <= PT_PENDING; route++)
        pt_flights_abort(&d->flights, route, why, NULL);
}

void pt_dispatch_forget(pt_dispatch *d, const void *owner) {
    hand_over_all(d);
    pt_flights_forget(&d->flights, owner);
}

/* A faulty device may be tried again once all its batches have returned. */
static void note_if_idle(pt_dispatch *d, int device) {
    pt_engine *engine = &d->service->engine;
    if (engine->states[device] != PT_DEVICE_FAULTY || d->flights.counts[device]) return;
    pt_workers_resume(d->flights.workers[device]);
    pt_engine_set_state(engine, device, PT_DEVICE_IDLE);
    pt_recovery_wake(d->recovery);
}

static void submit_again(pt_dispatch *d, pt_call_list *calls) {
    for (pt_call *call; (call = TAILQ_FIRST(calls));) {
        TAILQ_REMOVE(calls, call, link);
        pt_dispatch_submit(d, call);
    }
    hand_over_all(d);
}

/* Routes anew the calls that wait for a load. */
static void release_pending(pt_dispatch *d) {
    if (!d->flights.counts[PT_PENDING]) return;
    pt_call_list waiting = TAILQ_HEAD_INITIALIZER(waiting);
    pt_flights_abort(&d->flights, PT_PENDING, NULL, &waiting);
    submit_again(d, &waiting);
}

/* What has not started moves to the standby, if there is one. The rest gets an error. */
static void give_up_device(pt_dispatch *d, int device, const char *why) {
    pt_engine *engine = &d->service->engine;
    pt_engine_set_state(engine, device, PT_DEVICE_FAULTY);
    pt_count(&d->service->metrics.device_faults);
    pt_log(LOG_ERR, "%s has failed: %s; %s", pt_device_describe(engine->devices[device])->name, why,
           engine->failed ? "not ready" : "the CPU takes over");
    held_calls *held = &d->held[device];
    pt_call_list waiting = TAILQ_HEAD_INITIALIZER(waiting);
    TAILQ_CONCAT(&waiting, &held->calls, link);
    held->cost = held->count = 0;
    pt_flights_abort(&d->flights, device, why, &waiting);
    submit_again(d, &waiting);
    release_pending(d);
    note_if_idle(d, device);
}

static void on_done(uv_async_t *done) {
    pt_dispatch *d = done->data;
    for (int device = 0; device < PT_DEVICES && d->flights.workers[device]; device++) {
        pt_error err;
        pt_code rc = pt_flights_collect(&d->flights, device, &err);
        if (rc != PT_OK && d->service->engine.states[device] == PT_DEVICE_WORKING)
            give_up_device(d, device, err.message);
        note_if_idle(d, device);
    }
}

static void on_loaded(uv_async_t *loaded) { release_pending(loaded->data); }

static void on_hang_step(uv_timer_t *timer) {
    pt_dispatch *d = timer->data;
    const uint64_t now_ns = pt_clock_ns(), hang_ns = (uint64_t)d->hang_ms * 1000000;
    bool watching = d->flights.counts[PT_PENDING] > 0;
    if (watching && now_ns > hang_ns)
        pt_flights_stop_waiting(&d->flights, now_ns - hang_ns,
                                "the model is still loading on the GPU, for requests this large");
    for (int device = 0; device < PT_DEVICES; device++) {
        if (!d->flights.counts[device] || d->service->engine.states[device] != PT_DEVICE_WORKING)
            continue;
        watching = true;
        if (pt_workers_hang(d->flights.workers[device], (double)uv_timer_get_repeat(timer),
                            d->hang_ms))
            give_up_device(d, device, "a batch has not returned within engine.hang_ms");
    }
    if (!watching) uv_timer_stop(timer);
}

void pt_dispatch_submit(pt_dispatch *d, pt_call *call) {
    const pt_engine *engine = &d->service->engine;
    call->work.device = pt_served_route(call->work.model, engine, call->work.cost);
    const bool pending = call->work.device == PT_PENDING;
    if (pending) pt_recovery_hasten(d->recovery, call->work.model);
    if (engine->failed) {
        pt_call_refuse(call, PT_CODE(UNAVAILABLE), "the device has failed");
        d->flights.deliver(call, pt_clock_ns());
    } else if (pending || call->work.cost > INLINE_COST || call->work.output) {
        pt_call_list one = TAILQ_HEAD_INITIALIZER(one);
        TAILQ_INSERT_TAIL(&one, call, link);
        hand_over(d, call->work.device, &one);
    } else {
        held_calls *held = &d->held[call->work.device];
        TAILQ_INSERT_TAIL(&held->calls, call, link);
        held->cost += call->work.cost;
        if (++held->count >= d->own.most_calls && held->count > INLINE_CALLS)
            hand_over_held(d, call->work.device);
    }
}

static void run_held(pt_dispatch *d, int device) {
    held_calls *held = &d->held[device];
    pt_runner runner = d->own;
    runner.device = device;
    pt_error err;
    pt_code rc = PT_OK;
    while (!TAILQ_EMPTY(&held->calls) && rc != PT_ERR_DEVICE) {
        pt_call_list batch = TAILQ_HEAD_INITIALIZER(batch);
        pt_runner_gather(&runner, &held->calls, &batch, INLINE_COST);
        rc = pt_runner_run(&runner, &batch, &err);
        pt_flights_deliver(&d->flights, &batch);
    }
    held->cost = held->count = 0;
    if (rc == PT_ERR_DEVICE) give_up_device(d, device, err.message);
}

void pt_dispatch_flush(pt_dispatch *d) {
    for (int device = 0; device < PT_DEVICES; device++) {
        held_calls *held = &d->held[device];
        if (!held->count) continue;
        if (held->count > INLINE_CALLS || held->cost > INLINE_COST ||
            !pt_device_describe(d->service->engine.devices[device])->host)
            hand_over_held(d, device);
        else
            run_held(d, device);
    }
}

static bool start_threads(pt_dispatch *d, pt_error *err) {
    for (int device = 0; device <= pt_engine_last_resort(&d->service->engine); device++) {
        d->flights.workers[device] =
            pt_workers_start(d->service, device, d->own.most_calls, &d->done, err);
        if (!d->flights.workers[device]) return false;
    }
    return (d->recovery = pt_recovery_start(d->service, &d->loaded, err)) != NULL;
}

pt_dispatch *pt_dispatch_new(uv_loop_t *loop, const pt_config *config, pt_service *service,
                             pt_call_pool *pool, pt_deliver_fn *deliver, pt_error *err) {
    pt_dispatch *d = malloc(sizeof *d);
    if (!d) {
        pt_fail_memory(err);
        return NULL;
    }
    *d = (pt_dispatch){.service = service,
                       .flights = {.pool = pool, .deliver = deliver, .metrics = &service->metrics},
                       .own = {.engine = &service->engine,
                               .device = pt_engine_last_resort(&service->engine),
                               .most_calls = config->batch,
                               .metrics = &service->metrics},
                       .hang_ms = config->hang_ms};
    for (int device = 0; device < PT_DEVICES; device++) TAILQ_INIT(&d->held[device].calls);
    if (pt_runner_open(&d->own, err) != PT_OK || !start_threads(d, err)) {
        pt_dispatch_stop(d);
        pt_dispatch_free(d);
        return NULL;
    }
    uv_async_init(loop, &d->done, on_done);
    pt_flights_init(&d->flights, loop);
    uv_timer_init(loop, &d->hang_timer);
    uv_async_init(loop, &d->loaded, on_loaded);
    d->done.data = d->loaded.data = d->hang_timer.data = d;
    pt_recovery_wake(d->recovery);
    return d;
}

bool pt_dispatch_stop(pt_dispatch *d) {
    if (!d) return true;
    bool stopped = pt_recovery_stop(d->recovery);
    d->recovery = NULL;
    for (int device = 0; device < PT_DEVICES; device++) {
        stopped &= pt_workers_stop(d->flights.workers[device]);
        d->flights.workers[device] = NULL;
    }
    return stopped;
}

void pt_dispatch_free(pt_dispatch *d) {
    if (!d) return;
    pt_flights_close(&d->flights);
    pt_runner_close(&d->own);
    free(d);
}
