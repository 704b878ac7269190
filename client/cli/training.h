/* client/cli/training.h: what the commands that train share: their options, and a run that Ctrl-C
 * interrupts. */
#pragma once

#include "client/cli/command.h"
#include "core/train/resume.h"

typedef struct {
    pt_preset_choice preset;
    int64_t seed, threads;
    const char *backend;
} pt_training_arguments;

extern const pt_option_group pt_training_option_group; /* Fills those. */

typedef pt_code pt_training_task(const pt_run *run, const void *context, pt_error *err);

/* Calls the task with a run that shows its progress. `usual` is the preset if nothing else says,
 * and `resume` the path of a model to continue from, or NULL. */
pt_code pt_training_run(const pt_training_arguments *arguments, const char *usual,
                        const char *resume, pt_training_task *task, const void *context,
                        pt_error *err);
