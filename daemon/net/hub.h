/* daemon/net/hub.h: what the connections of the event loop share. */
#pragma once

#include "daemon/calls/session.h"
#include "daemon/compute/dispatch.h"
#include "daemon/net/access.h"
#include "daemon/net/outbox.h"
#include "daemon/observe/journal.h"

typedef TAILQ_HEAD(pt_connection_list, pt_connection) pt_connection_list;

typedef struct {
    uv_loop_t *loop;
    pt_service *service;
    pt_journal *journal; /* May be NULL. */
    const pt_config *config;
    pt_terms terms;
    unsigned token_changes;
    SSL_CTX *tls;
    pt_dispatch *dispatch;

    int listener;
    size_t most_served, served, open; /* The open ones include those that are being refused. */
    pt_connection_list connections, touched;
    pt_connection_list silent; /* Served, but yet to show the token or make a call; oldest first. */
    size_t owed;               /* By all outboxes. */
    struct {
        pt_connection_list waiting; /* With a whole frame, for a thread to prepare it. */
        size_t free_threads;
        size_t read; /* Bytes, in this turn. */
    } large;
    bool draining;
    uv_poll_t arrivals;
    uv_timer_t accept_pause, drain_limit;
    uv_prepare_t turn;
    uv_idle_t awake;

    pt_call_pool pool;
    pt_arena arena;
    uint8_t *spare; /* For the inboxes. */
    uint8_t scratch[PT_OUTBOX_FLUSH_BYTES];
} pt_hub;
