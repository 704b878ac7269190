/* tests/kernels/support/lesson.h: specimens whose programs have losses, and learners for them. */
#pragma once

#include "kernels/learner.h"
#include "tests/kernels/support/specimen.h"

typedef enum {
    PT_LESSON_REGRESSION, /* Squared error on the output of any model but a token model. */
    PT_LESSON_FORECAST,   /* The pinball loss on a random graph after such a model. */
    PT_LESSON_NEXT_TOKEN, /* Cross-entropy, with some labels left out. */
    PT_LESSON_QUANTILES,  /* The quantile loss on given targets. */
    PT_LESSON_Q_LEARNING, /* On Bellman targets from the averaged parameters. */
    PT_LESSON_CURIOSITY,  /* The same with a surprise, two more losses and shared parameters. */
    PT_LESSONS
} pt_lesson;

enum { PT_LESSON_LOSSES = 3, PT_LESSON_GROUPS = 128 };

/* Replaces t's program by a training program; its averaged parameters differ from the others. */
void pt_lesson_build(pt_specimen *t, pt_lesson lesson);
/* Starts t as a random model and lesson that has such rows. */
void pt_lesson_random(pt_specimen *t, int number, size_t rows, pt_rows kind);
/* A group for each trained tensor, with factors of 1. Returns their number. */
size_t pt_lesson_groups(const pt_specimen *t, pt_param_group groups[PT_LESSON_GROUPS]);

/* A learner on t's parameters. Without groups in the options, it gets those above. */
pt_learner *pt_lesson_learner(const pt_specimen *t, pt_device *device, pt_learner_options options);
/* Settings for a step on t's batch that leave nothing at its neutral value. */
pt_step pt_lesson_settings(const pt_specimen *t);
void pt_lesson_step(pt_learner *learner, const pt_batch *batch, pt_step step, double *losses);
/* Returns the array, which the caller frees. */
float *pt_lesson_read(const pt_specimen *t, pt_learner *learner, pt_learner_array which);
