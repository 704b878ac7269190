/* daemon/compute/flights.h: the calls that the workers have or that wait for a load, each of which
 * is answered once and by its deadline. It belongs to the event loop. */
#pragma once

#include "daemon/compute/workers.h"

/* Hands a call with its reply back to its owner. It must not call back into this folder. */
typedef void pt_deliver_fn(pt_call *call, uint64_t now_ns);

/* The caller sets the first four, and then calls pt_flights_init. */
typedef struct {
    pt_call_pool *pool;
    pt_deliver_fn *deliver;
    pt_metrics *metrics;
    pt_workers *workers[PT_DEVICES]; /* NULL if there is no such device. */

    pt_call_list calls;   /* Linked by `flight`. */
    pt_call_list pending; /* Those of them on the route PT_PENDING. */
    size_t counts[PT_PENDING + 1], count;
    uv_timer_t deadline_timer;
    uint64_t next_deadline_ns;
} pt_flights;

void pt_flights_init(pt_flights *flights, uv_loop_t *loop);
/* Gives all the calls of a list to a device's workers, or keeps them for PT_PENDING. */
void pt_flights_start(pt_flights *flights, int device, pt_call_list *calls);
/* Delivers what a device's workers have finished. Returns PT_ERR_DEVICE once it has failed. */
pt_code pt_flights_collect(pt_flights *flights, int device, pt_error *err);
/* Delivers calls that have their replies and are not in flight. */
void pt_flights_deliver(const pt_flights *flights, pt_call_list *calls);
/* Answers a device's calls now, as unavailable. If `waiting` is not NULL, those that have not
 * started go there instead. */
void pt_flights_abort(pt_flights *flights, int device, const char *why, pt_call_list *waiting);
/* Answers as unavailable the pending calls that arrived before a time. */
void pt_flights_stop_waiting(pt_flights *flights, uint64_t before_ns, const char *why);
/* Drops an owner's calls without delivering them. */
void pt_flights_forget(pt_flights *flights, const void *owner);
/* Recycles what is left, once the workers have stopped. */
void pt_flights_close(pt_flights *flights);
