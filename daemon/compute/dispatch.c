#include "daemon/compute/dispatch.h"

#include "base/clock.h"
#include "daemon/base/log.h"
#include "daemon/compute/runner.h"
#include "daemon/compute/workers.h"

/* Waking a worker and then the loop again costs more than a small model takes, so the loop does
 * this much itself in one turn: a few calls, and at most some 0.2 ms of multiply-adds. */
enum { INLINE_CALLS = 8 };
static const double INLINE_COST = 8e6;

enum { HANG_STEPS = 4 };

struct pt_dispatch {
    pt_service *service;
    pt_call_pool *pool;
    pt_deliver_fn *deliver;
    pt_runner own; /* The loop's. */
    pt_workers *workers[PT_DEVICES];
    uint32_t hang_ms;
    bool overdue; /* The engine failed only by being late, and may yet come back. */

    pt_call_list held; /* Small calls of this turn. */
    size_t held_count;
    double held_cost;
    pt_call_list flying; /* All that the workers have, linked by `flight`. */
    size_t flying_count;

    uv_async_t done;
    uv_timer_t deadline_timer, hang_timer;
    uint64_t next_deadline_ns;
};

static void on_deadline(uv_timer_t *timer);
static void on_hang_step(uv_timer_t *timer);
static void give_up_device(pt_dispatch *d, const char *why);

static pt_workers *active_workers(const pt_dispatch *d) {
    return d->workers[d->service->engine.active];
}

size_t pt_dispatch_count(const pt_dispatch *d) { return d->held_count + d->flying_count; }
bool pt_dispatch_holds_back(const pt_dispatch *d) { return d->held_count > 0; }

static void watch_deadline(pt_dispatch *d, uint64_t deadline_ns) {
    if (deadline_ns >= d->next_deadline_ns) return;
    d->next_deadline_ns = deadline_ns;
    uint64_t due_ms = deadline_ns / 1000000 + 1, now_ms = uv_now(d->done.loop);
    uv_timer_start(&d->deadline_timer, on_deadline, due_ms > now_ms ? due_ms - now_ms : 1, 0);
}

static void hand_over(pt_dispatch *d, pt_call_list *calls) {
    pt_call *call;
    TAILQ_FOREACH (call, calls, link) {
        TAILQ_INSERT_TAIL(&d->flying, call, flight);
        d->flying_count++;
        watch_deadline(d, call->deadline_ns);
    }
    pt_gauge(&d->service->metrics.queue, d->flying_count);
    if (!uv_is_active((uv_handle_t *)&d->hang_timer))
        uv_timer_start(&d->hang_timer, on_hang_step, d->hang_ms / HANG_STEPS,
                       d->hang_ms / HANG_STEPS);
    pt_workers_submit(active_workers(d), calls);
}

static void hand_over_held(pt_dispatch *d) {
    if (d->held_count) hand_over(d, &d->held);
    d->held_cost = d->held_count = 0;
}

static void ground(pt_dispatch *d, pt_call *call) {
    TAILQ_REMOVE(&d->flying, call, flight);
    pt_gauge(&d->service->metrics.queue, --d->flying_count);
}

/* Takes a call back from the workers, unless one is running it. */
static bool recall(pt_dispatch *d, pt_call *call) {
    if (!pt_workers_cancel(active_workers(d), call)) return false;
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
    hand_over_held(d);
    EACH_FLYING (d, call)
        if (call->owner) cut_short(d, call, why);
}

void pt_dispatch_forget(pt_dispatch *d, const void *owner) {
    hand_over_held(d);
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

static void on_done(uv_async_t *done) {
    pt_dispatch *d = done->data;
    for (int device = 0; device < PT_DEVICES && d->workers[device]; device++) {
        pt_call_list finished = TAILQ_HEAD_INITIALIZER(finished);
        pt_error err;
        pt_code rc = pt_workers_collect(d->workers[device], &finished, &err);
        deliver_all(d, &finished, true);
        if (rc != PT_OK && !pt_engine_gave_up(&d->service->engine, device))
            give_up_device(d, err.message);
        if (rc != PT_OK && device == d->service->engine.active) d->overdue = false;
    }
    if (d->overdue && !d->flying_count) {
        d->service->engine.failed = d->overdue = false;
        pt_log(LOG_WARNING, "the late batch has returned; ready again");
    }
}

static void on_hang_step(uv_timer_t *timer) {
    pt_dispatch *d = timer->data;
    if (d->service->engine.failed || !d->flying_count) {
        uv_timer_stop(timer);
    } else if (pt_workers_hang(active_workers(d), (double)uv_timer_get_repeat(timer), d->hang_ms)) {
        give_up_device(d, "a batch has not returned within engine.hang_ms");
        d->overdue = d->service->engine.failed;
    }
}

/* The old workers may be stuck for good, so the standby gets threads of its own. */
static bool switch_to_standby(pt_dispatch *d) {
    pt_engine *engine = &d->service->engine;
    if (engine->active == PT_STANDBY || !engine->devices[PT_STANDBY]) return false;
    pt_error err;
    d->workers[PT_STANDBY] =
        pt_workers_start(d->service, PT_STANDBY, d->own.most_calls, &d->done, &err);
    if (!d->workers[PT_STANDBY]) return false;
    engine->active = d->own.device = PT_STANDBY;
    return true;
}

/* What has not started moves to the standby, if there is one. The rest gets an error. */
static void give_up_device(pt_dispatch *d, const char *why) {
    pt_call_list waiting = TAILQ_HEAD_INITIALIZER(waiting);
    TAILQ_CONCAT(&waiting, &d->held, link);
    d->held_cost = d->held_count = 0;
    EACH_FLYING (d, call)
        if (recall(d, call)) TAILQ_INSERT_TAIL(&waiting, call, link);
    pt_dispatch_abort(d, why);

    const char *name = pt_engine_describe(&d->service->engine)->name;
    bool carries_on = switch_to_standby(d);
    d->service->engine.failed = !carries_on;
    pt_count(&d->service->metrics.device_faults);
    pt_log(LOG_ERR, "%s has failed: %s; %s", name, why,
           carries_on ? "the CPU takes over" : "not ready");
    if (carries_on) {
        hand_over(d, &waiting);
        return;
    }
    pt_call *call;
    TAILQ_FOREACH (call, &waiting, link) pt_call_refuse(call, PT_CODE(UNAVAILABLE), why);
    deliver_all(d, &waiting, false);
}

void pt_dispatch_submit(pt_dispatch *d, pt_call *call) {
    const pt_engine *engine = &d->service->engine;
    if (!engine->failed && !call->work.model->nets[engine->active])
        give_up_device(d, "it could not load a model");
    if (engine->failed) {
        pt_call_refuse(call, PT_CODE(UNAVAILABLE), "the device has failed");
        d->deliver(call, pt_clock_ns());
    } else if (call->work.cost > INLINE_COST || call->work.output) {
        pt_call_list one = TAILQ_HEAD_INITIALIZER(one);
        TAILQ_INSERT_TAIL(&one, call, link);
        hand_over(d, &one);
    } else {
        TAILQ_INSERT_TAIL(&d->held, call, link);
        d->held_cost += call->work.cost;
        if (++d->held_count >= d->own.most_calls && d->held_count > INLINE_CALLS) hand_over_held(d);
    }
}

void pt_dispatch_flush(pt_dispatch *d) {
    if (!d->held_count) return;
    if (d->held_count > INLINE_CALLS || d->held_cost > INLINE_COST ||
        !pt_engine_describe(&d->service->engine)->host) {
        hand_over_held(d);
        return;
    }
    pt_error err;
    pt_code rc = PT_OK;
    while (!TAILQ_EMPTY(&d->held) && rc != PT_ERR_DEVICE) {
        pt_call_list batch = TAILQ_HEAD_INITIALIZER(batch);
        pt_runner_gather(&d->own, &d->held, &batch, INLINE_COST);
        rc = pt_runner_run(&d->own, &batch, &err);
        deliver_all(d, &batch, false);
    }
    d->held_cost = d->held_count = 0;
    if (rc == PT_ERR_DEVICE) give_up_device(d, err.message);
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
                       .own = {.most_calls = config->batch, .metrics = &service->metrics},
                       .hang_ms = config->hang_ms,
                       .held = TAILQ_HEAD_INITIALIZER(d->held),
                       .flying = TAILQ_HEAD_INITIALIZER(d->flying),
                       .next_deadline_ns = UINT64_MAX};
    if (pt_runner_open(&d->own, err) == PT_OK)
        d->workers[0] = pt_workers_start(service, PT_FIRST_CHOICE, config->batch, &d->done, err);
    if (!d->workers[0]) {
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
    bool stopped = true;
    for (int device = 0; d && device < PT_DEVICES; device++) {
        stopped &= pt_workers_stop(d->workers[device]);
        d->workers[device] = NULL;
    }
    return stopped;
}

void pt_dispatch_free(pt_dispatch *d) {
    if (!d) return;
    EACH_FLYING (d, call) pt_call_recycle(d->pool, call);
    pt_runner_close(&d->own);
    free(d);
}
