/* client/package/study.h: the results that a backtest and a walk-forward test share. */
#pragma once

#include "client/package/task.h"

/* The options for a study that shows the job's progress and takes its interruption. */
pt_study_options pt_task_study_options(pt_job *job, pt_study_options options);

/* They are of the job's `study`. */
extern const pt_job_step pt_study_steps[];
