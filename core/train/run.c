#include "core/train/run.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "core/model/limits.h"

typedef struct {
    char text[PATH_MAX + 32];
} path;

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

pt_code pt_run_check_output(const pt_run *run, pt_error *err) {
    struct stat info;
    bool exists = stat(run->out, &info) == 0;
    if (exists && S_ISDIR(info.st_mode))
        return pt_fail(err, PT_ERR_IO, "write %s: %s", run->out, strerror(EISDIR));
    if (exists && !S_ISREG(info.st_mode)) return PT_OK;
    path folder;
    snprintf(folder.text, sizeof folder.text, "%s", run->out);
    if (*run->out && (exists || errno == ENOENT) && access(dirname(folder.text), W_OK) == 0)
        return PT_OK;
    return pt_fail(err, PT_ERR_IO, "write %s: %s", run->out, strerror(errno));
}

/* The length of NAME, in NAME.safetensors or NAME. */
static size_t stem_of(const char *out) {
    const char *dot = strrchr(out, '.');
    return dot && !strcmp(dot, ".safetensors") ? (size_t)(dot - out) : strlen(out);
}

static path beside(const char *out, const char *ending) {
    path result;
    snprintf(result.text, sizeof result.text, "%.*s.%s", (int)stem_of(out), out, ending);
    return result;
}

static pt_code copy_file(const char *to, const char *from, pt_error *err) {
    size_t size;
    char *bytes = pt_file_read(from, PT_MODEL_MAX_FILE_BYTES, &size, err);
    pt_code rc = bytes ? pt_file_write(to, bytes, size, err) : err->code;
    free(bytes);
    return rc;
}

/* The old file is copied rather than moved, so that a daemon never finds the name missing, and the
 * copy takes the place of an older one only once the new model is safe. */
static pt_code replace(const pt_run *run, pt_model *model, pt_error *err) {
    path held = beside(run->out, "previous.tmp"), previous = beside(run->out, "previous");
    if (copy_file(held.text, run->out, err) != PT_OK) return err->code;
    if (pt_model_save(model, run->out, err) != PT_OK) {
        unlink(held.text);
        return err->code;
    }
    if (rename(held.text, previous.text) != 0)
        return pt_fail(err, PT_ERR_IO, "%s is written, but the old model stays in %s: %s", run->out,
                       held.text, strerror(errno));
    if (run->log) fprintf(run->log, "Kept the old model as %s.\n", previous.text);
    return PT_OK;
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
    if (objection) {
        path candidate = beside(run->out, "candidate");
        if (pt_model_save(model, candidate.text, err) != PT_OK) return err->code;
        return pt_fail(err, PT_ERR_INVALID,
                       "%s, so it wrote %s, which is not served, and left %s "
                       "alone; " PT_NAMED("resume") " continues from either",
                       objection, candidate.text, run->out);
    }
    pt_code rc =
        pt_run_replaces(run) ? replace(run, model, err) : pt_model_save(model, run->out, err);
    if (rc == PT_OK && run->log)
        fprintf(run->log, "Wrote %s.%s\n", run->out,
                run->out[stem_of(run->out)]
                    ? ""
                    : " The daemon serves only names that end in .safetensors.");
    return rc;
}
