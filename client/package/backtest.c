/* The task "backtest". */
#include "client/package/study.h"
#include "core/backtest/run_study.h"
#include "core/publish/kept_runs.h"

typedef struct {
    pt_study study;
    json_t *kept_runs;
} state;

static pt_code study(pt_job *job, pt_error *err) {
    state *s = job->state;
    if (job->model_path && !(s->kept_runs = pt_kept_runs(job->model_path, err))) return err->code;
    pt_study_options options = job->arguments->study;
    options.progress = pt_task_advance;
    options.context = job;
    options.interrupted = &job->interrupted;
    options.other_runs = s->kept_runs;
    job->study = &s->study;
    return pt_study_run(&s->study, pt_task_model(job), &job->files.basket, &options, err);
}

static void release(void *context) {
    state *s = context;
    pt_study_free(&s->study);
    json_decref(s->kept_runs);
}

static const pt_setting options[] = {
    PT_JOB_GROUP(study, pt_study_option_group),
    PT_BASKET_OPTIONS(pt_job_arguments),
};

const pt_task pt_backtest_task = {
    .name = "backtest",
    .options = options,
    .option_count = sizeof options / sizeof *options,
    .state_size = sizeof(state),
    .release = release,
    .steps = (const pt_job_step[]){{"study", .run = study}, {0}},
    .shared_steps = pt_study_steps,
};
