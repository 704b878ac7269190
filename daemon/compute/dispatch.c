#include "daemon/compute/dispatch.h"

#include "base/clock.h"
#include "daemon/base/log.h"
#include "daemon/compute/recovery.h"
#include "daemon/compute/runner.h"
#include "daemon/compute/workers.h"

/* Waking a worker and then the loop again costs more than a small model takes, so the loop does
 * this much itself in one turn: a few calls, and at most some 0.2 ms of multiply-adds. */
enum { INLINE_CALLS = 8 };
static const double INLINE_COST = 8e6;

enum { HANG_STEPS = 4 };

/* One device's calls. */
typedef struct {
    pt_workers *workers; /* NULL if there is no such device. */
    pt_call_list held;   /* Small calls of this turn. */
    size_t held_count, flying_count;
    double held_cost;
} side;

struct pt_dispatch {
    pt_service *service;
    pt_call_pool *pool;
    pt_deliver_fn *deliver;
    pt_runner own; /* The loop's. */
    side sides[PT_DEVICES];
    pt_recovery *recovery;
    uint32_t hang_ms;
    pt_call_list flying; /* All that the workers have, linked by `flight`. */

    uv_async_t done;
    uv_timer_t deadline_timer, hang_timer;
    uint64_t next_deadline_ns;
};

static void on_deadline(uv_timer_t *timer);
static void on_hang_step(uv_timer_t *timer);

static size_t flying_count(const pt_dispatch *d) {
    return d->sides[PT_FIRST_CHOICE].flying_count + d->sides[PT_STANDBY].flying_count;
}

static size_t held_count(const pt_dispatch *d) {
    return d->sides[PT_FIRST_CHOICE].held_count + d->sides[PT_STANDBY].held_count;
}

size_t pt_dispatch_count(const pt_dispatch *d) { return held_count(d) + flying_count(d); }
bool pt_dispatch_holds_back(const pt_dispatch *d) { return held_count(d) > 0; }

static void watch_deadline(pt_dispatch *d, uint64_t deadline_ns) {
    if (deadline_ns >= d->next_deadline_ns) return;
    d->next_deadline_ns = deadline_ns;
    uint64_t due_ms = deadline_ns / 1000000 + 1, now_ms = uv_now(d->done.loop);
    uv_timer_start(&d->deadline_timer, on_deadline, due_ms > now_ms ? due_ms - now_ms : 1, 0);
}

static void hand_over(pt_dispatch *d, side *s, pt_call_list *calls) {
    pt_call *call;
    TAILQ_FOREACH (call, calls, link) {
        TAILQ_INSERT_TAIL(&d->flying, call, flight);
        s->flying_count++;
        watch_deadline(d, call->deadline_ns);
    }
    pt_gauge(&d->service->metrics.queue, flying_count(d));
    if (!uv_is_active((uv_handle_t *)&d->hang_timer))
        uv_timer_start(&d->hang_timer, on_hang_step, d->hang_ms / HANG_STEPS,
                       d->hang_ms / HANG_STEPS);
    pt_workers_submit(s->workers, calls);
}

static void hand_over_held(pt_dispatch *d, side *s) {
    if (s->held_count) hand_over(d, s, &s->held);
    s->held_cost = s->held_count = 0;
}

static void hand_over_all(pt_dispatch *d) {
    for (int device = 0; device < PT_DEVICES; device++) hand_over_held(d, &d->sides[device]);
}

static void ground(pt_dispatch *d, pt_call *call) {
    TAILQ_REMOVE(&d->flying, call, flight);
    d->sides[call->work.device].flying_count--;
    pt_gauge(&d->service->metrics.queue, flying_count(d));
}

/* Takes a call back from the workers, unless one is running it. */
static bool recall(pt_dispatch *d, pt_call *call) {
    if (!pt_workers_cancel(d->sides[call->work.device].workers, call)) return false;
    ground(d, call);
    return true;
}

/* Answers a flying call as unavailable, or as expired if `why` is NULL. If a worker is running it,
 * a stand-in carries the answer and the call itself is dropped when it returns. */
static void cut_short(pt_dispatch *d, pt_call *call, const char *why) {
    pt_call *answer = call;
    if (!recall(d, call)) {
        if (!(answer = pt_call_new(d->pool, call->arrived_ns))) return;
        answer->id = call->id;
        answer->kind = call->kind;
        answer->owner = call->owner;
        answer->charged = call->charged;
        call->owner = NULL;
    }
    if (why)
        pt_call_refuse(answer, PT_CODE(UNAVAILABLE), why);
    else
        pt_call_expire(answer);
    d->deliver(answer, pt_clock_ns());
}

/* The body may take the call out of flight. */
#define EACH_FLYING(d, call)                                                                       \
    for (pt_call * (call) = TAILQ_FIRST(&(d)->flying), *following;                                 \
         (call) && (following = TAILQ_NEXT(call, flight), true); (call) = following)

static void on_deadline(uv_timer_t *timer) {
    pt_dispatch *d = timer->data;
    uint64_t now = pt_clock_ns();
    d->next_deadline_ns = UINT64_MAX;
    EACH_FLYING (d, call) {
        if (!call->owner) continue;
        if (call->deadline_ns <= now)
            cut_short(d, call, NULL);
        else
            watch_deadline(d, call->deadline_ns);
    }
}

void pt_dispatch_abort(pt_dispatch *d, const char *why) {
    hand_over_all(d);
    EACH_FLYING (d, call)
        if (call->owner) cut_short(d, call, why);
}

void pt_dispatch_forget(pt_dispatch *d, const void *owner) {
    hand_over_all(d);
    EACH_FLYING (d, call) {
        if (call->owner != owner) continue;
        call->owner = NULL;
        if (recall(d, call)) pt_call_recycle(d->pool, call);
    }
}

static void deliver_all(pt_dispatch *d, pt_call_list *calls, bool were_flying) {
    uint64_t now = pt_clock_ns();
    for (pt_call *call = TAILQ_FIRST(calls), *next; call; call = next) {
        next = TAILQ_NEXT(call, link);
        if (were_flying) ground(d, call);
        if (call->owner)
            d->deliver(call, now);
        else
            pt_call_recycle(d->pool, call);
    }
}

/* A faulty device may be tried again once all its batches have returned. */
static void note_if_idle(pt_dispatch *d, int device) {
    pt_engine *engine = &d->service->engine;
    if (engine->states[device] != PT_DEVICE_FAULTY || d->sides[device].flying_count) return;
    pt_workers_resume(d->sides[device].workers);
    pt_engine_set_state(engine, device, PT_DEVICE_IDLE);
    pt_recovery_wake(d->recovery);
}

/* What has not started moves to the standby, if there is one. The rest gets an error. */
static void give_up_device(pt_dispatch *d, int device, const char *why) {
    pt_engine *engine = &d->service->engine;
    pt_engine_set_state(engine, device, PT_DEVICE_FAULTY);
    pt_count(&d->service->metrics.device_faults);
    pt_log(LOG_ERR, "%s has failed: %s; %s", pt_device_describe(engine->devices[device])->name, why,
           engine->failed ? "not ready" : "the CPU takes over");
    side *s = &d->sides[device];
    pt_call_list waiting = TAILQ_HEAD_INITIALIZER(waiting);
    TAILQ_CONCAT(&waiting, &s->held, link);
    s->held_cost = s->held_count = 0;
    EACH_FLYING (d, call) {
        if (call->work.device != device) continue;
        if (recall(d, call))
            TAILQ_INSERT_TAIL(&waiting, call, link);
        else if (call->owner)
            cut_short(d, call, why);
    }
    for (pt_call *call; (call = TAILQ_FIRST(&waiting));) {
        TAILQ_REMOVE(&waiting, call, link);
        pt_dispatch_submit(d, call);
    }
    hand_over_all(d);
    note_if_idle(d, device);
}

static void on_done(uv_async_t *done) {
    pt_dispatch *d = done->data;
    for (int device = 0; device < PT_DEVICES && d->sides[device].workers; device++) {
        pt_call_list finished = TAILQ_HEAD_INITIALIZER(finished);
        pt_error err;
        pt_code rc = pt_workers_collect(d->sides[device].workers, &finished, &err);
        deliver_all(d, &finished, true);
        if (rc != PT_OK && d->service->engine.states[device] == PT_DEVICE_WORKING)
            give_up_device(d, device, err.message);
        note_if_idle(d, device);
    }
}

static void on_hang_step(uv_timer_t *timer) {
    pt_dispatch *d = timer->data;
    bool watching = false;
    for (int device = 0; device < PT_DEVICES; device++) {
        const side *s = &d->sides[device];
        if (!s->flying_count || d->service->engine.states[device] != PT_DEVICE_WORKING) continue;
        watching = true;
        if (pt_workers_hang(s->workers, (double)uv_timer_get_repeat(timer), d->hang_ms))
            give_up_device(d, device, "a batch has not returned within engine.hang_ms");
    }
    if (!watching) uv_timer_stop(timer);
}

void pt_dispatch_submit(pt_dispatch *d, pt_call *call) {
    const pt_engine *engine = &d->service->engine;
    call->work.device = pt_served_route(call->work.model, engine, call->work.cost);
    side *s = &d->sides[call->work.device];
    if (engine->failed) {
        pt_call_refuse(call, PT_CODE(UNAVAILABLE), "the device has failed");
        d->deliver(call, pt_clock_ns());
    } else if (call->work.cost > INLINE_COST || call->work.output) {
        pt_call_list one = TAILQ_HEAD_INITIALIZER(one);
        TAILQ_INSERT_TAIL(&one, call, link);
        hand_over(d, s, &one);
    } else {
        TAILQ_INSERT_TAIL(&s->held, call, link);
        s->held_cost += call->work.cost;
        if (++s->held_count >= d->own.most_calls && s->held_count > INLINE_CALLS)
            hand_over_held(d, s);
    }
}

static void run_held(pt_dispatch *d, int device) {
    side *s = &d->sides[device];
    pt_runner runner = d->own;
    runner.device = device;
    pt_error err;
    pt_code rc = PT_OK;
    while (!TAILQ_EMPTY(&s->held) && rc != PT_ERR_DEVICE) {
        pt_call_list batch = TAILQ_HEAD_INITIALIZER(batch);
        pt_runner_gather(&runner, &s->held, &batch, INLINE_COST);
        rc = pt_runner_run(&runner, &batch, &err);
        deliver_all(d, &batch, false);
    }
    s->held_cost = s->held_count = 0;
    if (rc == PT_ERR_DEVICE) give_up_device(d, device, err.message);
}

void pt_dispatch_flush(pt_dispatch *d) {
    for (int device = 0; device < PT_DEVICES; device++) {
        side *s = &d->sides[device];
        if (!s->held_count) continue;
        if (s->held_count > INLINE_CALLS || s->held_cost > INLINE_COST ||
            !pt_device_describe(d->service->engine.devices[device])->host)
            hand_over_held(d, s);
        else
            run_held(d, device);
    }
}

static bool start_threads(pt_dispatch *d, pt_error *err) {
    for (int device = 0; device <= pt_engine_last_resort(&d->service->engine); device++) {
        side *s = &d->sides[device];
        s->workers = pt_workers_start(d->service, device, d->own.most_calls, &d->done, err);
        if (!s->workers) return false;
    }
    return (d->recovery = pt_recovery_start(d->service, err)) != NULL;
}

pt_dispatch *pt_dispatch_new(uv_loop_t *loop, const pt_config *config, pt_service *service,
                             pt_call_pool *pool, pt_deliver_fn *deliver, pt_error *err) {
    pt_dispatch *d = malloc(sizeof *d);
    if (!d) {
        pt_fail_memory(err);
        return NULL;
    }
    *d = (pt_dispatch){.service = service,
                       .pool = pool,
                       .deliver = deliver,
                       .own = {.engine = &service->engine,
                               .device = pt_engine_last_resort(&service->engine),
                               .most_calls = config->batch,
                               .metrics = &service->metrics},
                       .hang_ms = config->hang_ms,
                       .flying = TAILQ_HEAD_INITIALIZER(d->flying),
                       .next_deadline_ns = UINT64_MAX};
    for (int device = 0; device < PT_DEVICES; device++) TAILQ_INIT(&d->sides[device].held);
    if (pt_runner_open(&d->own, err) != PT_OK || !start_threads(d, err)) {
        pt_dispatch_stop(d);
        pt_dispatch_free(d);
        return NULL;
    }
    uv_async_init(loop, &d->done, on_done);
    uv_timer_init(loop, &d->deadline_timer);
    uv_timer_init(loop, &d->hang_timer);
    d->done.data = d->deadline_timer.data = d->hang_timer.data = d;
    return d;
}

bool pt_dispatch_stop(pt_dispatch *d) {
    if (!d) return true;
    bool stopped = pt_recovery_stop(d->recovery);
    d->recovery = NULL;
    for (int device = 0; device < PT_DEVICES; device++) {
        stopped &= pt_workers_stop(d->sides[device].workers);
        d->sides[device].workers = NULL;
    }
    return stopped;
}

void pt_dispatch_free(pt_dispatch *d) {
    if (!d) return;
    EACH_FLYING (d, call) pt_call_recycle(d->pool, call);
    pt_runner_close(&d->own);
    free(d);
}
