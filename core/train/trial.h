/* core/train/trial.h: a trading model being trained on one choice of inputs. */
#pragma once

#include "core/train/evaluation.h"
#include "core/train/sampler.h"

typedef enum {
    PT_USE_SCREENED,   /* What tells the direction of the next return. */
    PT_USE_VOLATILITY, /* And what tells its size. */
    PT_USE_ALL,
    PT_USES
} pt_use;

/* As a preset's inputs.use names them. */
extern const char *const pt_use_names[PT_USES];

typedef struct {
    pt_use use;
    bool *open; /* For each of the bars' values in a state row. */
    float *noise_bp;
    pt_model *model;
    pt_judge judge;
    pt_objective objective;
    pt_sampler *sampler;
    float *params; /* The objective's. */
    pt_role *roles;
    pt_loop loop; /* All that a step needs. */
    pt_loop_result result;
} pt_trial;

/* Returns a trial that is ready for its first step and borrows its arguments, or NULL with err
 * set. */
pt_trial *pt_trial_new(const pt_run *run, const pt_history *history, pt_use use, pt_error *err);
/* Trains it, and leaves the best checkpoint in the model and in the judge. */
pt_code pt_trial_run(pt_trial *trial, const pt_run *run, pt_error *err);
/* Accepts NULL. */
void pt_trial_free(pt_trial *trial);
