/* daemon/models/engine.h: the device that models run on, and the CPU that stands by for a GPU. */
#pragma once

#include <stdatomic.h>

#include "daemon/base/config.h"
#include "kernels/device.h"

enum { PT_FIRST_CHOICE, PT_STANDBY, PT_DEVICES };

typedef struct {
    pt_device *devices[PT_DEVICES]; /* The standby is NULL unless `auto` chose a GPU. */
    unsigned workers, long_workers; /* Threads in the lanes for short and for long calls. */
    /* The event loop alone changes these. */
    atomic_int active;
    atomic_bool failed; /* No device works. One that was merely late may come back. */
} pt_engine;

/* Takes over `device`, or opens the configured one if that is NULL. Close it after a failure too.
 */
pt_code pt_engine_open(pt_engine *engine, const pt_config *config, pt_device *device,
                       pt_error *err);
const pt_device_info *pt_engine_describe(const pt_engine *engine);
/* Whether a device is one that failed. Any call to it might hang, so it is left alone. */
bool pt_engine_gave_up(const pt_engine *engine, int device);
/* The threads that may run a net at once: the event loop, in slot 0, and both lanes. */
static inline unsigned pt_engine_slots(const pt_engine *engine) {
    return 1 + engine->workers + engine->long_workers;
}
void pt_engine_close(pt_engine *engine);
