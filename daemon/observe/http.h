/* daemon/observe/http.h: the status page, /metrics, /healthz and /readyz, on their own thread. */
#pragma once

#include "daemon/calls/service.h"

typedef struct pt_http pt_http;

/* `hosts` is as for pt_host_is_allowed. Returns NULL with err set. */
pt_http *pt_http_start(const char *address, const char *hosts, pt_service *service, pt_error *err);
/* Accepts NULL. */
void pt_http_stop(pt_http *http);
