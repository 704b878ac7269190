/* core/forecast/policy.h: from a trading model's output to an action. */
#pragma once

#include <stdbool.h>

#include "core/model/model.h"

/* It borrows from the model. */
typedef struct {
    pt_market market;
    const float *mean, *variance; /* Of the first batch_norm, one for each input. */
    size_t quantiles;             /* For each action. */
} pt_policy;

typedef struct {
    pt_action action;
    bool allowed[PT_ACTIONS];
    bool out_of_range;
} pt_choice;

/* buy, sell, close, hold. */
extern const char *const pt_action_names[PT_ACTIONS];

/* The model must be a trading model. */
pt_policy pt_policy_of(const pt_model *model);
/* Whether the two order counts are all that the model reads of the account. */
bool pt_policy_sees_only_orders(const pt_policy *policy);
/* Whether more than a tenth of the bars' values in a state row hit the normalisation's clamp. */
bool pt_policy_out_of_range(const pt_policy *policy, const float *row);
/* The best action that a checked account allows, given the expected return of each. */
pt_choice pt_policy_choose(const pt_market *market, const pt_account *account, bool out_of_range,
                           const float expected[PT_ACTIONS]);
/* Fails with PT_ERR_DEVICE if any value of an output row is not finite. */
pt_code pt_policy_check_output(const pt_policy *policy, const float *output, pt_error *err);
/* All three in turn, for a state row and the model's output for it. */
pt_code pt_policy_decide(const pt_policy *policy, const pt_account *account, const float *row,
                         const float *output, pt_choice *choice, pt_error *err);

static inline size_t pt_policy_output_size(const pt_policy *policy) {
    return PT_ACTIONS * (1 + 2 * policy->quantiles);
}

/* An output row starts with the expected returns; these find an action's levels and quantiles. */
static inline const float *pt_policy_levels(const pt_policy *policy, const float *output,
                                            pt_action action) {
    return output + PT_ACTIONS + action * policy->quantiles;
}

static inline const float *pt_policy_quantiles(const pt_policy *policy, const float *output,
                                               pt_action action) {
    return pt_policy_levels(policy, output, action) + PT_ACTIONS * policy->quantiles;
}
