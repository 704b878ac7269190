/* kernels/step_check.h: a first step of training on the CPU, to check another device against. */
#pragma once

#include "kernels/learner.h"

typedef struct pt_step_check pt_step_check;

/* Takes the step as a new learner would. It borrows its arguments. NULL with err set. */
pt_step_check *pt_step_check_new(const pt_program *program, const float *params,
                                 const pt_learner_options *options, const pt_batch *batch,
                                 const pt_step *step, pt_error *err);
/* As pt_learner_step on a new learner, but fails unless its losses, gradient and parameters agree
 * with the CPU's. */
pt_code pt_step_check_try(pt_step_check *check, pt_learner *learner, double *losses, pt_error *err);
/* Accepts NULL. */
void pt_step_check_free(pt_step_check *check);
