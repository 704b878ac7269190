/* client/lib/link.h: frames to and from one server, in the clear on loopback or else over TLS. */
#pragma once

#include "client/lib/failure.h"

typedef struct pt_link pt_link;

/* Returns a link that is not yet connected. It takes the server and the TLS options. */
pt_link *pt_link_new(const pareto_options *options, pareto_error *err);
/* Accepts NULL. */
void pt_link_free(pt_link *link);

/* Each of these gives up at the deadline, on pt_clock_ns. After a failure, disconnect. */
pareto_code pt_link_connect(pt_link *link, uint64_t deadline_ns, pareto_error *err);
pareto_code pt_link_send(pt_link *link, const uint8_t *frames, size_t size, uint64_t deadline_ns,
                         pareto_error *err);
/* Says that the next frame answers a lone request, so that it is worth waiting for awake. */
void pt_link_expect_answer(pt_link *link);
/* Lends the body of the next frame until the link is used again; NULL on failure. */
const uint8_t *pt_link_receive(pt_link *link, size_t *size, uint64_t deadline_ns,
                               pareto_error *err);

bool pt_link_is_connected(const pt_link *link);
/* Whether the latest connection had TLS. */
bool pt_link_is_secure(const pt_link *link);
void pt_link_disconnect(pt_link *link);
