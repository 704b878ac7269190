/* core/train/walk_forward.h: a whole walk-forward test on this machine. It prints nothing. */
#pragma once

#include "core/train/folds.h"

/* It borrows the job, and must not move. */
typedef struct {
    pt_fold *folds;
    pt_model **models;
    pt_fold_key *keys; /* Of the models in the folder. */
    size_t count;
    size_t loaded; /* From the folder, instead of trained. */
    pt_study study;
} pt_walk_forward;

/* Plans, trains and joins the folds; on the CPU it trains several at once. The run's progress is
 * that of the stage "folds", and may be called from any thread, though from one at a time.
 *
 * `folder` may be NULL. Else each model is saved there under its key, and one that is there already
 * is not trained again, so a run that was interrupted continues. Free the result whatever this
 * returns. */
pt_code pt_walk_forward_run(pt_walk_forward *result, const pt_run *run,
                            const pt_walk_forward_job *job, const char *folder, pt_error *err);
/* Removes the result's models from that folder. */
void pt_walk_forward_forget(const pt_walk_forward *result, const char *folder);
void pt_walk_forward_free(pt_walk_forward *result);
