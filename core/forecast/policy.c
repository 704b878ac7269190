#include "core/forecast/policy.h"

#include <assert.h>
#include <math.h>

#include "core/market/state.h"

enum { CLAMP = 10 };

const char *const pt_action_names[PT_ACTIONS] = {"buy", "sell", "close", "hold"};

pt_policy pt_policy_of(const pt_model *model) {
    assert(pt_model_market(model));
    const float *params = pt_model_params(model);
    return (pt_policy){
        .market = *pt_model_market(model),
        .mean = params + pt_model_tensor(model, 0, "running_mean")->offset,
        .variance = params + pt_model_tensor(model, 0, "running_var")->offset,
        .quantiles = (pt_model_output_size(model) / PT_ACTIONS - 1) / 2,
    };
}

bool pt_policy_sees_only_orders(const pt_policy *policy) {
    const float *variance = policy->variance + (size_t)policy->market.history * PT_BAR_FEATURES;
    for (int i = 0; i < PT_ACCOUNT_FEATURES; i++)
        if (variance[i] != 0 && i != PT_STATE_LONG_ORDERS && i != PT_STATE_SHORT_ORDERS)
            return false;
    return true;
}

/* The inner loops here and below have a fixed length and no branch, so that they vectorise. */
bool pt_policy_out_of_range(const pt_policy *policy, const float *row) {
    size_t count = (size_t)policy->market.history * PT_BAR_FEATURES, clamped = 0;
    for (size_t at = 0; at < count; at += PT_BAR_FEATURES) {
        const float *x = row + at, *mean = policy->mean + at, *variance = policy->variance + at;
        unsigned hits = 0;
        for (size_t i = 0; i < PT_BAR_FEATURES; i++) {
            float distance = x[i] - mean[i];
            hits += (variance[i] > 0) & (distance * distance >= CLAMP * CLAMP * variance[i]);
        }
        clamped += hits;
    }
    return 10 * clamped > count;
}

static bool may_open(const pt_market *market, const pt_account *account, double lots,
                     double opposite_lots) {
    return opposite_lots == 0 && account->free_margin > 0 &&
           ceil(lots / account->order_lots - 1e-6) < market->max_orders;
}

pt_choice pt_policy_choose(const pt_market *market, const pt_account *account, bool out_of_range,
                           const float expected[PT_ACTIONS]) {
    double longs = account->long_lots, shorts = account->short_lots;
    pt_choice choice = {
        .action = PT_HOLD,
        .out_of_range = out_of_range,
        .allowed = {[PT_BUY] = !out_of_range && may_open(market, account, longs, shorts),
                    [PT_SELL] = !out_of_range && may_open(market, account, shorts, longs),
                    [PT_CLOSE] = longs > 0 || shorts > 0,
                    [PT_HOLD] = true},
    };
    double best = expected[PT_HOLD];
    for (int action = PT_CLOSE; action >= PT_BUY; action--) { /* The order that settles ties. */
        double value = expected[action] - (action == PT_CLOSE ? 0 : market->min_edge_bp);
        if (!choice.allowed[action] || value <= best) continue;
        best = value;
        choice.action = (pt_action)action;
    }
    return choice;
}

pt_code pt_policy_check_output(const pt_policy *policy, const float *output, pt_error *err) {
    float poison[PT_ACTIONS] = {0}; /* x * 0 is NaN unless x is finite. */
    for (size_t at = 0; at < 1 + 2 * policy->quantiles; at++)
        for (size_t i = 0; i < PT_ACTIONS; i++) poison[i] += output[at * PT_ACTIONS + i] * 0;
    if (poison[0] + poison[1] + poison[2] + poison[3] == 0) return PT_OK;
    return pt_fail(err, PT_ERR_DEVICE, "the model's output is not finite");
}

pt_code pt_policy_decide(const pt_policy *policy, const pt_account *account, const float *row,
                         const float *output, pt_choice *choice, pt_error *err) {
    if (pt_policy_check_output(policy, output, err)) return err->code;
    *choice =
        pt_policy_choose(&policy->market, account, pt_policy_out_of_range(policy, row), output);
    return PT_OK;
}
