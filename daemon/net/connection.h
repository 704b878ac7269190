/* daemon/net/connection.h: one client's socket. It belongs to the event loop. */
#pragma once

#include "daemon/net/hub.h"
#include "daemon/net/inbox.h"

enum { PT_LINGER_MS = 1000 };

typedef enum {
    PT_OPEN,
    PT_ENDING,    /* It takes no more requests, and finishes those that it has. */
    PT_LINGERING, /* Closing with unread input would reset the replies that are on their way. */
    PT_CLOSED,
} pt_stage;

typedef struct pt_connection {
    TAILQ_ENTRY(pt_connection) link, touched_link, silent_link, waiting_link;
    pt_hub *hub;
    pt_stage stage;
    bool touched;
    bool served;            /* It counts toward limits.connections. */
    bool stranger;          /* It has yet to show the token. */
    bool silent;            /* It is in the hub's list of those. */
    unsigned token_changes; /* The hub's, when it was admitted. */
    bool write_waits;
    int events;
    int references; /* Its open handles, and a large frame's preparation. */
    size_t in_flight;
    uint64_t received_ns;
    pt_transport transport;
    pt_outbox outbox;
    uv_poll_t poll;
    uv_timer_t timer; /* For the token, a large frame, or the end of lingering. */

    /* While large.call is set, a thread of libuv's pool may have these three. */
    pt_inbox inbox;
    pt_session session;
    struct {
        pt_call *call;
        pt_terms terms;
        uv_work_t work;
    } large;
} pt_connection;

/* Has the connection looked at again before the loop sleeps. */
static inline void pt_connection_touch(pt_connection *c) {
    if (c->touched || c->stage == PT_CLOSED) return;
    c->touched = true;
    TAILQ_INSERT_TAIL(&c->hub->touched, c, touched_link);
}

/* Takes over an accepted socket. With a refusal, that is all the client will be told. */
void pt_connection_open(pt_hub *hub, int fd, const char *refusal);
/* Notes that a real client is behind it, so that it never has to make way for another. */
void pt_connection_establish(pt_connection *c);
/* Has it take no more requests, and close once it has answered those that it has. */
void pt_connection_end(pt_connection *c, const char *why);
/* The same, with an error after which its input makes no sense, or is not welcome. */
void pt_connection_refuse(pt_connection *c, pt_call_code code, const char *why);
/* Closes it at once, dropping its calls. */
void pt_connection_close(pt_connection *c);
/* When the time is up, an open connection is refused and any other is closed. */
void pt_connection_set_timer(pt_connection *c, uint64_t ms);
/* Drops one reference; the last frees a closed connection. */
void pt_connection_release(pt_connection *c);

/* Brings up to date what the metrics and /readyz say of connections. */
void pt_connections_report(pt_hub *hub);
/* Frees the place of the oldest silent connection, telling it why if `politely`. False if there is
 * none. */
bool pt_connections_evict(pt_hub *hub, bool politely);
void pt_connections_touch(pt_hub *hub);
void pt_connections_close(pt_hub *hub);
