/* tests/kernels/support/training_case.h: cases whose programs have losses, and their learners. */
#pragma once

#include "kernels/learner.h"
#include "tests/kernels/support/case.h"

typedef enum {
    PT_TRAINING_CASE_REGRESSION, /* Squared error on the output of any model but a token model. */
    PT_TRAINING_CASE_FORECAST,   /* The pinball loss on a random graph after such a model. */
    PT_TRAINING_CASE_NEXT_TOKEN, /* Cross-entropy, with some labels left out. */
    PT_TRAINING_CASE_QUANTILES,  /* The quantile loss on given targets. */
    PT_TRAINING_CASE_Q_LEARNING, /* On Bellman targets from the averaged parameters. */
    PT_TRAINING_CASE_CURIOSITY,  /* The same with a surprise, two more losses and shared parameters.
                                  */
    PT_TRAINING_CASES
} pt_training_case;

enum { PT_TRAINING_CASE_LOSSES = 3, PT_TRAINING_CASE_GROUPS = 320 };

/* Replaces t's program by a training program; its averaged parameters differ from the others. */
void pt_training_case_build(pt_case *t, pt_training_case training);
/* Starts t as a random model and loss that has such rows. */
void pt_training_case_random(pt_case *t, int number, size_t rows, pt_rows kind);
/* A group for each trained tensor, with factors of 1. Returns their number. */
size_t pt_training_case_groups(const pt_case *t, pt_param_group groups[PT_TRAINING_CASE_GROUPS]);

/* A learner on t's parameters. Without groups in the options, it gets those above. */
pt_learner *pt_training_case_learner(const pt_case *t, pt_device *device,
                                     pt_learner_options options);
/* Settings for a step on t's batch that leave nothing at its neutral value. */
pt_step pt_training_case_settings(const pt_case *t);
void pt_training_case_step(pt_learner *learner, const pt_batch *batch, pt_step step,
                           double *losses);
/* Returns the array, which the caller frees. */
float *pt_training_case_read(const pt_case *t, pt_learner *learner, pt_learner_array which);
