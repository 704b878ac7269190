#include "daemon/models/engine.h"

#include <string.h>
#include <uv.h>

#include "daemon/base/log.h"

/* The event loop prepares small requests about as fast as this many workers compute them. */
enum { MOST_DEFAULT_WORKERS = 4 };

pt_code pt_engine_open(pt_engine *engine, const pt_config *config, pt_device *device,
                       pt_error *err) {
    unsigned cores = uv_available_parallelism();
    engine->workers = cores < MOST_DEFAULT_WORKERS ? cores : MOST_DEFAULT_WORKERS;
    if (config->workers) engine->workers = config->workers;
    /* Priorities alone can leave a short request waiting for a whole tick; a free core cannot. */
    unsigned spare = cores > 1 ? cores - 1 : 1;
    engine->long_workers = engine->workers < spare ? engine->workers : spare;

    engine->gpu_work = config->gpu_work;
    pthread_mutex_init(&engine->lock, NULL);

    const pt_device_options options = {.backend = config->backend, .tune = true};
    if (!device && !(device = pt_device_open(&options, err))) return err->code;
    engine->devices[PT_FIRST_CHOICE] = device;
    const pt_device_info *info = pt_device_describe(device);
    pt_log(LOG_INFO, "back end %s on %s (%s)", info->backend, info->name, info->reason);
    /* A frame in and a frame out for each long call that runs, and for one being prepared. */
    if (!info->host && !(engine->pinned = pt_pinned_new(device, engine->long_workers + 1,
                                                        2 * config->limits.frame)))
        return pt_fail_memory(err);
    if (strcmp(config->backend, "auto") != 0 || !pt_engine_is_fallible(engine, PT_FIRST_CHOICE))
        return PT_OK;
    pt_log(LOG_INFO, "requests below %.3g multiply-adds stay on the CPU (engine.gpu_work)",
           engine->gpu_work);
    engine->devices[PT_STANDBY] = pt_device_open(&(pt_device_options){.backend = "cpu"}, err);
    return engine->devices[PT_STANDBY] ? PT_OK : err->code;
}

void pt_engine_set_state(pt_engine *engine, int device, pt_device_state state) {
    pthread_mutex_lock(&engine->lock);
    engine->states[device] = state;
    engine->failed = engine->states[pt_engine_last_resort(engine)] != PT_DEVICE_WORKING;
    pthread_mutex_unlock(&engine->lock);
}

const pt_device_info *pt_engine_describe(const pt_engine *engine) {
    bool works = engine->states[PT_FIRST_CHOICE] == PT_DEVICE_WORKING;
    return pt_device_describe(
        engine->devices[works ? PT_FIRST_CHOICE : pt_engine_last_resort(engine)]);
}

bool pt_engine_is_fallible(const pt_engine *engine, int device) {
    return strcmp(pt_device_describe(engine->devices[device])->backend, "cpu") != 0;
}

bool pt_engine_gave_up(const pt_engine *engine, int device) {
    return engine->failed || engine->states[device] != PT_DEVICE_WORKING;
}

void pt_engine_close(pt_engine *engine) {
    if (!pt_engine_gave_up(engine, PT_FIRST_CHOICE)) pt_pinned_free(engine->pinned);
    for (int i = 0; i < PT_DEVICES; i++)
        if (!pt_engine_gave_up(engine, i)) pt_device_close(engine->devices[i]);
}
