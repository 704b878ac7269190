/* daemon/compute/recovery.h: the thread that puts an idle device back in service once it agrees
 * with the CPU again, and that loads on a GPU the models which it lacks. Either may hang. */
#pragma once

#include "daemon/calls/service.h"

typedef struct pt_recovery pt_recovery;

/* Returns NULL with err set. */
pt_recovery *pt_recovery_start(pt_service *service, pt_error *err);
/* Tells it that a device has become idle. */
void pt_recovery_wake(pt_recovery *recovery);
/* Frees it, or returns false if its thread is using a device. Accepts NULL. */
bool pt_recovery_stop(pt_recovery *recovery);
