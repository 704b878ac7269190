#include "core/backtest/cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/times.h"
#include "core/market/state.h"

enum { SIDES = 3 }; /* Short, nothing open, long. */

struct pt_cache {
    const pt_backtest_setup *setup;
    size_t input_size, output_size;
    size_t first, end;
    pt_cached slots[SIDES][PT_CACHE_BLOCK];
    size_t rows; /* In the next batch. */
    struct {
        pt_cached *slot;
        bool flat;
    } batch[PT_CACHE_BLOCK];
    float *inputs, *outputs;
};

pt_cache *pt_cache_new(const pt_backtest_setup *setup) {
    pt_cache *f = calloc(1, sizeof *f);
    if (!f) return NULL;
    f->setup = setup;
    f->input_size = pt_state_size(setup->policy.market.history);
    f->output_size = pt_policy_output_size(&setup->policy);
    f->inputs = calloc(PT_CACHE_BLOCK * f->input_size, sizeof *f->inputs);
    f->outputs = calloc(PT_CACHE_BLOCK * f->output_size, sizeof *f->outputs);
    if (f->inputs && f->outputs) return f;
    pt_cache_free(f);
    return NULL;
}

void pt_cache_free(pt_cache *f) {
    if (!f) return;
    free(f->inputs);
    free(f->outputs);
    free(f);
}

size_t pt_cache_start_block(pt_cache *f, size_t first) {
    memset(f->slots, 0, sizeof f->slots);
    f->first = first;
    f->end = f->setup->end - first < PT_CACHE_BLOCK ? f->setup->end : first + PT_CACHE_BLOCK;
    return f->end;
}

const pt_cached *pt_cache_ask(pt_cache *f, const pt_position *position, size_t t) {
    const pt_backtest_setup *setup = f->setup;
    /* With nothing open every balance gives the same values, and a ruined one would give none. */
    pt_account account =
        pt_sim_account(setup->sim, position->orders ? position : &PT_POSITION_START, t);
    const float *variance = setup->policy.variance + f->input_size - PT_ACCOUNT_FEATURES;
    int side = (position->orders > 0) - (position->orders < 0);
    pt_cached wanted = {0}, *slot = &f->slots[1 + side][t - f->first];
    pt_state_account(wanted.account, &account);
    bool same = slot->known;
    for (size_t i = 0; i < PT_ACCOUNT_FEATURES; i++) {
        if (variance[i] == 0) wanted.account[i] = 0;
        same &= wanted.account[i] == slot->account[i];
    }
    if (same) return slot;
    float *input = f->inputs + f->rows * f->input_size;
    pt_state_fill(input, setup->features + t * PT_BAR_FEATURES, setup->policy.market.history,
                  &account);
    wanted.out_of_range = pt_policy_out_of_range(&setup->policy, input);
    *slot = wanted;
    f->batch[f->rows].slot = slot;
    f->batch[f->rows++].flat = side == 0;
    return slot;
}

pt_code pt_cache_compute(pt_cache *f, pt_error *err) {
    const pt_policy *policy = &f->setup->policy;
    const pt_batch batch = {.rows = f->rows, .inputs = {f->inputs}};
    f->rows = 0;
    if (batch.rows > 0 && pt_net_run(f->setup->net, 0, &batch, f->outputs, err)) return err->code;
    for (size_t row = 0; row < batch.rows; row++) {
        const float *output = f->outputs + row * f->output_size;
        pt_cached *slot = f->batch[row].slot;
        slot->known = pt_policy_check_output(policy, output, err) == PT_OK;
        memcpy(slot->expected, output, sizeof slot->expected);
        if (f->batch[row].flat)
            pt_calibration_quantiles(slot->buy_quantiles, pt_policy_levels(policy, output, PT_BUY),
                                     pt_policy_quantiles(policy, output, PT_BUY),
                                     policy->quantiles);
    }
    return PT_OK;
}

const pt_cached *pt_cache_get(pt_cache *f, const pt_position *position, size_t t, size_t ahead,
                              pt_error *err) {
    const pt_cached *forecast = pt_cache_ask(f, position, t);
    if (forecast->known) return forecast;
    for (size_t next = t + 1; next < f->end && next - t <= ahead; next++)
        pt_cache_ask(f, position, next);
    if (pt_cache_compute(f, err)) return NULL;
    if (forecast->known) return forecast;
    pt_policy_check_output(&f->setup->policy, f->outputs, err); /* It was the first row. */
    pt_error_prefix(err, "on the bar of %s", pt_time_format(f->setup->sim->bars[t].time).text);
    return NULL;
}
