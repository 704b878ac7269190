/* client/package/task.h: what a job can do, as a row for each task, and what a task works on. */
#pragma once

#include <pthread.h>

#include "client/common/basket_files.h"
#include "client/common/study_options.h"
#include "client/common/training_options.h"
#include "core/market/source.h"

typedef struct pt_job pt_job;

/* Each task's rows fill some of these. */
typedef struct {
    pt_basket_arguments basket;
    pt_forecast_options forecast;
    pt_study_options study;
    pt_training_arguments training;
    pt_dates dates;
    pt_walk_forward_job walk;
    const char *symbol, *path;
} pt_job_arguments;

#define PT_JOB_GROUP(member, rows)                                                                 \
    { .kind = PT_SETTING_NESTED, .offset = offsetof(pt_job_arguments, member), .group = &(rows) }

/* It does one of three things: work, give bytes, or give a sheet. */
typedef struct {
    const char *name;
    pt_code (*run)(pt_job *job, pt_error *err);
    pt_code (*write)(FILE *out, pt_job *job, pt_error *err);
    pt_code (*tabulate)(pt_sheet *sheet, pt_job *job, pt_error *err);
} pt_job_step;

typedef struct {
    const char *name;
    const pt_setting *options;
    size_t option_count;
    size_t state_size;                       /* The job's `state` starts as so many zeros. */
    void (*release)(void *state);            /* May be NULL. */
    const pt_job_step *steps, *shared_steps; /* Each ends with one that has no name. */
} pt_task;

struct pt_job {
    const pt_task *task;
    pt_job_arguments *arguments;
    pt_model **models;
    size_t model_count;
    const char *model_name, *model_path; /* Of the last. */
    pt_basket_files files;
    void *state;
    const pt_study *study; /* Within the state, once there is one. */
    /* The arguments of the step that is running. */
    const char *given;
    size_t given_size, index;

    volatile sig_atomic_t interrupted;
    pthread_mutex_t lock; /* For the progress. */
    pt_progress progress;

    char *notes, *lent;
    pt_error err;
};

extern const pt_task pt_read_task, pt_forecast_task, pt_backtest_task, pt_train_task,
    pt_walk_forward_task, pt_load_task, pt_describe_task, pt_save_task, pt_write_task;

/* The model that was added last, or NULL. */
pt_model *pt_task_model(const pt_job *job);
pt_code pt_task_check_one_market(const pt_job *job, pt_error *err);
/* A `progress` callback whose context is the job. */
void pt_task_advance(void *job, const pt_progress *progress);
/* Calls the task with a run by the job's options, and with the job as its context. */
pt_code pt_task_train(pt_job *job, const pt_model *resumed, pt_training_task *task, pt_error *err);
pt_code pt_task_write_model(FILE *out, pt_model *model, pt_error *err);
