/* core/train/folds.h: a walk-forward test in three steps: plan the folds, train each one, and join
 * the models into one study. A fold's model depends on earlier bars alone and on no other fold, so
 * folds may be trained in any order, thread or process. walk_forward.h does all three. */
#pragma once

#include "core/backtest/run_study.h"
#include "core/train/run.h"

/* Bars are counted by the times at which any market has one. */
typedef struct {
    pt_basket basket;
    const char *symbol; /* NULL for the resumed model's, or else any. */
    int64_t from, to;   /* The bars to decide on; `to` is INT64_MAX if not given. */
    uint32_t every;     /* The bars of a fold. */
    uint32_t window;    /* The bars before it that train and validate its model; 0 for all. */
    /* The share of the preset's steps and checks that a fold may take, if it stops early at all. */
    double effort;
} pt_walk_forward_job;

#define PT_WALK_FORWARD_DEFAULTS                                                                   \
    { .basket.costs = PT_COST_DEFAULTS, .to = INT64_MAX, .effort = 0.08 }

/* A plain value. */
typedef struct {
    int64_t learn_from; /* INT64_MIN for the first bar. */
    int64_t from, to;   /* Its model learns from the bars before `from`, and decides up to `to`. */
} pt_fold;

/* Returns at least one fold, in a list that the caller frees; or NULL with err set. `resumed`,
 * which may be NULL, has the costs that the job does not give. */
pt_fold *pt_folds_plan(const pt_walk_forward_job *job, const pt_model *resumed, size_t *count,
                       pt_error *err);
/* Returns the fold's model, which the caller owns, or NULL with err set. An interruption is a
 * failure. The basket need hold no bar from the fold's `from` on. */
pt_model *pt_fold_train(const pt_run *run, const pt_walk_forward_job *job, const pt_fold *fold,
                        pt_error *err);
/* As pt_study_join, with a model for each fold. The study borrows the job's basket too. */
pt_code pt_folds_join(pt_study *study, const pt_walk_forward_job *job, const pt_fold *folds,
                      pt_model *const *models, size_t count, const pt_study_options *options,
                      pt_error *err);

typedef struct {
    char text[64];
} pt_fold_key;

/* A name for the model that pt_fold_train would return: the fold's date, and a hash of the bars,
 * the costs, the settings, the device and this release. */
pt_code pt_fold_name(pt_fold_key *key, const pt_run *run, const pt_walk_forward_job *job,
                     const pt_fold *fold, pt_error *err);
