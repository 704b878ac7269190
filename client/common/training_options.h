/* client/common/training_options.h: the options of training and of a walk-forward test, and the run
 * that they describe. */
#pragma once

#include "base/command/command.h"
#include "core/train/folds.h"
#include "core/train/resume.h"

typedef struct {
    pt_preset_choice preset;
    int64_t seed, threads;
    const char *backend;
} pt_training_arguments;

extern const pt_option_group pt_training_option_group; /* Fills those. */
extern const pt_option_group pt_date_option_group;     /* Fills a pt_dates. */
extern const pt_option_group pt_fold_option_group;     /* Fills a pt_walk_forward_job. */

typedef pt_code pt_training_task(const pt_run *run, const void *context, pt_error *err);

/* Gives the run its preset, seed, threads and device, and calls the task with it. `usual` is the
 * preset if nothing else says. */
pt_code pt_training_call(const pt_training_arguments *arguments, const char *usual, pt_run run,
                         pt_training_task *task, const void *context, pt_error *err);
