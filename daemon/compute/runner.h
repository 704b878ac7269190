/* daemon/compute/runner.h: runs calls that wait together as one batch, on the calling thread. */
#pragma once

#include "daemon/calls/call.h"

/* One thread's right to run nets, and its room for a batch. */
typedef struct {
    const pt_engine *engine;
    int device;
    unsigned slot;
    size_t most_calls;
    pt_metrics *metrics;
    struct pt_runner_room *room;
} pt_runner;

/* Allocates the room of a runner whose other fields are set. */
pt_code pt_runner_open(pt_runner *runner, pt_error *err);
/* Moves the first call of a queue, and later ones that can run with it, to an empty batch. Returns
 * their cost, which stays within most_cost unless the first alone exceeds it. */
double pt_runner_gather(const pt_runner *runner, pt_call_list *queue, pt_call_list *batch,
                        double most_cost);
/* Gives every call of a gathered batch its reply; expired ones are not computed. Returns the
 * device's error, which the calls then have as their reply. */
pt_code pt_runner_run(const pt_runner *runner, pt_call_list *batch, pt_error *err);
void pt_runner_close(pt_runner *runner);
