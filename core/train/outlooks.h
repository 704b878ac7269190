/* core/train/outlooks.h: trains the head that chooses the action, and all that it depends on. */
#pragma once

#include "core/train/sampler.h"

typedef struct {
    pt_model *model;
    const pt_corpus *corpus;
    bool *selected; /* For each value of pt_dataset_group in an input row. */
    bool resumed;   /* The outlooks go on from trained weights. */
    float *noise_bp;
    pt_forecaster validator;
    pt_objective objective;
    pt_sampler *sampler;
    float *params; /* The objective's. */
    pt_role *roles;
    pt_loop loop; /* All that a step needs. */
} pt_outlook_trainer;

/* Selects the inputs and gives the model its start. The trainer borrows its arguments and must not
 * move; free it whatever this returns. */
pt_code pt_outlook_trainer_init(pt_outlook_trainer *trainer, const pt_run *run, pt_model *model,
                                const pt_corpus *corpus, pt_error *err);
/* Leaves the best checkpoint in the model. */
pt_code pt_outlook_trainer_run(pt_outlook_trainer *trainer, const pt_run *run,
                               pt_loop_result *result, pt_error *err);
void pt_outlook_trainer_free(pt_outlook_trainer *trainer);
