/* daemon/observe/exposition.h: the daemon's state as Prometheus text. */
#pragma once

#include <stdio.h>

#include "daemon/calls/service.h"

void pt_exposition_write(FILE *out, pt_service *service);
