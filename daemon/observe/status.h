/* daemon/observe/status.h: the status page: the models, the latest streams, and latency. */
#pragma once

#include <stdio.h>

#include "daemon/calls/service.h"

/* Without memory it writes nothing, and returns false. */
bool pt_status_write(FILE *out, pt_service *service);
