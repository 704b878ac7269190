/* core/train/train.h: from bars in memory to a trading model. This is where training begins.
 *
 * A run designs the model or copies the resumed one, splits the bars by time, trains the outlooks
 * and then the forecasts, chooses min_edge on the validation part, and scores the test part. It
 * prints nothing and writes no file. */
#pragma once

#include "core/train/corpus.h"
#include "core/train/summary.h"

typedef struct {
    pt_basket basket;   /* Costs that are not given are the resumed model's. */
    const char *symbol; /* "any"; or NULL for the resumed model's, or for a basket any. */
    pt_dates dates;
    bool unscored; /* Only the model is wanted: the summary gets no results of the parts. */
} pt_train_job;

/* Returns the model with its training record, which the caller owns, or NULL with err set. An
 * interrupted run returns what it has. The summary borrows the job; free it whatever this returns.
 */
pt_model *pt_train(const pt_run *run, const pt_train_job *job, pt_summary *summary, pt_error *err);

/* The first part of that: the model as it starts, and the job's bars as it reads them. Free the
 * corpus and the summary whatever this returns. */
pt_model *pt_train_prepare(const pt_run *run, const pt_train_job *job, pt_corpus *corpus,
                           pt_summary *summary, pt_error *err);
