/* client/cli/training.h: a training run that shows its progress, and that Ctrl-C interrupts. */
#pragma once

#include "client/cli/command.h"
#include "client/common/training_options.h"

/* Calls the task with a run that shows its progress. `usual` is the preset if nothing else says,
 * and `resume` the path of a model to continue from, or NULL. */
pt_code pt_training_run(const pt_training_arguments *arguments, const char *usual,
                        const char *resume, pt_training_task *task, const void *context,
                        pt_error *err);
