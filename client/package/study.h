/* client/package/study.h: the results that a backtest and a walk-forward test share. */
#pragma once

#include "client/package/task.h"

/* They are of the job's `study`. */
extern const pt_job_step pt_study_steps[];
