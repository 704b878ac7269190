#include "core/train/walk_forward.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clamp.h"
#include "base/path.h"
#include "kernels/cpu/pool.h"

/* Each fold in training holds the features of its bars, at about half a kilobyte a bar. */
enum { MOST_BARS_AT_ONCE = 4000000 };

typedef struct {
    pt_walk_forward *result;
    const pt_run *run;
    pt_run fold_run;
    const pt_walk_forward_job *job;
    const char *folder;
    pthread_mutex_t lock; /* For the rest, and the result's `loaded`. */
    size_t done;
    size_t failed; /* The first fold that did, so that the error does not depend on timing. */
    pt_error *err;
} crew;

static pt_path path_of(const char *folder, const pt_fold_key *key) {
    return pt_path_format("%s/%s.safetensors", folder, key->text);
}

static pt_code obtain(const crew *c, size_t index, bool *loaded, pt_error *err) {
    pt_walk_forward *r = c->result;
    pt_model **model = &r->models[index];
    if (c->folder) {
        if (pt_fold_name(&r->keys[index], &c->fold_run, c->job, &r->folds[index], err))
            return err->code;
        *loaded = (*model = pt_model_load(path_of(c->folder, &r->keys[index]).text, err));
        if (*loaded) return PT_OK;
    }
    if (!(*model = pt_fold_train(&c->fold_run, c->job, &r->folds[index], err))) return err->code;
    return c->folder ? pt_model_save(*model, path_of(c->folder, &r->keys[index]).text, err) : PT_OK;
}

static void work(void *context, size_t index, unsigned worker) {
    (void)worker;
    crew *c = context;
    pthread_mutex_lock(&c->lock);
    bool wanted = index < c->failed, loaded = false;
    pthread_mutex_unlock(&c->lock);
    if (!wanted) return;
    pt_error err;
    pt_code rc = obtain(c, index, &loaded, &err);

    pthread_mutex_lock(&c->lock);
    if (rc && index < c->failed) {
        c->failed = index;
        *c->err = err;
    }
    c->result->loaded += loaded;
    c->done += !rc;
    const pt_progress progress = {"folds", (uint32_t)c->done, (uint32_t)c->result->count,
                                  NAN,     !loaded,           c->done == c->result->count};
    if (!rc && c->run->progress) c->run->progress(c->run->context, &progress);
    pthread_mutex_unlock(&c->lock);
}

/* Folds side by side use the cores better than one fold's steps do. */
static unsigned count_workers(const pt_run *run, const pt_walk_forward_job *job, size_t folds) {
    if (!pt_device_describe(run->device)->host) return 1;
    size_t bars = 1;
    for (size_t i = 0; i < job->basket.count; i++) bars += job->basket.members[i].file->count;
    return (unsigned)pt_clamp(run->threads, 1, pt_clamp(MOST_BARS_AT_ONCE / bars, 1, folds));
}

static pt_code train_folds(pt_walk_forward *r, const pt_run *run, const pt_walk_forward_job *job,
                           const char *folder, pt_error *err) {
    const unsigned workers = count_workers(run, job, r->count);
    crew c = {r, run, *run, job, folder, PTHREAD_MUTEX_INITIALIZER, .failed = SIZE_MAX, .err = err};
    c.fold_run.progress = NULL;
    c.fold_run.threads = run->threads / workers;
    pt_pool *pool = pt_pool_new(workers);
    if (!pool) return pt_fail_memory(err);
    pt_pool_run(pool, r->count, work, &c);
    pt_pool_free(pool);
    return c.failed == SIZE_MAX ? PT_OK : err->code;
}

pt_code pt_walk_forward_run(pt_walk_forward *r, const pt_run *run, const pt_walk_forward_job *job,
                            const char *folder, pt_error *err) {
    *r = (pt_walk_forward){0};
    if (!(r->folds = pt_folds_plan(job, &r->count, err))) return err->code;
    r->models = calloc(r->count, sizeof(pt_model *));
    r->keys = calloc(r->count, sizeof *r->keys);
    if (!r->models || !r->keys) return pt_fail_memory(err);
    if (train_folds(r, run, job, folder, err)) return err->code;
    pt_study_options options = PT_STUDY_DEFAULTS;
    options.threads = run->threads;
    options.progress = run->progress;
    options.context = run->context;
    options.interrupted = run->interrupted;
    return pt_folds_join(&r->study, job, r->folds, r->models, r->count, &options, err);
}

void pt_walk_forward_forget(const pt_walk_forward *r, const char *folder) {
    for (size_t i = 0; i < r->count; i++) unlink(path_of(folder, &r->keys[i]).text);
}

void pt_walk_forward_free(pt_walk_forward *r) {
    pt_study_free(&r->study);
    for (size_t i = 0; r->models && i < r->count; i++) pt_model_free(r->models[i]);
    free(r->keys);
    free(r->models);
    free(r->folds);
}
