#include "core/train/augmentation.h"

#include "base/random.h"

/* As shares of the steps. */
static const double faded_by = 0.3, settled_by = 0.5;
/* Of the factor's logarithm: one sample in twenty has a quarter or four times the usual cost. */
static const double cost_deviation = 0.7;

/* Falls from 1 at the first step to 0, and stays there. */
static double fading(const pt_augmentation *a, uint32_t step) {
    return fmax(0, 1 - step / (faded_by * a->steps));
}

float pt_augmentation_denoising(const pt_augmentation *a, uint32_t step) {
    return a->noise_bp ? (float)fmin(1, 2 * fading(a, step)) : 0;
}

float pt_augmentation_bonus(const pt_augmentation *a, uint32_t step) {
    return (float)(a->bonus * fading(a, step));
}

uint32_t pt_augmentation_settled_step(const pt_augmentation *a) {
    return a->bonus > 0 || a->noise_bp ? (uint32_t)ceil(settled_by * a->steps) : 0;
}

float pt_augmentation_cost_factor(uint64_t *random) {
    return (float)exp(cost_deviation * pt_random_normal(random));
}
