/* core/train/sampler.h: batches for the objective of the outlooks, from the training part.
 *
 * The market does not react to us, so a sample is a bar and a position with the outcome of all four
 * actions. Rows are gathered for each batch, so memory does not grow with the model's history. */
#pragma once

#include "core/train/augmentation.h"
#include "core/train/objective.h"

typedef struct pt_sampler pt_sampler;

/* Returns a sampler that borrows its arguments, or NULL with err set. */
pt_sampler *pt_sampler_new(const pt_objective *objective, const pt_corpus *corpus,
                           const pt_preset *preset, pt_augmentation augmentation, uint64_t seed,
                           pt_error *err);
/* Lends the batch of a step until the next call. */
void pt_sampler_next(pt_sampler *sampler, uint32_t step, pt_batch *batch);
/* Accepts NULL. */
void pt_sampler_free(pt_sampler *sampler);
