/* daemon/observe/hosts.h: which Host headers are answered. A web page can point a name of its own
 * at this machine (DNS rebinding), and the browser then lets it read whatever answers to that. */
#pragma once

#include <stdbool.h>

/* Whether a header names loopback, the `local` address that the client reached, or one of a `list`
 * that commas or spaces divide. Case and ports play no part. No browser omits the header, so NULL
 * is allowed. */
bool pt_host_is_allowed(const char *header, const char *local, const char *list);
