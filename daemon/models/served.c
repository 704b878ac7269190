#include "daemon/models/served.h"

#include "base/clock.h"
#include "daemon/base/log.h"

/* A load is tried again after 1, 4, 16 seconds and so on, up to about an hour. */
enum { MOST_QUADRUPLINGS = 6 };

static pt_code load(pt_served *served, const pt_engine *engine, int device, pt_error *err) {
    pt_net *net = pt_net_new(engine->devices[device], pt_model_program(served->model),
                             pt_model_params(served->model), pt_engine_slots(engine), err);
    if (!net) return err->code;
    const pt_net_info *info = pt_net_describe(net);
    if (*info->fault)
        pt_log(LOG_WARNING, "model %s: a kernel is left out: %s", served->name, info->fault);
    if (*info->launches) pt_log(LOG_INFO, "model %s: runs with %s", served->name, info->launches);
    served->nets[device] = net;
    return PT_OK;
}

static const char *first_name(const pt_engine *engine) {
    return pt_device_describe(engine->devices[PT_FIRST_CHOICE])->name;
}

static void put_off(pt_served *served, const pt_engine *engine, const char *verb,
                    const pt_error *why) {
    unsigned failures = served->failed_loads++;
    if (!failures)
        pt_log(LOG_ERR, "model %s: runs on the CPU alone, as %s cannot %s it: %s", served->name,
               first_name(engine), verb, why->message);
    uint64_t pause_ns = 1000000000ULL
                        << 2 * (failures < MOST_QUADRUPLINGS ? failures : MOST_QUADRUPLINGS);
    served->next_load_ns = why->code == PT_ERR_TOO_LARGE ? UINT64_MAX : pt_clock_ns() + pause_ns;
}

void pt_served_load_first(pt_served *served, const pt_engine *engine) {
    pt_error err;
    if (load(served, engine, PT_FIRST_CHOICE, &err) == PT_OK)
        pt_log(served->failed_loads ? LOG_NOTICE : LOG_INFO, "model %s: now on %s too",
               served->name, first_name(engine));
    else
        put_off(served, engine, "load", &err);
    served->pending = false;
}

void pt_served_unload_first(pt_served *served, const pt_engine *engine, const pt_error *why) {
    pt_net_free(atomic_exchange(&served->nets[PT_FIRST_CHOICE], NULL));
    put_off(served, engine, "run", why);
}

static pt_code build_net(pt_served *served, const pt_engine *engine, pt_error *err) {
    /* As a passing fault, which the next scan tries again. */
    if (engine->failed) return pt_fail(err, PT_ERR_IO, "the device has failed");
    served->pending = pt_engine_last_resort(engine) != PT_FIRST_CHOICE;
    return load(served, engine, pt_engine_last_resort(engine), err);
}

pt_served *pt_served_new(const pt_engine *engine, const char *name, pt_model *model,
                         pt_error *err) {
    pt_served *served = calloc(1, sizeof *served);
    if (!served) {
        pt_model_free(model);
        pt_fail_memory(err);
        return NULL;
    }
    snprintf(served->name, sizeof served->name, "%s", name);
    served->model = model;
    served->pinned = engine->pinned;
    if (build_net(served, engine, err) != PT_OK) {
        pt_served_free(served, engine);
        return NULL;
    }
    served->row_cost = pt_program_cost(pt_model_program(served->model), 1);
    served->market = pt_model_market(served->model);
    if (served->market) served->forecaster = pt_forecaster_of(served->model, NULL);
    return served;
}

int pt_served_route(const pt_served *served, const pt_engine *engine, double cost) {
    if (cost < engine->gpu_work || pt_engine_gave_up(engine, PT_FIRST_CHOICE))
        return pt_engine_last_resort(engine);
    if (served->pending) return PT_PENDING;
    return served->nets[PT_FIRST_CHOICE] ? PT_FIRST_CHOICE : pt_engine_last_resort(engine);
}

bool pt_served_can_free(const pt_served *served, const pt_engine *engine) {
    for (int i = 0; i < PT_DEVICES; i++)
        if (served->nets[i] && pt_engine_gave_up(engine, i)) return false;
    return true;
}

void pt_served_free(pt_served *served, const pt_engine *engine) {
    if (!served) return;
    for (int i = 0; i < PT_DEVICES; i++)
        if (!pt_engine_gave_up(engine, i)) pt_net_free(served->nets[i]);
    pt_model_free(served->model);
    free(served);
}
