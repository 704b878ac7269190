/* The tasks "load", "describe" and "save" for a model's file, and "write" for any other. */
#include <stdlib.h>

#include "base/file.h"
#include "client/common/json_output.h"
#include "client/package/task.h"
#include "core/model/base.h"
#include "core/model/limits.h"
#include "core/publish/kept_runs.h"
#include "core/publish/publish.h"

static const pt_setting path_option[] = {{PT_SETTING("path", TEXT, pt_job_arguments, path)}};

/* The file as it is, or without a path the built-in model. */
static pt_code write_file(FILE *out, pt_job *job, pt_error *err) {
    if (!job->arguments->path) {
        pt_model *base = pt_base_model(err);
        pt_code rc = base ? pt_task_write_model(out, base, err) : err->code;
        pt_model_free(base);
        return rc;
    }
    size_t size;
    char *bytes = pt_file_read(job->arguments->path, PT_MODEL_MAX_FILE_BYTES, &size, err);
    if (!bytes) return err->code;
    fwrite(bytes, 1, size, out);
    free(bytes);
    return PT_OK;
}

const pt_task pt_load_task = {
    .name = "load",
    .options = path_option,
    .option_count = 1,
    .steps = (const pt_job_step[]){{"model", .write = write_file}, {0}},
};

static pt_code write_description(FILE *out, pt_job *job, pt_error *err) {
    const pt_model *model = pt_task_model(job);
    const pt_market *market = pt_model_market(model);
    const pt_features *features = pt_model_features(model);
    if (!market) return pt_fail(err, PT_ERR_INVALID, "%s is not a trading model", job->model_name);
    json_t *horizons = json_array(), *inputs = json_array();
    for (size_t i = 0; i < features->horizon_count; i++)
        horizons = pt_json_append(horizons, json_integer(features->horizons[i]));
    for (size_t i = 0; i < features->inputs.count; i++)
        inputs = pt_json_append(inputs, json_string(features->inputs.names[i]));
    json_t *description =
        json_pack("{ss ss si si si so so sO?}", "version", pt_model_version(model), "symbol",
                  market->symbol, "timeframe_seconds", (int)market->timeframe_seconds,
                  "bars_needed", (int)market->bars_needed, "bars_wanted", (int)market->bars_wanted,
                  "horizons", horizons, "inputs", inputs, "training", pt_model_training(model));
    return pt_json_write(out, description, err);
}

const pt_task pt_describe_task = {
    .name = "describe",
    .steps = (const pt_job_step[]){{"json", .write = write_description}, {0}},
};

static pt_code save(pt_job *job, pt_error *err) {
    const char *path = job->arguments->path;
    pt_model *model = pt_task_model(job);
    pt_publisher *publisher = pt_publish_check(path, err) ? NULL : pt_publish_lock(path, err);
    if (!publisher) return err->code;
    pt_code rc = pt_model_training(model) ? pt_kept_runs_record(path, model, err) : PT_OK;
    if (!rc) rc = pt_publish_model(publisher, model, job->state, err);
    pt_publish_unlock(publisher);
    return rc;
}

static pt_code write_kept(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    fputs(((const pt_published *)job->state)->kept.text, out);
    return PT_OK;
}

const pt_task pt_save_task = {
    .name = "save",
    .options = path_option,
    .option_count = 1,
    .state_size = sizeof(pt_published),
    .steps = (const pt_job_step[]){{"save", .run = save}, {"kept", .write = write_kept}, {0}},
};

static pt_code write_given(pt_job *job, pt_error *err) {
    return pt_file_write(job->arguments->path, job->given, job->given_size, err);
}

const pt_task pt_write_task = {
    .name = "write",
    .options = path_option,
    .option_count = 1,
    .steps = (const pt_job_step[]){{"write", .run = write_given}, {0}},
};
