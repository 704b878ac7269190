#include "daemon/models/served.h"

#include "daemon/base/log.h"

static pt_code build_nets(pt_served *served, const pt_engine *engine, pt_error *err) {
    /* As a passing fault, which the next scan tries again. */
    if (engine->failed) return pt_fail(err, PT_ERR_IO, "the device has failed");
    for (int i = engine->active; i < PT_DEVICES && engine->devices[i]; i++) {
        served->nets[i] = pt_net_new(engine->devices[i], pt_model_program(served->model),
                                     pt_model_params(served->model), pt_engine_slots(engine), err);
        if (served->nets[i]) continue;
        if (err->code != PT_ERR_DEVICE || i == PT_STANDBY || !engine->devices[PT_STANDBY])
            return err->code;
        pt_log(LOG_ERR, "model %s: the CPU will have to take over: %s", served->name, err->message);
    }
    return PT_OK;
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
    if (build_nets(served, engine, err) != PT_OK) {
        pt_served_free(served, engine);
        return NULL;
    }
    served->row_cost = pt_program_cost(pt_model_program(served->model), 1);
    served->market = pt_model_market(served->model);
    if (served->market) served->forecaster = pt_forecaster_of(served->model, NULL);
    return served;
}

void pt_served_free(pt_served *served, const pt_engine *engine) {
    if (!served) return;
    for (int i = 0; i < PT_DEVICES; i++)
        if (!pt_engine_gave_up(engine, i)) pt_net_free(served->nets[i]);
    pt_model_free(served->model);
    free(served);
}
