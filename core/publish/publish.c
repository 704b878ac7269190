#include "core/publish/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "core/model/limits.h"
#include "core/publish/backups.h"

struct pt_publisher {
    pt_path path, target, previous, candidate; /* The target is where its links lead. */
    bool servable;
    int folder; /* Locking it leaves no file behind, and the kernel unlocks it after a kill. */
};

static pt_code fail_write(const char *path, int cause, pt_error *err) {
    return pt_fail(err, PT_ERR_IO, "write %s: %s", path, strerror(cause));
}

static bool is_below(const char *name, const pt_path *top) {
    return !strncmp(basename(name), basename(top->text), strlen(basename(top->text)));
}

static pt_code name_files(pt_publisher *p, const char *path, pt_error *err) {
    const char *dot = strrchr(path, '.');
    p->servable = dot && !strcmp(dot, ".safetensors");
    const int stem = (int)(p->servable ? (size_t)(dot - path) : strlen(path));
    p->path = pt_path_format("%s", path);
    p->target = pt_path_follow(path);
    p->previous = pt_path_format("%.*s.previous", stem, path);
    p->candidate = pt_path_format("%.*s.candidate", stem, path);
    if (!is_below(p->target.text, &p->previous) && !is_below(p->target.text, &p->candidate))
        return PT_OK;
    return pt_fail(err, PT_ERR_INVALID, "%s is a link to its own backup, %s; make it a copy", path,
                   p->target.text);
}

pt_code pt_publish_check(const char *path, pt_error *err) {
    pt_publisher p;
    if (name_files(&p, path, err) != PT_OK) return err->code;
    if (pt_file_check_writable(path, err)) return err->code;
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) return PT_OK;
    /* Backups lie beside the path, and the lock is on its target's folder. */
    if (access(pt_path_folder(path).text, W_OK) != 0 ||
        access(pt_path_folder(p.target.text).text, R_OK) != 0)
        return fail_write(path, errno, err);
    return PT_OK;
}

static pt_code lock(pt_publisher *p, const char *path, pt_error *err) {
    p->folder = -1;
    if (name_files(p, path, err) != PT_OK) return err->code;
    p->folder = open(pt_path_folder(p->target.text).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (p->folder < 0) return fail_write(path, errno, err);
    while (flock(p->folder, LOCK_EX) != 0) /* An interrupted run still has a model to save. */
        if (errno != EINTR) return pt_fail(err, PT_ERR_IO, "lock %s: %s", path, strerror(errno));

    pt_backups_recover(p->candidate.text, p->target.text);
    pt_backups_recover(p->candidate.text, p->previous.text);
    pt_backups_recover(p->candidate.text, p->candidate.text);
    return PT_OK;
}

pt_publisher *pt_publish_lock(const char *path, pt_error *err) {
    pt_publisher *p = malloc(sizeof *p);
    if ((p ? lock(p, path, err) : pt_fail_memory(err)) == PT_OK) return p;
    pt_publish_unlock(p);
    return NULL;
}

void pt_publish_unlock(pt_publisher *p) {
    if (p && p->folder >= 0) {
        flock(p->folder, LOCK_UN); /* A forked child may share the descriptor. */
        close(p->folder);
    }
    free(p);
}

bool pt_publish_replaces(const pt_publisher *p) {
    struct stat info;
    return stat(p->path.text, &info) == 0 && S_ISREG(info.st_mode);
}

/* A file in memory. */
typedef struct {
    char *bytes;
    size_t size;
} contents;

static pt_code read_file(contents *file, const char *path, pt_error *err) {
    file->bytes = pt_file_read(path, PT_MODEL_MAX_FILE_BYTES, &file->size, err);
    return file->bytes ? PT_OK : err->code;
}

static pt_code read_model(contents *file, const char *path, pt_error *err) {
    if (read_file(file, path, err) != PT_OK) return err->code;
    pt_model *model = pt_model_parse(file->bytes, file->size, err);
    const pt_code rc = model ? PT_OK : pt_error_prefix(err, "%s", path);
    pt_model_free(model);
    return rc;
}

static bool holds(const char *path, const contents *expected) {
    contents file;
    const bool same = read_file(&file, path, &(pt_error){0}) == PT_OK &&
                      file.size == expected->size &&
                      !memcmp(file.bytes, expected->bytes, file.size);
    free(file.bytes);
    return same;
}

/* Whether two files have the same bytes; false if either cannot be read. */
static bool are_copies(const char *a, const char *b) {
    contents file;
    const bool same = read_file(&file, a, &(pt_error){0}) == PT_OK && holds(b, &file);
    free(file.bytes);
    return same;
}

/* Writes the model, or else the file, at the path, and keeps what was there on top of `backup`.
 * That is copied rather than moved, so that a daemon never finds the path empty. */
static pt_code replace(const pt_publisher *p, pt_model *model, const contents *file,
                       const pt_path *backup, pt_published *done, pt_error *err) {
    *done = (pt_published){.written = p->path, .servable = p->servable};
    contents old = {0};
    bool pushed = false;
    pt_code rc = PT_OK;
    if (pt_publish_replaces(p)) {
        done->kept = *backup;
        rc = read_file(&old, p->path.text, err);
        if (rc == PT_OK &&
            (!holds(backup->text, &old) || pt_file_same(backup->text, p->path.text))) {
            rc = pt_backups_push(backup->text, &(pt_path){0}, err);
            pushed = rc == PT_OK;
        }
        if (pushed) rc = pt_file_write_like(backup->text, p->path.text, old.bytes, old.size, err);
    }
    free(old.bytes);
    if (rc == PT_OK)
        rc = model ? pt_model_save(model, p->path.text, err)
                   : pt_file_write(p->path.text, file->bytes, file->size, err);
    if (rc != PT_OK && pushed) pt_backups_pop(backup->text, &(pt_error){0});
    return rc;
}

pt_code pt_publish_model(pt_publisher *p, pt_model *model, pt_published *done, pt_error *err) {
    return replace(p, model, NULL, &p->previous, done, err);
}

pt_code pt_publish_file(pt_publisher *p, const char *path, pt_published *done, pt_error *err) {
    contents file;
    pt_code rc = read_model(&file, path, err);
    if (rc == PT_OK) rc = replace(p, NULL, &file, &p->previous, done, err);
    free(file.bytes);
    return rc;
}

static pt_code record_reason(pt_model *model, const char *reason, pt_error *err) {
    pt_error text;
    pt_fail(&text, PT_OK, "%s", reason);
    const json_t *old = pt_model_training(model);
    json_t *record = old ? json_deep_copy(old) : json_object();
    json_t *value = json_string(pt_spell_settings(text.message, PT_SPELL_OPTION));
    /* A reason that is not UTF-8 must not cost the model. */
    const bool set = !json_object_set_new(record, "held_back", value ? value : json_true());
    if (set) pt_model_set_training(model, record);
    json_decref(record);
    return set ? PT_OK : pt_fail_memory(err);
}

pt_code pt_publish_candidate(pt_publisher *p, pt_model *model, const char *reason,
                             pt_published *done, pt_error *err) {
    *done = (pt_published){.written = p->candidate};
    const char *candidate = p->candidate.text;
    if (record_reason(model, reason, err) || pt_backups_push(candidate, &done->kept, err))
        return err->code;
    if (pt_model_save(model, candidate, err) != PT_OK) {
        pt_backups_pop(candidate, &(pt_error){0});
        return err->code;
    }
    struct stat info; /* A private model's candidate is private too. */
    if (stat(pt_publish_replaces(p) ? p->path.text : done->kept.text, &info) == 0)
        chmod(candidate, info.st_mode & ACCESSPERMS);
    return PT_OK;
}

/* A run that gave the same model again, or was killed, leaves a copy of the present model on top
 * of the previous ones, or nothing. */
static pt_code find_previous(const pt_publisher *p, pt_error *err) {
    const char *previous = p->previous.text;
    struct stat info;
    while (lstat(previous, &info) != 0 || are_copies(p->path.text, previous)) {
        if (pt_backups_pop(previous, err) != PT_OK) return err->code;
        if (lstat(previous, &info) != 0)
            return pt_fail(err, PT_ERR_INVALID, "there is no earlier model: no %s differs from %s",
                           previous, p->path.text);
    }
    return PT_OK;
}

pt_code pt_publish_rollback(pt_publisher *p, pt_published *done, pt_error *err) {
    /* NAME and NAME.safetensors have the same backups. */
    const pt_path served = pt_path_format("%s.safetensors", p->path.text);
    if (!pt_publish_replaces(p) && access(served.text, F_OK) == 0)
        return pt_fail(err, PT_ERR_INVALID, "there is no %s; did you mean %s?", p->path.text,
                       served.text);
    if (find_previous(p, err) != PT_OK) return err->code;
    contents file;
    pt_code rc = read_model(&file, p->previous.text, err);
    if (rc == PT_OK) rc = replace(p, NULL, &file, &p->candidate, done, err);
    free(file.bytes);
    /* If this fails, what stays on top is a copy of the present model. */
    if (rc == PT_OK && pt_publish_replaces(p)) pt_backups_pop(p->previous.text, &(pt_error){0});
    return rc;
}
