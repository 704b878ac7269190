/* daemon/calls/service.h: what all connections and threads share. Any thread may use any of it. */
#pragma once

#include <math.h>

#include "daemon/base/budget.h"
#include "daemon/base/metrics.h"
#include "daemon/base/pulse.h"
#include "daemon/calls/live.h"
#include "daemon/calls/parking.h"
#include "daemon/models/registry.h"

typedef struct {
    pt_engine engine;
    pt_registry *registry;
    pt_metrics metrics;
    pt_live *live;
    pt_budget stream_memory, large_memory;
    pt_parking parking;
    /* Trials cost the same work as other calls, in these, which nothing reads. */
    pt_live *trial_live;
    pt_parking trial_parking;
    pt_pulse pulse; /* Only the thread of the health checks may take it, and only when listening. */
    atomic_bool listening;
    atomic_bool full; /* A new client would be refused. */
} pt_service;

/* Where one decision, row or longest sequence of a model runs. */
static inline const pt_device_info *pt_service_device_of(const pt_service *service,
                                                         const pt_served *served) {
    const pt_engine *engine = &service->engine;
    const pt_program *program = pt_model_program(served->model);
    int route = pt_served_route(served, engine, pt_program_cost(program, program->ops[0].tokens));
    return pt_device_describe(engine->devices[route == PT_PENDING ? PT_FIRST_CHOICE : route]);
}

/* Why a restart would help, or NULL. */
static inline const char *pt_service_why_unhealthy(pt_service *service) {
    if (service->engine.failed) return "the device has failed";
    return service->listening && !pt_pulse_beats(&service->pulse) ? "the event loop is stuck"
                                                                  : NULL;
}

/* Why clients should be sent elsewhere, or NULL. */
static inline const char *pt_service_why_unready(pt_service *service) {
    const char *why = pt_service_why_unhealthy(service);
    if (why) return why;
    if (!service->listening) return "starting or stopping";
    if (service->full) return "no room for another client (limits.connections)";
    return pt_registry_is_ready(service->registry) ? NULL : "no model file has loaded";
}
