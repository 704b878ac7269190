/* daemon/models/engine.h: the device that models run on, and the CPU that stands by for a GPU and
 * takes its small calls. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "daemon/base/config.h"
#include "daemon/models/pinned.h"

enum { PT_FIRST_CHOICE, PT_STANDBY, PT_DEVICES };

typedef enum {
    PT_DEVICE_WORKING,
    PT_DEVICE_FAULTY, /* It has failed or is late, and still has batches. Any call might hang. */
    PT_DEVICE_IDLE,   /* It has failed, and is tried now and then. */
} pt_device_state;

typedef struct {
    pt_device *devices[PT_DEVICES]; /* The standby is NULL unless `auto` chose a GPU. */
    unsigned workers, long_workers; /* Threads in each device's lanes for short and long calls. */
    double gpu_work;                /* A call that costs less goes to the standby. */
    pt_pinned *pinned;              /* For large calls; NULL if the device is the host. */
    /* pt_engine_set_state changes these. */
    _Atomic pt_device_state states[PT_DEVICES];
    atomic_bool failed; /* The device of last resort does not work. */
    pthread_mutex_t lock;
} pt_engine;

/* Takes over `device`, or opens the configured one if that is NULL. Close it after a failure too.
 */
pt_code pt_engine_open(pt_engine *engine, const pt_config *config, pt_device *device,
                       pt_error *err);
void pt_engine_set_state(pt_engine *engine, int device, pt_device_state state);
/* The standby if there is one. Every model runs there. */
static inline int pt_engine_last_resort(const pt_engine *engine) {
    return engine->devices[PT_STANDBY] ? PT_STANDBY : PT_FIRST_CHOICE;
}
/* Whether a device can fail or be wrong. Models then keep their parameters, to check it later. */
bool pt_engine_is_fallible(const pt_engine *engine, int device);
/* The device that large calls go to now. */
const pt_device_info *pt_engine_describe(const pt_engine *engine);
/* Whether a device is out of service, and so left alone. */
bool pt_engine_gave_up(const pt_engine *engine, int device);
/* The threads that may run a net at once: the event loop, in slot 0, and both lanes. */
static inline unsigned pt_engine_slots(const pt_engine *engine) {
    return 1 + engine->workers + engine->long_workers;
}
void pt_engine_close(pt_engine *engine);
