/* The task "train". A model that the job is given is the one to resume. */
#include "core/train/train.h"

#include "client/package/task.h"

typedef struct {
    pt_train_job job;
    pt_summary summary;
    pt_model *model;
} state;

static pt_code train(const pt_run *run, const void *context, pt_error *err) {
    state *s = ((const pt_job *)context)->state;
    return (s->model = pt_train(run, &s->job, &s->summary, err)) ? PT_OK : err->code;
}

static pt_code run(pt_job *job, pt_error *err) {
    const pt_job_arguments *a = job->arguments;
    ((state *)job->state)->job = (pt_train_job){job->files.basket, a->symbol, .dates = a->dates};
    return pt_task_train(job, pt_task_model(job), train, err);
}

static void release(void *context) {
    state *s = context;
    pt_summary_free(&s->summary);
    pt_model_free(s->model);
}

static pt_code write_model(FILE *out, pt_job *job, pt_error *err) {
    return pt_task_write_model(out, ((state *)job->state)->model, err);
}

static pt_code write_text(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    pt_summary_print(&((state *)job->state)->summary, out);
    return PT_OK;
}

/* Why `pareto train` would not put the model in another's place, whatever that one is. */
static pt_code write_objection(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    const char *objection = pt_summary_objection(&((state *)job->state)->summary, true);
    fputs(objection ? objection : "", out);
    return PT_OK;
}

static pt_code write_doubts(FILE *out, pt_job *job, pt_error *err) {
    (void)err;
    pt_leaks_print(&((state *)job->state)->summary.leaks, out);
    return PT_OK;
}

static const pt_setting options[] = {
    {PT_SETTING("symbol", TEXT, pt_job_arguments, symbol)},
    PT_JOB_GROUP(dates, pt_date_option_group),
    PT_JOB_GROUP(training, pt_training_option_group),
    PT_BASKET_OPTIONS(pt_job_arguments),
};

const pt_task pt_train_task = {
    .name = "train",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .state_size = sizeof(state),
    .release = release,
    .steps = (const pt_job_step[]){{"train", .run = run},
                                   {"model", .write = write_model},
                                   {"text", .write = write_text},
                                   {"doubts", .write = write_doubts},
                                   {"objection", .write = write_objection},
                                   {0}},
};
