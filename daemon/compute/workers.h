/* daemon/compute/workers.h: threads that run calls on one device. Long calls have a lane of their
 * own, at a lower priority, so that a short one never waits behind them. Only the event loop calls
 * these functions. */
#pragma once

#include <uv.h>

#include "daemon/calls/call.h"
#include "daemon/calls/service.h"

typedef struct pt_workers pt_workers;

/* Starts threads for one of the engine's devices, which signal `done` when there is something to
 * collect. Returns NULL with err set. */
pt_workers *pt_workers_start(pt_service *service, int device, size_t batch, uv_async_t *done,
                             pt_error *err);
/* Takes all the calls of a list. */
void pt_workers_submit(pt_workers *workers, pt_call_list *calls);
/* Takes a call back if no thread has started on it. */
bool pt_workers_cancel(pt_workers *workers, pt_call *call);
/* Appends the finished calls to a list. Returns PT_ERR_DEVICE once the device has failed. */
pt_code pt_workers_collect(pt_workers *workers, pt_call_list *finished, pt_error *err);
/* Forgets that fault, which stops the threads. Call it when they have no calls. */
void pt_workers_resume(pt_workers *workers);
/* Counts step_ms against every running batch, and tells whether one has used up hang_ms and the
 * time that its size earns it. Counting steps keeps a suspended process from looking hung. */
bool pt_workers_hang(pt_workers *workers, double step_ms, double hang_ms);
/* Ends the threads and the signals. Frees it, or returns false if one is still computing. Accepts
 * NULL. */
bool pt_workers_stop(pt_workers *workers);
