#include "daemon/net/connection.h"

#include <unistd.h>

#include "base/clock.h"
#include "daemon/net/intake.h"
#include "daemon/net/socket.h"

/* The most that a client may send over TLS before the token, handshake included. */
enum { STRANGER_TLS = 16 << 10 };

void pt_connection_release(pt_connection *c) {
    if (--c->references) return;
    pt_inbox_free(&c->inbox);
    pt_session_free(&c->session);
    free(c);
}

static void on_closed(uv_handle_t *handle) { pt_connection_release(handle->data); }

static void close_now(pt_connection *c) {
    pt_hub *hub = c->hub;
    c->stage = PT_CLOSED;
    if (c->in_flight) pt_dispatch_forget(hub->dispatch, c);
    pt_outbox_free(&c->outbox, &hub->pool);
    if (c->touched) TAILQ_REMOVE(&hub->touched, c, touched_link);
    TAILQ_REMOVE(&hub->connections, c, link);
    hub->open--;
    pt_gauge(&hub->service->metrics.connections, hub->served -= c->served);
    uv_close((uv_handle_t *)&c->poll, on_closed);
    uv_close((uv_handle_t *)&c->timer, on_closed);
    pt_transport_close(&c->transport);
}

static void on_timeout(uv_timer_t *timer) {
    pt_connection *c = timer->data;
    if (c->stage != PT_OPEN)
        close_now(c);
    else if (c->stranger)
        pt_intake_refuse(c, PT_CODE(UNAUTHENTICATED),
                         "no Hello with the token within access.hello_ms");
    else
        pt_intake_refuse(c, PT_CODE(TIMED_OUT), "a frame took more than a minute to arrive");
}

void pt_connection_set_timer(pt_connection *c, uint64_t ms) {
    uv_timer_start(&c->timer, on_timeout, ms, 0);
}

/* Reads once, if the frames so far leave room for more. Returns false if the socket has broken. */
static bool receive(pt_connection *c) {
    if (!pt_intake_run(c)) return true;
    size_t size;
    uint8_t *room = pt_inbox_room(&c->inbox, &c->hub->spare, &size);
    ssize_t got = room ? pt_transport_read(&c->transport, room, size) : PT_TRANSPORT_BROKEN;
    if (got > 0) {
        c->inbox.end += (size_t)got;
        c->received_ns = pt_clock_ns();
        pt_intake_run(c);
        pt_connection_touch(c);
    } else if (got == 0 || (c->hub->draining && c->inbox.start == c->inbox.end)) {
        c->stage = PT_ENDING;
    }
    return got != PT_TRANSPORT_BROKEN &&
           !(c->stranger && pt_transport_tls_bytes(&c->transport) > STRANGER_TLS);
}

static void on_poll(uv_poll_t *poll, int status, int events) {
    pt_connection *c = poll->data;
    bool alive = status == 0;
    if (alive && c->stage == PT_LINGERING) {
        ssize_t got = pt_transport_skip(&c->transport);
        alive = got > 0 || got == PT_TRANSPORT_WAIT;
    } else if (alive) {
        if (events & c->transport.write_event) c->write_waits = false;
        pt_connection_touch(c);
        if (events & c->transport.read_event) alive = receive(c);
    }
    if (!alive) close_now(c);
}

static void await(pt_connection *c, int events) {
    if (events != c->events) uv_poll_start(&c->poll, c->events = events, on_poll);
}

static bool send_replies(pt_connection *c) {
    if (c->write_waits) return true;
    int result = pt_outbox_flush(&c->outbox, &c->transport, c->hub->scratch, &c->hub->pool);
    c->write_waits = result == PT_TRANSPORT_WAIT;
    if (!c->write_waits && !pt_outbox_is_empty(&c->outbox)) pt_connection_touch(c);
    return result != PT_TRANSPORT_BROKEN;
}

static void linger(pt_connection *c) {
    pt_transport_finish(&c->transport);
    ssize_t got = pt_transport_skip(&c->transport);
    bool quiet = got == PT_TRANSPORT_WAIT && c->hub->draining;
    if (got == 0 || got == PT_TRANSPORT_BROKEN || quiet) {
        close_now(c);
        return;
    }
    c->stage = PT_LINGERING;
    pt_connection_set_timer(c, PT_LINGER_MS);
    await(c, UV_READABLE);
}

static void advance(pt_connection *c) {
    if (c->stage == PT_LINGERING) return;
    if (!send_replies(c) || (c->hub->draining && !receive(c))) {
        close_now(c);
        return;
    }
    bool hungry = pt_intake_run(c);
    if (c->stage == PT_ENDING && !c->outbox.owed)
        linger(c);
    else
        await(c, (hungry ? c->transport.read_event : 0) |
                     (c->write_waits ? c->transport.write_event : 0));
}

void pt_connections_advance(pt_hub *hub) {
    /* One that is touched again meanwhile waits for the next turn. */
    const pt_connection *last = TAILQ_LAST(&hub->touched, pt_connection_list);
    for (bool more = last != NULL; more;) {
        pt_connection *c = TAILQ_FIRST(&hub->touched);
        more = c != last;
        TAILQ_REMOVE(&hub->touched, c, touched_link);
        c->touched = false;
        advance(c);
    }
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
    c->served = !refusal;
    c->stranger = refusal || !c->session.admitted;
    TAILQ_INSERT_TAIL(&hub->connections, c, link);
    hub->open++;
    pt_gauge(&hub->service->metrics.connections, hub->served += c->served);
    pt_socket_tune(fd, hub->config->keepalive_s);
    pt_connection_touch(c);
    if (!pt_transport_open(&c->transport, fd, hub->tls))
        close_now(c);
    else if (refusal)
        pt_intake_refuse(c, PT_CODE(OVERLOADED), refusal);
    else if (c->stranger)
        pt_connection_set_timer(c, hub->config->hello_ms);
}

bool pt_connections_evict(pt_hub *hub) {
    pt_connection *c;
    TAILQ_FOREACH (c, &hub->connections, link)
        if (c->stranger && c->served) break;
    if (c) close_now(c);
    return c != NULL;
}

void pt_connections_drain(pt_hub *hub) {
    hub->draining = true;
    pt_connection *c;
    TAILQ_FOREACH (c, &hub->connections, link) pt_connection_touch(c);
}

void pt_connections_close(pt_hub *hub) {
    while (!TAILQ_EMPTY(&hub->connections)) close_now(TAILQ_FIRST(&hub->connections));
}
