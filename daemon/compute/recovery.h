/* daemon/compute/recovery.h: the thread that puts an idle device back in service once it agrees
 * with the CPU again, and that loads on a GPU the models which it lacks. Either may hang. */
#pragma once

#include <uv.h>

#include "daemon/calls/service.h"

typedef struct pt_recovery pt_recovery;

/* It does nothing until it is first woken, and then signals `loaded` after each load. Returns NULL
 * with err set. */
pt_recovery *pt_recovery_start(pt_service *service, uv_async_t *loaded, pt_error *err);
/* Puts a pending model before the others, even a replaced one. For the event loop. */
void pt_recovery_hasten(pt_recovery *recovery, pt_served *served);
/* Tells it to look at the devices. */
void pt_recovery_wake(pt_recovery *recovery);
/* Frees it, or returns false if a device keeps its thread. Accepts NULL. */
bool pt_recovery_stop(pt_recovery *recovery);
