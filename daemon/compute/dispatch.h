/* daemon/compute/dispatch.h: decides where each call's work runs, and sees to it that the call is
 * answered once and in time, whatever the device does. It belongs to the event loop. */
#pragma once

#include <uv.h>

#include "daemon/compute/flights.h"

typedef struct pt_dispatch pt_dispatch;

/* Returns NULL with err set. */
pt_dispatch *pt_dispatch_new(uv_loop_t *loop, const pt_config *config, pt_service *service,
                             pt_call_pool *pool, pt_deliver_fn *deliver, pt_error *err);
/* Takes a call that has work and an owner. It may be held back until the next flush. */
void pt_dispatch_submit(pt_dispatch *dispatch, pt_call *call);
/* Starts what is held back. Call it before the loop sleeps, so that nothing waits for company. */
void pt_dispatch_flush(pt_dispatch *dispatch);
bool pt_dispatch_holds_back(const pt_dispatch *dispatch);
/* The calls that are waiting or running. */
size_t pt_dispatch_count(const pt_dispatch *dispatch);
/* Drops an owner's calls without delivering them. */
void pt_dispatch_forget(pt_dispatch *dispatch, const void *owner);
/* Answers every call now, as unavailable. */
void pt_dispatch_abort(pt_dispatch *dispatch, const char *why);
/* Ends the threads, or returns false if one is still computing. Accepts NULL. */
bool pt_dispatch_stop(pt_dispatch *dispatch);
/* Call it after a stop that succeeded, once the loop's handles are closed. Accepts NULL. */
void pt_dispatch_free(pt_dispatch *dispatch);
