#include "core/train/rewards.h"

/* With nothing open there is little to learn about the distribution. */
static const float flat_shape_weight = 0.1f;
/* In typical returns. Beyond this the loss's gradient is the same, and its value would only pass
 * for divergence. */
static const double largest_reward = 200;

/* Errors count in units of the bar's own volatility, or wild spells would drown out the rest. */
static float error_unit(const pt_dataset *data, size_t t) {
    if (data->forecaster.features->unit == PT_UNIT_VOLATILITY) return (float)data->typical_return;
    double relative = data->scale_bp[t] / data->typical_scale_bp;
    return (float)(data->typical_return * fmax(0.5, fmin(4, relative)));
}

pt_reward pt_reward_of(const pt_dataset *data, pt_position position, size_t t, pt_action action,
                       bool allowed, float noise_bp) {
    if (!allowed) pt_sim_fill(&data->sim, &position, t, PT_CLOSE);
    double reward_bp = pt_sim_step(&data->sim, &position, t, action);
    reward_bp -= (double)position.orders * (noise_bp + pt_dataset_bias_bp(data, t));
    if (pt_action_opens(action)) reward_bp += data->cost_bp[t];
    double most = largest_reward * data->typical_return;
    float unit = error_unit(data, t);
    return (pt_reward){position,
                       (float)fmax(-most, fmin(most, reward_bp / pt_dataset_unit(data, t))),
                       1 / (unit * unit), (position.orders ? 1 : flat_shape_weight) / unit};
}
