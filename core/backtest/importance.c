#include "core/backtest/importance.h"

#include <stdlib.h>

#include "core/market/state.h"

enum { SAMPLES = 128 };

/* Inputs from `first` up to `end`, `step` apart. */
typedef struct {
    size_t first, end, step;
} input_set;

typedef struct {
    const pt_backtest_setup *setup;
    float *inputs, *outputs;
} probe;

typedef struct {
    float expected, quantiles[PT_LEVELS];
} outlook;

static pt_code forecast_without(const probe *p, input_set hidden, outlook outlooks[SAMPLES],
                                pt_error *err) {
    const pt_backtest_setup *setup = p->setup;
    const pt_policy *policy = &setup->policy;
    size_t history = policy->market.history;
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t t = setup->first + i * (setup->end - setup->first) / SAMPLES;
        float *row = p->inputs + i * pt_state_size(history);
        pt_account account = pt_sim_account(setup->sim, &PT_POSITION_START, t);
        pt_state_fill(row, setup->features + t * PT_BAR_FEATURES, history, &account);
        for (size_t k = hidden.first; k < hidden.end; k += hidden.step) row[k] = policy->mean[k];
    }
    const pt_batch batch = {.rows = SAMPLES, .inputs = {p->inputs}};
    if (pt_net_run(setup->net, 0, &batch, p->outputs, err)) return err->code;
    for (size_t i = 0; i < SAMPLES; i++) {
        const float *output = p->outputs + i * pt_policy_output_size(policy);
        if (pt_policy_check_output(policy, output, err)) return err->code;
        outlooks[i].expected = output[PT_BUY];
        pt_calibration_quantiles(outlooks[i].quantiles, pt_policy_levels(policy, output, PT_BUY),
                                 pt_policy_quantiles(policy, output, PT_BUY), policy->quantiles);
    }
    return PT_OK;
}

static pt_code measure(const probe *p, const outlook usual[SAMPLES], input_set hidden,
                       double *change_bp, pt_error *err) {
    outlook changed[SAMPLES];
    if (forecast_without(p, hidden, changed, err)) return err->code;
    double sum = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        sum += fabsf(changed[i].expected - usual[i].expected);
        for (size_t k = 0; k < PT_LEVELS; k++)
            sum += fabsf(changed[i].quantiles[k] - usual[i].quantiles[k]);
    }
    *change_bp = sum / (SAMPLES * (1 + PT_LEVELS));
    return PT_OK;
}

static pt_code measure_all(pt_importance *importance, const probe *p, pt_error *err) {
    size_t history = p->setup->policy.market.history, end = history * PT_BAR_FEATURES;
    outlook usual[SAMPLES];
    if (forecast_without(p, (input_set){0}, usual, err)) return err->code;
    for (size_t i = 0; i < PT_BAR_FEATURES; i++)
        if (measure(p, usual, (input_set){i, end, PT_BAR_FEATURES}, &importance->features[i], err))
            return err->code;
    importance->bars_per_age = (history + PT_IMPORTANCE_AGES - 1) / PT_IMPORTANCE_AGES;
    size_t group = importance->bars_per_age * PT_BAR_FEATURES;
    for (size_t first = 0; first < end; first += group) {
        input_set bars = {first, first + group < end ? first + group : end, 1};
        if (measure(p, usual, bars, &importance->ages[importance->age_count++], err))
            return err->code;
    }
    return PT_OK;
}

pt_code pt_importance_measure(pt_importance *importance, const pt_backtest_setup *setup,
                              pt_error *err) {
    *importance = (pt_importance){0};
    probe p = {setup, calloc(SAMPLES * pt_state_size(setup->policy.market.history), sizeof(float)),
               calloc(SAMPLES * pt_policy_output_size(&setup->policy), sizeof(float))};
    pt_code rc = p.inputs && p.outputs ? measure_all(importance, &p, err) : pt_fail_memory(err);
    free(p.inputs);
    free(p.outputs);
    return rc;
}
