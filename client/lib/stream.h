/* client/lib/stream.h: sends a daemon as little of a market's history as it needs. */
#pragma once

#include "client/lib/call.h"

/* Releases every stream of the client, open or not. */
void pt_stream_free_all(pareto_client *client);
