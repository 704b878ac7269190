#include "daemon/net/intake.h"

#include "base/clock.h"
#include "daemon/base/thread.h"

enum {
    STRANGER_FRAME = 2 << 10, /* The most in a frame before the token. */
    LARGE_FRAME_MS = 60000,
    ALWAYS_IN_FLIGHT = 16,  /* A connection's calls that a full queue does not hold up. */
    ALWAYS_OWED = 64 << 10, /* Likewise, its replies' memory when others have used up theirs. */
    FRAMES_A_TURN = 256,
};

void pt_intake_deliver(pt_call *call, uint64_t now_ns) {
    pt_connection *c = call->owner;
    pt_hub *hub = c->hub;
    pt_metrics_reply(&hub->service->metrics, call->kind, call->error, now_ns - call->arrived_ns);
    if (call->kind == PT_CALL_DECIDE) {
        pt_live_take(call->trial ? hub->service->trial_live : hub->service->live, call, now_ns);
        if (hub->journal && !call->error) pt_journal_record(hub->journal, call);
    }
    c->in_flight--;
    pt_outbox_add(&c->outbox, call);
    pt_connection_touch(c);
}

static void start(pt_connection *c, pt_call *call) {
    if (c->stranger && c->session.admitted) {
        c->stranger = false;
        c->token_changes = c->hub->token_changes;
        uv_timer_stop(&c->timer);
        pt_connection_establish(c);
    }
    if (call->kind != PT_CALL_OTHER && call->kind != PT_CALL_HELLO) pt_connection_establish(c);
    if (c->session.ended)
        pt_connection_end(c, call->error == PT_CODE(UNAUTHENTICATED) ? "a wrong or missing token"
                                                                     : "an unreadable request");
    call->owner = c;
    c->in_flight++;
    pt_outbox_expect(&c->outbox, call);
    if (call->reply_size)
        pt_intake_deliver(call, pt_clock_ns());
    else
        pt_dispatch_submit(c->hub->dispatch, call);
}

static void prepare(pt_connection *c, const pt_terms *terms, pt_arena *arena, pt_call *call) {
    pt_inbox_frame frame = pt_inbox_peek(&c->inbox);
    pt_session_prepare(&c->session, terms, arena, frame.body, frame.length, call);
    pt_inbox_consume(&c->inbox);
}

static void prepare_large(uv_work_t *work) {
    pt_connection *c = work->data;
    pt_arena arena = {0};
    pt_thread_yield_priority();
    prepare(c, &c->large.terms, &arena, c->large.call);
    pt_arena_free(&arena);
}

static void on_large_prepared(uv_work_t *work, int status);

/* Hardly more frames than cores, so that a thread soon sleeps. If it always found another, the loop
 * could wait for its core until the scheduler's next tick. */
static void hand_out_large(pt_hub *hub) {
    pt_connection *c = TAILQ_FIRST(&hub->large.waiting);
    if (!c || !hub->large.free_threads) return;
    hub->large.free_threads--;
    TAILQ_REMOVE(&hub->large.waiting, c, waiting_link);
    uv_queue_work(hub->loop, &c->large.work, prepare_large, on_large_prepared);
}

static void on_large_prepared(uv_work_t *work, int status) {
    (void)status;
    pt_connection *c = work->data;
    c->hub->large.free_threads++;
    hand_out_large(c->hub);
    pt_call *call = c->large.call;
    c->large.call = NULL;
    if (c->stage == PT_CLOSED)
        pt_call_recycle(&c->hub->pool, call);
    else
        start(c, call);
    pt_connection_touch(c);
    pt_connection_release(c);
}

/* Later frames wait for a large one, so that a stream sees its calls in order. */
static void take_frame(pt_connection *c) {
    pt_hub *hub = c->hub;
    pt_call *call = pt_call_new(&hub->pool, c->received_ns);
    if (!call) {
        pt_connection_refuse(c, PT_CODE(OVERLOADED), "out of memory");
    } else if (c->inbox.large) {
        uv_timer_stop(&c->timer);
        c->references++;
        c->large.call = call;
        c->large.terms = hub->terms;
        TAILQ_INSERT_TAIL(&hub->large.waiting, c, waiting_link);
        hand_out_large(hub);
    } else {
        prepare(c, &hub->terms, &hub->arena, call);
        start(c, call);
    }
}

/* Checks a frame's length as soon as it is known, and makes room. */
static void admit_frame(pt_connection *c, size_t length) {
    pt_error err;
    size_t limit = c->hub->terms.limits.frame;
    if (c->stranger && length > STRANGER_FRAME) {
        pt_connection_refuse(c, PT_CODE(UNAUTHENTICATED), "send Hello with the token first");
    } else if (length > limit) {
        pt_fail(&err, PT_ERR_TOO_LARGE,
                "a frame of %zu bytes is over the limit of %zu (limits.frame)", length, limit);
        pt_connection_refuse(c, PT_CODE(TOO_LARGE), err.message);
    } else if (length > PT_INBOX_SMALL_FRAME && !c->inbox.large) {
        if (pt_inbox_enlarge(&c->inbox, &err) == PT_OK)
            pt_connection_set_timer(c, LARGE_FRAME_MS);
        else
            pt_connection_refuse(c, PT_CODE(OVERLOADED), err.message);
    }
}

/* What holds a connection up always ends with a delivery or a write, and so with a touch. */
static bool takes_requests(const pt_connection *c) {
    const pt_limits *limits = &c->hub->terms.limits;
    return c->stage == PT_OPEN && !c->large.call && c->outbox.owed < limits->unsent &&
           (c->outbox.owed < ALWAYS_OWED || c->hub->owed < limits->all_unsent) &&
           (c->in_flight < ALWAYS_IN_FLIGHT || pt_dispatch_count(c->hub->dispatch) < limits->queue);
}

bool pt_intake_run(pt_connection *c) {
    if (c->token_changes != c->hub->token_changes && !c->stranger && c->stage == PT_OPEN &&
        !c->large.call)
        pt_connection_refuse(c, PT_CODE(UNAUTHENTICATED), "token: the daemon's has changed");
    for (int taken = 0; takes_requests(c); taken++) {
        if (taken == FRAMES_A_TURN) {
            pt_connection_touch(c);
            break;
        }
        pt_inbox_frame frame = pt_inbox_peek(&c->inbox);
        if (frame.body) admit_frame(c, frame.length);
        if (!frame.whole || c->stage != PT_OPEN) {
            pt_inbox_trim(&c->inbox, &c->hub->spare);
            return c->stage == PT_OPEN;
        }
        take_frame(c);
    }
    return false;
}
