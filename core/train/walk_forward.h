/* core/train/walk_forward.h: a whole walk-forward test, and the folder that keeps its finished
 * folds. It prints nothing. */
#pragma once

#include "core/train/folds.h"

/* It borrows the job and the folder's name, and must not move. */
typedef struct {
    const pt_walk_forward_job *job;
    const char *folder;
    pt_fold *folds;
    pt_model **models; /* NULL for a fold that is yet to be trained. */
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

/* The same in steps, for folds that are trained elsewhere. This plans them, and loads what the
 * folder has. */
pt_code pt_walk_forward_plan(pt_walk_forward *result, const pt_run *run,
                             const pt_walk_forward_job *job, const char *folder, pt_error *err);
/* Takes over a missing fold's model, and saves it. NULL counts as a failure that err has. */
pt_code pt_walk_forward_take(pt_walk_forward *result, size_t fold, pt_model *model, pt_error *err);
/* Once no fold is missing. */
pt_code pt_walk_forward_join(pt_walk_forward *result, const pt_run *run, pt_error *err);

/* Removes the result's models from its folder. */
void pt_walk_forward_forget(const pt_walk_forward *result);
void pt_walk_forward_free(pt_walk_forward *result);
