/* daemon/net/listener.h: accepts clients, and drives their connections.
 *
 * Callbacks only take input and note what has happened. Just before the loop would sleep, one turn
 * starts the work and writes the replies, so that what arrived together runs and leaves together.
 */
#pragma once

#include "daemon/net/hub.h"

/* Fills in a zeroed hub and listens on a bound socket, which it takes over. It borrows config,
 * service and journal. Call pt_listener_configure before running the loop. */
pt_code pt_listener_open(pt_hub *hub, uv_loop_t *loop, int listener, const pt_config *config,
                         pt_service *service, pt_journal *journal, pt_error *err);
/* Applies config anew, and borrows access. A new token ends the old one's connections. */
void pt_listener_configure(pt_hub *hub, const pt_access *access);
/* Stops accepting, and stops the loop when the last connection has closed or the time is up. */
void pt_listener_drain(pt_hub *hub);
/* Call it once the dispatch has stopped and the loop's handles are closed. Accepts a zeroed hub. */
void pt_listener_free(pt_hub *hub);
