/* core/train/rewards.h: what one action earns on one bar, and how much its errors count. */
#pragma once

#include "core/train/dataset.h"

/* The reward is in the unit of the model's outputs, without the cost that the model is told of. */
typedef struct {
    pt_position position; /* After the action. */
    float reward, mean_weight, shape_weight;
} pt_reward;

/* `noise_bp` is taken out of the price's move. A buy or sell that is not allowed is never chosen,
 * but it is shown: it counts as closing everything first, so every sample teaches both directions.
 */
pt_reward pt_reward_of(const pt_dataset *data, pt_position position, size_t t, pt_action action,
                       bool allowed, float noise_bp);
