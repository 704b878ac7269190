/* daemon/calls/session.h: what one client's requests mean, apart from any socket. One thread at a
 * time may use a session. */
#pragma once

#include "daemon/calls/call.h"
#include "daemon/calls/service.h"
#include "daemon/calls/streams.h"
#include "daemon/calls/token.h"

/* What SIGHUP may change. A plain value, so that another thread can work with a copy. */
typedef struct {
    pt_limits limits;
    pt_token token;
} pt_terms;

typedef struct {
    pt_service *service;
    pt_streams streams;
    bool admitted; /* It has shown the token, or none was asked for. */
    bool trial;    /* For good, once a Hello has said so. */
    bool ended;    /* After the last reply, nothing more that it sends can be trusted. */
} pt_session;

void pt_session_init(pt_session *session, pt_service *service, const pt_terms *terms);
/* Gives a new call its reply or its work, from the body of a request's frame. Resets the arena. */
void pt_session_prepare(pt_session *session, const pt_terms *terms, pt_arena *arena,
                        const uint8_t *body, size_t size, pt_call *call);
/* The id of a request that cannot be unpacked, if its first bytes tell; else 0. */
uint64_t pt_session_peek_id(const uint8_t *body, size_t size);
void pt_session_free(pt_session *session);
