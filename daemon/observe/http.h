/* daemon/observe/http.h: /metrics, /healthz and /readyz, on a thread of their own. */
#pragma once

#include "daemon/calls/service.h"

typedef struct pt_http pt_http;

/* Returns NULL with err set. */
pt_http *pt_http_start(const char *address, pt_service *service, pt_error *err);
/* Accepts NULL. */
void pt_http_stop(pt_http *http);
