/* daemon/net/polling.h: reads and writes each connection when its socket is ready.
 *
 * It is built on uv_poll rather than uv_tcp: one bounded read and one bounded write in each turn of
 * the loop keep clients fair, and OpenSSL can use the socket itself. */
#pragma once

#include "daemon/net/hub.h"

/* Moves on each connection to which something has happened since the last turn. */
void pt_polling_advance(pt_hub *hub);
