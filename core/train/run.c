#include "core/train/run.h"

pt_code pt_run_forecaster(const pt_run *run, pt_forecaster *f, const pt_model *model, pt_head head,
                          pt_error *err) {
    pt_code rc = pt_forecaster_open(f, model, head, run->device, err);
    f->interrupted = run->interrupted;
    return rc;
}

const json_t *pt_run_recorded(const pt_run *run, const char *key) {
    return run->resumed ? json_object_get(pt_model_training(run->resumed), key) : NULL;
}

pt_code pt_run_record(const pt_run *run, pt_model *model, json_t *record, pt_error *err) {
    json_t *own = json_pack("{sI so sb}", "seed", (json_int_t)run->seed, "settings",
                            pt_preset_to_json(run->preset), "interrupted", pt_run_interrupted(run));
    bool ok = json_object_update_new(record, own) == 0;
    if (ok) pt_model_set_training(model, record);
    json_decref(record);
    return ok ? PT_OK : pt_fail_memory(err);
}
