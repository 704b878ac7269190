/* daemon/net/intake.h: from the frames in a connection's inbox to the replies in its outbox, as
 * fast as the limits allow. */
#pragma once

#include "daemon/net/connection.h"

/* Starts calls for the whole frames so far. Returns whether the connection now needs more bytes. */
bool pt_intake_run(pt_connection *c);
/* A pt_deliver_fn: queues the reply of a call that a connection owns. */
void pt_intake_deliver(pt_call *call, uint64_t now_ns);
