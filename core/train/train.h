/* core/train/train.h: from bars in memory to a trading model. This is where training begins.
 *
 * A run designs the model or copies the resumed one, splits the bars by time, trains the outlooks
 * and then the forecasts, chooses min_edge on the validation part, and scores the test part. It
 * prints nothing and writes no file. */
#pragma once

#include "core/train/dataset.h"
#include "core/train/summary.h"

typedef struct {
    const pt_bar_file *file;
    const char *symbol; /* "any", or NULL for the resumed model's. */
    pt_costs costs;     /* What is not given is the resumed model's. */
    pt_dates dates;
} pt_train_job;

/* Returns the model with its training record, which the caller owns, or NULL with err set. An
 * interrupted run returns what it has. Free the summary whatever this returns. */
pt_model *pt_train(const pt_run *run, const pt_train_job *job, pt_summary *summary, pt_error *err);

/* The first part of that: the model as it starts, and the job's bars as it reads them. Free the
 * data and the summary whatever this returns. */
pt_model *pt_train_prepare(const pt_run *run, const pt_train_job *job, pt_dataset *data,
                           pt_summary *summary, pt_error *err);
