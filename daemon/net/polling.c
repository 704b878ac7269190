#include "daemon/net/polling.h"

#include "base/clock.h"
#include "daemon/net/intake.h"

/* The most that a client may send over TLS before the token, handshake included. */
enum { STRANGER_TLS = 16 << 10 };
/* Of all large frames together. The rest is left for later turns, so that short calls get theirs.
 */
enum { LARGE_BYTES_A_TURN = 512 << 10 };

/* Reads once, if the frames so far leave room for more. Returns false if the socket has broken. */
static bool receive(pt_connection *c) {
    if (!pt_intake_run(c)) return true;
    if (c->inbox.large && c->hub->large.read >= LARGE_BYTES_A_TURN) return true;
    size_t size;
    uint8_t *room = pt_inbox_room(&c->inbox, &c->hub->spare, &size);
    ssize_t got = room ? pt_transport_read(&c->transport, room, size) : PT_TRANSPORT_BROKEN;
    if (got > 0) {
        c->inbox.end += (size_t)got;
        if (c->inbox.large) c->hub->large.read += (size_t)got;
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
    if (!alive) pt_connection_close(c);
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
        pt_connection_close(c);
        return;
    }
    c->stage = PT_LINGERING;
    pt_connection_set_timer(c, PT_LINGER_MS);
    await(c, UV_READABLE);
}

static void advance(pt_connection *c) {
    if (c->stage == PT_LINGERING) return;
    if (!send_replies(c) || (c->hub->draining && !receive(c))) {
        pt_connection_close(c);
        return;
    }
    bool hungry = pt_intake_run(c);
    if (c->stage == PT_ENDING && !c->outbox.owed)
        linger(c);
    else
        await(c, (hungry ? c->transport.read_event : 0) |
                     (c->write_waits ? c->transport.write_event : 0));
}

void pt_polling_advance(pt_hub *hub) {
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
