#include "daemon/compute/flights.h"

#include "base/clock.h"

static void on_deadline(uv_timer_t *timer);

void pt_flights_init(pt_flights *f, uv_loop_t *loop) {
    TAILQ_INIT(&f->calls);
    TAILQ_INIT(&f->pending);
    f->next_deadline_ns = UINT64_MAX;
    uv_timer_init(loop, &f->deadline_timer);
    f->deadline_timer.data = f;
}

static void watch_deadline(pt_flights *f, uint64_t deadline_ns) {
    if (deadline_ns >= f->next_deadline_ns) return;
    f->next_deadline_ns = deadline_ns;
    uint64_t due_ms = deadline_ns / 1000000 + 1, now_ms = uv_now(f->deadline_timer.loop);
    uv_timer_start(&f->deadline_timer, on_deadline, due_ms > now_ms ? due_ms - now_ms : 1, 0);
}

void pt_flights_start(pt_flights *f, int device, pt_call_list *calls) {
    pt_call *call;
    TAILQ_FOREACH (call, calls, link) {
        TAILQ_INSERT_TAIL(&f->calls, call, flight);
        f->counts[device]++;
        f->count++;
        watch_deadline(f, call->deadline_ns);
    }
    pt_gauge(&f->metrics->queue, f->count);
    if (device == PT_PENDING)
        TAILQ_CONCAT(&f->pending, calls, link);
    else
        pt_workers_submit(f->workers[device], calls);
}

static void ground(pt_flights *f, pt_call *call) {
    TAILQ_REMOVE(&f->calls, call, flight);
    f->counts[call->work.device]--;
    pt_gauge(&f->metrics->queue, --f->count);
}

/* Takes a call back from the workers, unless one is running it. */
static bool recall(pt_flights *f, pt_call *call) {
    if (call->work.device == PT_PENDING)
        TAILQ_REMOVE(&f->pending, call, link);
    else if (!pt_workers_cancel(f->workers[call->work.device], call))
        return false;
    ground(f, call);
    return true;
}

/* Answers a flying call as unavailable, or as expired if `why` is NULL. If a worker is running it,
 * a stand-in carries the answer and the call itself is dropped when it returns. */
static void cut_short(pt_flights *f, pt_call *call, const char *why) {
    pt_call *answer = call;
    if (!recall(f, call)) {
        if (!(answer = pt_call_new(f->pool, call->arrived_ns))) return;
        answer->id = call->id;
        answer->kind = call->kind;
        answer->owner = call->owner;
        answer->charged = call->charged;
        answer->following = call->following;
        answer->turn = call->turn;
        call->owner = NULL;
        call->following = NULL;
    }
    if (why)
        pt_call_refuse(answer, PT_CODE(UNAVAILABLE), why);
    else
        pt_call_expire(answer);
    f->deliver(answer, pt_clock_ns());
}

/* The body may take the call out of flight. */
#define EACH_FLYING(f, call)                                                                       \
    for (pt_call * (call) = TAILQ_FIRST(&(f)->calls), *following;                                  \
         (call) && (following = TAILQ_NEXT(call, flight), true); (call) = following)

static void on_deadline(uv_timer_t *timer) {
    pt_flights *f = timer->data;
    uint64_t now = pt_clock_ns();
    f->next_deadline_ns = UINT64_MAX;
    EACH_FLYING (f, call) {
        if (!call->owner) continue;
        if (call->deadline_ns <= now)
            cut_short(f, call, NULL);
        else
            watch_deadline(f, call->deadline_ns);
    }
}

void pt_flights_deliver(const pt_flights *f, pt_call_list *calls) {
    uint64_t now = pt_clock_ns();
    for (pt_call *call = TAILQ_FIRST(calls), *next; call; call = next) {
        next = TAILQ_NEXT(call, link);
        if (call->owner)
            f->deliver(call, now);
        else
            pt_call_recycle(f->pool, call);
    }
}

pt_code pt_flights_collect(pt_flights *f, int device, pt_error *err) {
    pt_call_list finished = TAILQ_HEAD_INITIALIZER(finished);
    pt_code rc = pt_workers_collect(f->workers[device], &finished, err);
    pt_call *call;
    TAILQ_FOREACH (call, &finished, link) ground(f, call);
    pt_flights_deliver(f, &finished);
    return rc;
}

void pt_flights_abort(pt_flights *f, int device, const char *why, pt_call_list *waiting) {
    EACH_FLYING (f, call) {
        if (call->work.device != device || !call->owner) continue;
        if (waiting && recall(f, call))
            TAILQ_INSERT_TAIL(waiting, call, link);
        else
            cut_short(f, call, why);
    }
}

void pt_flights_stop_waiting(pt_flights *f, uint64_t before_ns, const char *why) {
    EACH_FLYING (f, call)
        if (call->work.device == PT_PENDING && call->arrived_ns < before_ns)
            cut_short(f, call, why);
}

void pt_flights_forget(pt_flights *f, const void *owner) {
    EACH_FLYING (f, call) {
        if (call->owner != owner) continue;
        call->owner = NULL;
        if (recall(f, call)) pt_call_recycle(f->pool, call);
    }
}

void pt_flights_close(pt_flights *f) {
    EACH_FLYING (f, call) pt_call_recycle(f->pool, call);
}
