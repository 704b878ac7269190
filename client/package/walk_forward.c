/* The task "walk_forward". "walk" does it all. Or, after "plan", other jobs each take a "missing"
 * "fold" to their "train_fold", and this one is to "take" their models and "join" them. A model
 * that a job is given is the one to resume. */
#include "core/train/walk_forward.h"

#include <stdlib.h>

#include "client/common/fold_folder.h"
#include "client/common/json_output.h"
#include "client/package/parcel.h"
#include "client/package/study.h"

typedef struct {
    pt_fold_folder folder;
    pt_walk_forward whole;
    pt_model *trained; /* By "train_fold". */
} state;

static pt_code with_run(pt_job *job, pt_training_task *task, pt_error *err) {
    return pt_task_train(job, pt_task_model(job), task, err);
}

/* "walk" and "plan" are given the folder for the models, or nothing. */
static pt_code begin(pt_job *job, pt_training_task *task, pt_error *err) {
    state *s = job->state;
    job->arguments->walk.basket = job->files.basket;
    job->study = &s->whole.study;
    if (pt_fold_folder_make(&s->folder, job->given_size ? job->given : NULL, err)) return err->code;
    return with_run(job, task, err);
}

/* `rc` is how joining went. */
static pt_code end(const state *s, pt_code rc) {
    if (!rc && s->folder.cache) pt_walk_forward_forget(&s->whole);
    return rc;
}

static pt_code run_folds(const pt_run *run, const void *context, pt_error *err) {
    const pt_job *job = context;
    state *s = job->state;
    return pt_walk_forward_run(&s->whole, run, &job->arguments->walk,
                               pt_fold_folder_name(&s->folder), err);
}

static pt_code walk(pt_job *job, pt_error *err) {
    return end(job->state, begin(job, run_folds, err));
}

static pt_code plan_folds(const pt_run *run, const void *context, pt_error *err) {
    const pt_job *job = context;
    state *s = job->state;
    return pt_walk_forward_plan(&s->whole, run, &job->arguments->walk,
                                pt_fold_folder_name(&s->folder), err);
}

static pt_code plan(pt_job *job, pt_error *err) {
    /* This machine need not have the workers' GPU, and its driver would not survive their fork. */
    job->arguments->training.backend = "cpu";
    return begin(job, plan_folds, err);
}

/* For each fold, whether it is. */
static pt_code write_missing(FILE *out, pt_job *job, pt_error *err) {
    const pt_walk_forward *whole = &((state *)job->state)->whole;
    json_t *list = json_array();
    for (size_t i = 0; i < whole->count; i++)
        if (json_array_append_new(list, json_boolean(!whole->models[i]))) {
            json_decref(list);
            return pt_fail_memory(err);
        }
    return pt_json_write(out, list, err);
}

static pt_code write_fold(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    pt_parcel_write(out, &job->files.basket, &((state *)job->state)->whole.folds[job->index]);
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
    }
    pt_parcel_free(&parcel);
    return s->trained ? PT_OK : err->code;
}

static pt_code train_fold(pt_job *job, pt_error *err) { return with_run(job, train_parcel, err); }

/* It is given the fold's number, a space, and its model's file. */
static pt_code take(pt_job *job, pt_error *err) {
    char *space;
    const size_t fold = strtoul(job->given, &space, 10);
    const size_t size = job->given_size - (size_t)(space + 1 - job->given);
    return pt_walk_forward_take(&((state *)job->state)->whole, fold,
                                pt_model_parse(space + 1, size, err), err);
}

static pt_code join_folds(const pt_run *run, const void *context, pt_error *err) {
    state *s = ((const pt_job *)context)->state;
    return pt_walk_forward_join(&s->whole, run, err);
}

static pt_code join(pt_job *job, pt_error *err) {
    return end(job->state, with_run(job, join_folds, err));
}

static pt_code write_model(FILE *out, pt_job *job, pt_error *err) {
    const state *s = job->state;
    return pt_task_write_model(out, s->trained ? s->trained : s->whole.models[job->index], err);
}

static void release(void *context) {
    state *s = context;
    pt_walk_forward_free(&s->whole);
    pt_model_free(s->trained);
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
    .steps = (const pt_job_step[]){{"walk", .run = walk},
                                   {"plan", .run = plan},
                                   {"missing", .write = write_missing},
                                   {"fold", .write = write_fold},
                                   {"train_fold", .run = train_fold},
                                   {"take", .run = take},
                                   {"join", .run = join},
                                   {"model", .write = write_model},
                                   {0}},
    .shared_steps = pt_study_steps,
};
