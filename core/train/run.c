#include "core/train/run.h"

#include <string.h>
#include <sys/stat.h>

#include "core/publish/publish.h"

static pt_model *model_of(const json_t *architecture, uint64_t seed, pt_error *err) {
    char *text = json_dumps(architecture, 0);
    if (!text) {
        pt_fail_memory(err);
        return NULL;
    }
    pt_model *model = pt_model_new(text, seed, err);
    free(text);
    return model;
}

pt_model *pt_run_model(const pt_run *run, const json_t *frame, pt_error *err) {
    if (run->resumed) {
        pt_model *copy = model_of(pt_model_architecture(run->resumed), 0, err);
        if (copy)
            memcpy(pt_model_params(copy), pt_model_params(run->resumed),
                   pt_model_program(copy)->param_count * sizeof(float));
        return copy;
    }
    json_t *architecture = json_deep_copy(frame);
    if (!json_object_get(frame, "layers"))
        json_object_set(architecture, "layers", run->preset->layers);
    pt_model *model = model_of(architecture, run->seed, err);
    if (!model) pt_error_prefix(err, "the preset");
    json_decref(architecture);
    return model;
}

bool pt_run_replaces(const pt_run *run) {
    struct stat info;
    return stat(run->out, &info) == 0 && S_ISREG(info.st_mode);
}

pt_code pt_run_publish(const pt_run *run, pt_model *model, json_t *record, const char *objection,
                       pt_error *err) {
    bool interrupted = *run->interrupted;
    if (json_object_set_new(record, "seed", json_integer((json_int_t)run->seed)) ||
        json_object_set_new(record, "settings", pt_preset_to_json(run->preset)) ||
        json_object_set_new(record, "interrupted", json_boolean(interrupted)))
        return pt_fail_memory(err);
    pt_model_set_training(model, record);
    if (interrupted) objection = "the run was interrupted";
    pt_publisher *publisher = pt_publish_lock(run->out, err);
    if (!publisher) return err->code;
    pt_published done;
    pt_code rc = objection ? pt_publish_candidate(publisher, model, objection, &done, err)
                           : pt_publish_model(publisher, model, &done, err);
    pt_publish_unlock(publisher);
    if (rc == PT_OK && objection)
        return pt_fail(err, PT_ERR_INVALID,
                       "%s, so it wrote %s, which is not served, and left %s "
                       "alone; " PT_NAMED("resume") " continues from either",
                       objection, done.written.text, run->out);
    if (rc != PT_OK || !run->log) return rc;
    if (*done.kept.text) fprintf(run->log, "Kept the old model as %s.\n", done.kept.text);
    fprintf(run->log, "Wrote %s.%s\n", run->out,
            done.servable ? "" : " The daemon serves only names that end in .safetensors.");
    return PT_OK;
}
