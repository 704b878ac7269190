/* core/train/augmentation.h: how training departs from history as it was, and until when. */
#pragma once

#include <stdint.h>

typedef struct {
    /* From pt_select_inputs, or NULL. Early steps take this noise out of the rewards, because the
     * gradient toward a rule on two inputs starts at almost nothing and noise would bury it. */
    const float *noise_bp;
    double bonus; /* Curiosity's reward for surprise at the first step, in the outputs' unit. */
    uint32_t steps;
} pt_augmentation;

/* The share of the noise that a step takes out. */
float pt_augmentation_denoising(const pt_augmentation *a, uint32_t step);
float pt_augmentation_bonus(const pt_augmentation *a, uint32_t step);
/* The step by which the rewards have long been the true ones, so that the model's quantiles are
 * those of real returns. */
uint32_t pt_augmentation_settled_step(const pt_augmentation *a);
/* A random factor on a sample's cost, so that the model learns how its plans depend on the cost. */
float pt_augmentation_cost_factor(uint64_t *random);
