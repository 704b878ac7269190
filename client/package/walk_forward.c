/* The task "walk_forward". After "plan", either "train_and_join" does the rest; or other jobs each
 * take a "fold" to their "train_fold", and this one is given their models in order, to "join".
 * A model that a job is given before all that is the one to resume. */
#include "core/train/walk_forward.h"

#include <stdlib.h>

#include "client/package/parcel.h"
#include "client/package/study.h"

typedef struct {
    const pt_model *resumed;
    pt_fold *folds;
    size_t count;
    pt_fold_key *keys;
    pt_walk_forward whole;
    pt_study joined;
    pt_model *const *models; /* One for each fold that this job has a model of. */
    pt_model *trained;
} state;

static pt_code with_run(pt_job *job, pt_training_task *task, pt_error *err) {
    return pt_task_train(job, ((state *)job->state)->resumed, task, err);
}

static pt_code plan(pt_job *job, pt_error *err) {
    state *s = job->state;
    s->resumed = pt_task_model(job);
    job->arguments->walk.basket = job->files.basket;
    return (s->folds = pt_folds_plan(&job->arguments->walk, &s->count, err)) ? PT_OK : err->code;
}

/* It is given the folder for the models, or nothing. */
static pt_code walk(const pt_run *run, const void *context, pt_error *err) {
    pt_job *job = (pt_job *)context;
    state *s = job->state;
    pt_code rc = pt_walk_forward_run(&s->whole, run, &job->arguments->walk,
                                     job->given_size ? job->given : NULL, err);
    job->study = &s->whole.study;
    s->models = s->whole.models;
    return rc;
}

static pt_code train_and_join(pt_job *job, pt_error *err) { return with_run(job, walk, err); }

static pt_code write_count(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    fprintf(out, "%zu", ((state *)job->state)->count);
    return PT_OK;
}

static pt_code name_folds(const pt_run *run, const void *context, pt_error *err) {
    const pt_job *job = context;
    state *s = job->state;
    if (!(s->keys = calloc(s->count, sizeof *s->keys))) return pt_fail_memory(err);
    for (size_t i = 0; i < s->count && !pt_run_interrupted(run); i++)
        if (pt_fold_name(&s->keys[i], run, &job->arguments->walk, &s->folds[i], err))
            return err->code;
    return PT_OK;
}

static pt_code write_key(FILE *out, pt_job *job, pt_error *err) {
    const state *s = job->state;
    if (!s->keys && with_run(job, name_folds, err)) return err->code;
    fputs(s->keys[job->index].text, out);
    return PT_OK;
}

static pt_code write_fold(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    pt_parcel_write(out, &job->files.basket, &((state *)job->state)->folds[job->index]);
    return PT_OK;
}

static pt_code train_parcel(const pt_run *run, const void *context, pt_error *err) {
    const pt_job *job = context;
    state *s = job->state;
    pt_parcel parcel;
    if (pt_parcel_read(&parcel, job->given, job->given_size, err) == PT_OK) {
        pt_walk_forward_job own = job->arguments->walk;
        own.basket = parcel.basket;
        s->trained = pt_fold_train(run, &own, &parcel.fold, err);
        s->models = &s->trained;
    }
    pt_parcel_free(&parcel);
    return s->trained ? PT_OK : err->code;
}

static pt_code train_fold(pt_job *job, pt_error *err) {
    return pt_task_train(job, pt_task_model(job), train_parcel, err);
}

static pt_code join(pt_job *job, pt_error *err) {
    state *s = job->state;
    pt_study_options options = pt_task_study_options(job, (pt_study_options)PT_STUDY_DEFAULTS);
    options.threads = (unsigned)job->arguments->training.threads;
    job->study = &s->joined;
    s->models = job->models + job->model_count - s->count;
    return pt_folds_join(&s->joined, &job->arguments->walk, s->folds, s->models, s->count, &options,
                         err);
}

static pt_code write_model(FILE *out, pt_job *job, pt_error *err) {
    return pt_task_write_model(out, ((state *)job->state)->models[job->index], err);
}

static void release(void *context) {
    state *s = context;
    pt_study_free(&s->joined);
    pt_walk_forward_free(&s->whole);
    pt_model_free(s->trained);
    free(s->keys);
    free(s->folds);
}

static const pt_setting options[] = {
    PT_JOB_GROUP(walk, pt_fold_option_group),
    PT_JOB_GROUP(training, pt_training_option_group),
    PT_BASKET_OPTIONS(pt_job_arguments),
};

const pt_task pt_walk_forward_task = {
    .name = "walk_forward",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .state_size = sizeof(state),
    .release = release,
    .steps = (const pt_job_step[]){{"plan", .run = plan},
                                   {"train_and_join", .run = train_and_join},
                                   {"count", .write = write_count},
                                   {"key", .write = write_key},
                                   {"fold", .write = write_fold},
                                   {"train_fold", .run = train_fold},
                                   {"join", .run = join},
                                   {"model", .write = write_model},
                                   {0}},
    .shared_steps = pt_study_steps,
};
