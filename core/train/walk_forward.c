#include "core/train/walk_forward.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clamp.h"
#include "base/path.h"
#include "kernels/cpu/pool.h"

/* Each fold in training holds the features of its bars, at about half a kilobyte a bar. */
enum { MOST_BARS_AT_ONCE = 4000000 };

static pt_path path_of(const pt_walk_forward *r, size_t fold) {
    return pt_path_format("%s/%s.safetensors", r->folder, r->keys[fold].text);
}

pt_code pt_walk_forward_plan(pt_walk_forward *r, const pt_run *run, const pt_walk_forward_job *job,
                             const char *folder, pt_error *err) {
    *r = (pt_walk_forward){job, .folder = folder};
    if (!(r->folds = pt_folds_plan(job, run->resumed, &r->count, err))) return err->code;
    r->models = calloc(r->count, sizeof(pt_model *));
    r->keys = calloc(r->count, sizeof *r->keys);
    if (!r->models || !r->keys) return pt_fail_memory(err);
    for (size_t i = 0; folder && i < r->count; i++) {
        if (pt_run_interrupted(run)) return pt_fail(err, PT_ERR_IO, "interrupted");
        if (pt_fold_name(&r->keys[i], run, job, &r->folds[i], err)) return err->code;
        r->models[i] = pt_model_load(path_of(r, i).text, &(pt_error){0});
        r->loaded += r->models[i] != NULL;
    }
    return PT_OK;
}

pt_code pt_walk_forward_take(pt_walk_forward *r, size_t fold, pt_model *model, pt_error *err) {
    if (!(r->models[fold] = model)) return err->code;
    return r->folder ? pt_model_save(model, path_of(r, fold).text, err) : PT_OK;
}

typedef struct {
    pt_walk_forward *result;
    const pt_run *run;
    pt_run fold_run;
    pthread_mutex_t lock; /* For the rest. */
    size_t done;
    size_t failed; /* The first fold that did, so that the error does not depend on timing. */
    pt_error *err;
} crew;

/* The first fold starts, since too few bars show there. Then come the longest, so that no core is
 * left alone with one at the end. */
static void work(void *context, size_t turn, unsigned worker) {
    (void)worker;
    crew *c = context;
    pt_walk_forward *r = c->result;
    const size_t index = turn ? r->count - turn : 0;
    pthread_mutex_lock(&c->lock);
    const bool wanted = index < c->failed && !r->models[index];
    pthread_mutex_unlock(&c->lock);
    if (!wanted) return;
    pt_error err;
    pt_model *model = pt_fold_train(&c->fold_run, r->job, &r->folds[index], &err);
    pt_code rc = pt_walk_forward_take(r, index, model, &err);

    pthread_mutex_lock(&c->lock);
    if (rc && index < c->failed) {
        c->failed = index;
        *c->err = err;
    }
    c->done += !rc;
    const pt_progress progress = {"folds", (uint32_t)c->done,  (uint32_t)r->count, NAN,
                                  true,    c->done == r->count};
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

static pt_code train_folds(pt_walk_forward *r, const pt_run *run, pt_error *err) {
    if (r->loaded == r->count) return PT_OK;
    const unsigned workers = count_workers(run, r->job, r->count - r->loaded);
    crew c = {r, run, *run, PTHREAD_MUTEX_INITIALIZER, r->loaded, SIZE_MAX, err};
    c.fold_run.progress = NULL;
    c.fold_run.threads = run->threads / workers;
    pt_pool *pool = pt_pool_new(workers);
    if (!pool) return pt_fail_memory(err);
    pt_pool_run(pool, r->count, work, &c);
    pt_pool_free(pool);
    return c.failed == SIZE_MAX ? PT_OK : err->code;
}

pt_code pt_walk_forward_join(pt_walk_forward *r, const pt_run *run, pt_error *err) {
    pt_study_options options = PT_STUDY_DEFAULTS;
    options.threads = run->threads;
    options.progress = run->progress;
    options.context = run->context;
    options.interrupted = run->interrupted;
    return pt_folds_join(&r->study, r->job, r->folds, r->models, r->count, &options, err);
}

pt_code pt_walk_forward_run(pt_walk_forward *r, const pt_run *run, const pt_walk_forward_job *job,
                            const char *folder, pt_error *err) {
    if (pt_walk_forward_plan(r, run, job, folder, err) || train_folds(r, run, err))
        return err->code;
    return pt_walk_forward_join(r, run, err);
}

void pt_walk_forward_forget(const pt_walk_forward *r) {
    for (size_t i = 0; r->folder && i < r->count; i++) unlink(path_of(r, i).text);
}

void pt_walk_forward_free(pt_walk_forward *r) {
    pt_study_free(&r->study);
    for (size_t i = 0; r->models && i < r->count; i++) pt_model_free(r->models[i]);
    free(r->keys);
    free(r->models);
    free(r->folds);
}
