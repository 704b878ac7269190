/* core/train/loop.h: the loop of steps, with its schedule, checks and early stopping. */
#pragma once

#include "core/train/role.h"
#include "core/train/run.h"
#include "kernels/learner.h"

typedef struct {
    const char *stage; /* For the run's progress. */
    pt_schedule schedule;
    const pt_program *program;
    const pt_role *roles; /* One for each of the program's parameters. */
    uint32_t first_kept;  /* No checkpoint from before this step is kept. */
    bool start_counts;    /* The parameters that it starts from are a checkpoint too. */
    void *context;
    /* Lends the batch of a step, counted from 0, of at most schedule.batch rows. Returns the factor
     * on its summed loss. */
    float (*next_batch)(void *context, uint32_t step, pt_batch *batch);
    /* Scores parameters on held-out data; lower is better. NULL keeps the last checkpoint. */
    pt_code (*check)(void *context, const float *params, double *loss, pt_error *err);
} pt_loop;

typedef struct {
    uint32_t steps, kept_step;
    double loss; /* The kept checkpoint's; NAN without a check. */
} pt_loop_result;

/* Writes the usual roles of a model's parameters for training one head, or for PT_HEADS all:
 * matrices decay, and statistics are frozen. What both heads depend on is the outlooks'. */
void pt_loop_roles(pt_role *roles, const pt_model *model, pt_head head);
/* Fails, naming the setting `key`, if a batch's arrays would take too much memory. */
pt_code pt_loop_check_memory(const pt_loop *loop, const char *key, pt_error *err);
/* Returns a learner for the program, as pt_loop_run makes it, or NULL with err set. */
pt_learner *pt_loop_learner(const pt_run *run, const pt_loop *loop, const float *params,
                            pt_error *err);
/* Trains the program's parameters by the schedule, and leaves the best checkpoint of their
 * running average in params. An interruption ends it with PT_OK and the latest average, so that a
 * later run can go on from there. Divergence is an error. */
pt_code pt_loop_run(const pt_run *run, const pt_loop *loop, float *params, pt_loop_result *result,
                    pt_error *err);
