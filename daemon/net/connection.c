#include "daemon/net/connection.h"

#include <unistd.h>

#include "base/clock.h"
#include "daemon/base/log.h"
#include "daemon/base/socket.h"

void pt_connections_report(pt_hub *hub) {
    pt_gauge(&hub->service->metrics.connections, hub->served);
    hub->service->full = hub->served >= hub->most_served && TAILQ_EMPTY(&hub->silent);
}

void pt_connection_establish(pt_connection *c) {
    if (!c->silent) return;
    c->silent = false;
    TAILQ_REMOVE(&c->hub->silent, c, silent_link);
    pt_connections_report(c->hub);
}

static void vacate(pt_connection *c) {
    c->hub->served -= c->served;
    if (c->silent) TAILQ_REMOVE(&c->hub->silent, c, silent_link);
    c->served = c->silent = false;
    pt_connections_report(c->hub);
}

void pt_connection_open(pt_hub *hub, int fd, const char *refusal) {
    pt_connection *c = calloc(1, sizeof *c);
    if (!c || uv_poll_init_socket(hub->loop, &c->poll, fd) != 0) {
        free(c);
        close(fd);
        return;
    }
    uv_timer_init(hub->loop, &c->timer);
    c->poll.data = c->timer.data = c->large.work.data = c;
    c->references = 2; /* The two handles. */
    c->hub = hub;
    c->inbox.large_memory = &hub->service->large_memory;
    pt_outbox_init(&c->outbox, &hub->owed);
    pt_session_init(&c->session, hub->service, &hub->terms);
    c->token_changes = hub->token_changes;
    c->served = c->silent = !refusal;
    c->stranger = refusal || !c->session.admitted;
    TAILQ_INSERT_TAIL(&hub->connections, c, link);
    hub->open++;
    if (c->silent) TAILQ_INSERT_TAIL(&hub->silent, c, silent_link);
    hub->served += c->served;
    pt_connections_report(hub);
    pt_socket_tune(fd, hub->config->keepalive_s);
    pt_connection_touch(c);
    if (!pt_transport_open(&c->transport, fd, hub->tls))
        pt_connection_close(c);
    else if (refusal)
        pt_connection_refuse(c, PT_CODE(OVERLOADED), refusal);
    else if (c->stranger)
        pt_connection_set_timer(c, hub->config->hello_ms);
}

void pt_connection_release(pt_connection *c) {
    if (--c->references) return;
    pt_inbox_free(&c->inbox);
    pt_session_free(&c->session);
    free(c);
}

static void on_closed(uv_handle_t *handle) { pt_connection_release(handle->data); }

void pt_connection_close(pt_connection *c) {
    pt_hub *hub = c->hub;
    c->stage = PT_CLOSED;
    if (c->in_flight) pt_dispatch_forget(hub->dispatch, c);
    pt_outbox_free(&c->outbox, &hub->pool);
    if (c->touched) TAILQ_REMOVE(&hub->touched, c, touched_link);
    TAILQ_REMOVE(&hub->connections, c, link);
    hub->open--;
    vacate(c);
    uv_close((uv_handle_t *)&c->poll, on_closed);
    uv_close((uv_handle_t *)&c->timer, on_closed);
    pt_transport_close(&c->transport);
}

void pt_connection_end(pt_connection *c, const char *why) {
    pt_log(LOG_DEBUG, "%s: refused: %s", pt_socket_peer(c->transport.fd).text, why);
    c->stage = PT_ENDING;
}

void pt_connection_refuse(pt_connection *c, pt_call_code code, const char *why) {
    pt_connection_end(c, why);
    if (c->stranger || !c->served) pt_connection_set_timer(c, PT_LINGER_MS);
    pt_connection_touch(c);
    pt_call *call = pt_call_new(&c->hub->pool, pt_clock_ns());
    if (!call) return;
    pt_inbox_frame frame = pt_inbox_peek(&c->inbox);
    call->id = pt_session_peek_id(frame.body, frame.received);
    pt_call_refuse(call, code, why);
    pt_metrics_reply(&c->hub->service->metrics, call->kind, code, 0);
    pt_outbox_expect(&c->outbox, call);
    pt_outbox_add(&c->outbox, call);
}

static void on_timeout(uv_timer_t *timer) {
    pt_connection *c = timer->data;
    if (c->stage != PT_OPEN)
        pt_connection_close(c);
    else if (c->stranger)
        pt_connection_refuse(c, PT_CODE(UNAUTHENTICATED),
                             "no Hello with the token within access.hello_ms");
    else
        pt_connection_refuse(c, PT_CODE(TIMED_OUT), "a frame took more than a minute to arrive");
}

void pt_connection_set_timer(pt_connection *c, uint64_t ms) {
    uv_timer_start(&c->timer, on_timeout, ms, 0);
}

bool pt_connections_evict(pt_hub *hub, bool politely) {
    pt_connection *c = TAILQ_FIRST(&hub->silent);
    if (!c) return false;
    if (politely && !c->stranger && c->stage == PT_OPEN && !c->large.call) {
        vacate(c);
        pt_connection_refuse(
            c, PT_CODE(OVERLOADED),
            "too many connections (limits.connections), and this one made no call");
    } else {
        pt_connection_close(c);
    }
    return true;
}

void pt_connections_touch(pt_hub *hub) {
    pt_connection *c;
    TAILQ_FOREACH (c, &hub->connections, link) pt_connection_touch(c);
}

void pt_connections_close(pt_hub *hub) {
    while (!TAILQ_EMPTY(&hub->connections)) pt_connection_close(TAILQ_FIRST(&hub->connections));
}
