#include "daemon/models/scanner.h"

#include <errno.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/utf8.h"
#include "daemon/models/folder.h"

enum { FILE_CLOCK_TICK_US = 10000 };

/* What is known about one NAME.safetensors. */
typedef struct file {
    TAILQ_ENTRY(file) link;
    struct stat seen; /* As of the last attempt to load it; zero before the first. */
    pt_error fault;   /* Of that attempt. */
    bool serving;
    char name[];
} file;

struct pt_scanner {
    const pt_engine *engine;
    pt_registry *registry;
    pt_metrics *metrics;
    TAILQ_HEAD(, file) files;
    char folder[PATH_MAX];
    char copies[PATH_MAX]; /* Of the last good versions; empty for none. */
};

static void add_file(void *scanner, const char *name) {
    pt_scanner *s = scanner;
    file *f;
    TAILQ_FOREACH (f, &s->files, link)
        if (!strcmp(f->name, name)) return;
    size_t size = strlen(name) + 1;
    if (!(f = calloc(1, sizeof *f + size))) return; /* The next scan tries again. */
    memcpy(f->name, name, size);
    TAILQ_INSERT_TAIL(&s->files, f, link);
}

/* The copies' names count as known, so that the first scan serves or deletes each. */
static pt_code open_copies(pt_scanner *s, const char *state_folder, pt_error *err) {
    if (!*state_folder) state_folder = getenv("STATE_DIRECTORY");
    if (!state_folder) return PT_OK;
    snprintf(s->copies, sizeof s->copies, "%s/last-good", state_folder);
    mkdir(state_folder, 0750);
    if (mkdir(s->copies, 0750) != 0 && errno != EEXIST)
        return pt_fail(err, PT_ERR_IO, "create %s: %s", s->copies, strerror(errno));
    return pt_folder_each(s->copies, add_file, s, err);
}

pt_scanner *pt_scanner_new(const pt_config *config, const pt_engine *engine, pt_registry *registry,
                           pt_metrics *metrics, pt_error *err) {
    pt_scanner *s = malloc(sizeof *s);
    if (!s) {
        pt_fail_memory(err);
        return NULL;
    }
    *s = (pt_scanner){.engine = engine, .registry = registry, .metrics = metrics};
    TAILQ_INIT(&s->files);
    snprintf(s->folder, sizeof s->folder, "%s", config->models);
    if (open_copies(s, config->state_folder, err) == PT_OK) return s;
    pt_scanner_free(s);
    return NULL;
}

void pt_scanner_free(pt_scanner *s) {
    if (!s) return;
    for (file *f = TAILQ_FIRST(&s->files), *next; f; f = next) {
        next = TAILQ_NEXT(f, link);
        free(f);
    }
    free(s);
}

/* Serves the file in one of the two folders. Clients are shown `fault` beside it. */
static pt_code serve(pt_scanner *s, file *f, const char *folder, const pt_error *fault,
                     pt_error *err) {
    size_t size;
    char *bytes = pt_folder_read(folder, f->name, &size, err);
    if (!bytes) return err->code;
    pt_model *model = pt_model_parse(bytes, size, err);
    pt_served *served = model ? pt_served_new(s->engine, f->name, model, err) : NULL;
    pt_code rc = PT_OK;
    if (!served)
        rc = pt_error_prefix(err, "%s", pt_folder_path(folder, f->name).text);
    else if (!pt_registry_put(s->registry, f->name, served, fault))
        rc = pt_fail_memory(err);
    if (rc == PT_OK) {
        f->serving = true;
        pt_count(&s->metrics->loads);
        if (folder == s->folder && *s->copies &&
            pt_folder_keep(s->copies, f->name, bytes, size, err) != PT_OK)
            pt_log(LOG_WARNING, "model %s: no last good copy: %s", f->name, err->message);
        pt_log(fault->code == PT_OK ? LOG_INFO : LOG_WARNING, "model %s: serving %sversion %s",
               f->name, fault->code == PT_OK ? "" : "the last good ",
               pt_model_version(served->model));
    }
    free(bytes);
    return rc;
}

static void report(pt_scanner *s, file *f, const pt_error *fault) {
    if (!strcmp(f->fault.message, fault->message)) return;
    f->fault = *fault;
    pt_count(&s->metrics->load_failures);
    bool listed = pt_utf8_valid(f->name) && pt_registry_put(s->registry, f->name, NULL, fault);
    pt_log(LOG_ERR, "model %s: %s%s", f->name, fault->message,
           f->serving ? "; the old version keeps serving" : "");
    pt_error ignored;
    if (listed && !f->serving && *s->copies) serve(s, f, s->copies, fault, &ignored);
}

static bool unchanged(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           !memcmp(&a->st_ctim, &b->st_ctim, sizeof a->st_ctim);
}

/* File times move in ticks, so a write in the tick that `info` shows would not change it. Reading
 * only after that tick means that any write we miss does. */
static void outwait_tick(const struct stat *info) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age_us = (double)(now.tv_sec - info->st_ctim.tv_sec) * 1e6 +
                    (double)(now.tv_nsec - info->st_ctim.tv_nsec) / 1e3;
    if (age_us >= 0 && age_us < FILE_CLOCK_TICK_US) usleep(FILE_CLOCK_TICK_US - (unsigned)age_us);
}

static void refresh(pt_scanner *s, file *f, const char *path, bool retry) {
    struct stat info = {0};
    bool passing = f->fault.code == PT_ERR_IO || f->fault.code == PT_ERR_MEMORY;
    if (stat(path, &info) == 0 && unchanged(&info, &f->seen) && !passing &&
        !(retry && f->fault.code != PT_OK))
        return;
    f->seen = info;
    outwait_tick(&info);
    pt_error err, none = {0};
    pt_code rc = pt_utf8_valid(f->name) ? serve(s, f, s->folder, &none, &err)
                                        : pt_fail(&err, PT_ERR_INVALID, "the name is not UTF-8");
    if (rc == PT_OK)
        f->fault = none;
    else
        report(s, f, &err);
}

static void unload(pt_scanner *s, file *f) {
    pt_registry_remove(s->registry, f->name);
    if (*s->copies) unlink(pt_folder_path(s->copies, f->name).text);
    pt_log(LOG_INFO, "model %s: removed", f->name);
    TAILQ_REMOVE(&s->files, f, link);
    free(f);
}

/* A folder that vanishes during a scan must not pass for an empty one. */
static bool was_removed(const pt_scanner *s, const char *path) {
    struct stat info;
    return lstat(path, &info) != 0 && errno == ENOENT && stat(s->folder, &info) == 0;
}

pt_code pt_scanner_run(pt_scanner *s, pt_watch *watch, bool retry, pt_error *err) {
    pt_watch_add(watch, s->folder);
    pt_code rc = pt_folder_each(s->folder, add_file, s, err);
    for (file *f = TAILQ_FIRST(&s->files), *next; f; f = next) {
        next = TAILQ_NEXT(f, link);
        pt_path path = pt_folder_path(s->folder, f->name);
        if (rc != PT_OK) {
            report(s, f, err);
        } else if (was_removed(s, path.text)) {
            unload(s, f);
        } else {
            pt_watch_add(watch, path.text);
            refresh(s, f, path.text, retry);
        }
    }
    return rc;
}
