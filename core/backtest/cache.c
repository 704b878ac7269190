#include "core/backtest/cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/times.h"

enum { SIDES = 3 }; /* Short, nothing open, long. */

struct pt_cache {
    const pt_backtest_setup *setup;
    size_t input_size, output_size;
    size_t first, end;
    pt_cached slots[SIDES][PT_CACHE_BLOCK];
    size_t rows; /* In the next batch. */
    struct pending {
        pt_cached *slot;
        pt_query query;
        bool flat;
    } batch[PT_CACHE_BLOCK];
    float *inputs, *outputs, *room;
};

pt_cache *pt_cache_new(const pt_backtest_setup *setup) {
    pt_cache *c = calloc(1, sizeof *c);
    if (!c) return NULL;
    c->setup = setup;
    c->input_size = setup->forecaster->input_size;
    c->output_size = setup->forecaster->output_size;
    c->inputs = calloc(PT_CACHE_BLOCK * c->input_size, sizeof *c->inputs);
    c->outputs = calloc(PT_CACHE_BLOCK * c->output_size, sizeof *c->outputs);
    c->room = calloc(pt_forecaster_room(setup->forecaster), sizeof *c->room);
    if (c->inputs && c->outputs && c->room) return c;
    pt_cache_free(c);
    return NULL;
}

void pt_cache_free(pt_cache *c) {
    if (!c) return;
    free(c->inputs);
    free(c->outputs);
    free(c->room);
    free(c);
}

size_t pt_cache_start_block(pt_cache *c, size_t first) {
    memset(c->slots, 0, sizeof c->slots);
    c->first = first;
    c->end = c->setup->end - first < PT_CACHE_BLOCK ? c->setup->end : first + PT_CACHE_BLOCK;
    return c->end;
}

const pt_cached *pt_cache_ask(pt_cache *c, const pt_position *position, size_t t) {
    const pt_backtest_setup *setup = c->setup;
    pt_account account =
        pt_sim_account(setup->sim, position->orders ? position : &PT_POSITION_START, t);
    int side = (position->orders > 0) - (position->orders < 0);
    pt_cached wanted = {0}, *slot = &c->slots[1 + side][t - c->first];
    pt_account_values(wanted.account, &account);
    bool same = slot->known;
    for (size_t i = 0; i < PT_ACCOUNT_VALUES; i++) {
        /* A model without outlooks of its own works them out from the order counts. */
        bool counts = i == PT_ACCOUNT_LONG_ORDERS || i == PT_ACCOUNT_SHORT_ORDERS;
        if (!counts && !setup->forecaster->reads_account[i]) wanted.account[i] = 0;
        same &= wanted.account[i] == slot->account[i];
    }
    if (same) return slot;
    pt_query query = pt_backtest_ask(setup, position, t, c->inputs + c->rows * c->input_size);
    wanted.out_of_range = query.out_of_range;
    *slot = wanted;
    c->batch[c->rows++] = (struct pending){slot, query, side == 0};
    return slot;
}

static pt_code decide(const pt_cache *c, size_t row, pt_answer *answer, pt_error *err) {
    return pt_forecaster_decide(c->setup->forecaster, &c->batch[row].query,
                                c->outputs + row * c->output_size, c->room, answer, err);
}

pt_code pt_cache_compute(pt_cache *c, pt_error *err) {
    size_t rows = c->rows;
    c->rows = 0;
    if (pt_forecaster_run(c->setup->forecaster, c->inputs, rows, c->outputs, err)) return err->code;
    for (size_t row = 0; row < rows; row++) {
        pt_cached *slot = c->batch[row].slot;
        pt_answer answer;
        if (!(slot->known = decide(c, row, &answer, err) == PT_OK)) continue;
        for (pt_action a = 0; a < PT_ACTIONS; a++) slot->expected[a] = answer.outlooks[a].expected;
        const pt_outlook *buy = &answer.outlooks[PT_BUY];
        if (c->batch[row].flat)
            pt_calibration_quantiles(slot->buy_quantiles, buy->levels, buy->quantiles,
                                     answer.quantiles);
    }
    return PT_OK;
}

const pt_cached *pt_cache_get(pt_cache *c, const pt_position *position, size_t t, size_t ahead,
                              pt_error *err) {
    const pt_cached *outlooks = pt_cache_ask(c, position, t);
    if (outlooks->known) return outlooks;
    for (size_t next = t + 1; next < c->end && next - t <= ahead; next++)
        pt_cache_ask(c, position, next);
    if (pt_cache_compute(c, err)) return NULL;
    if (outlooks->known) return outlooks;
    decide(c, 0, &(pt_answer){0}, err); /* It was the first row. */
    pt_error_prefix(err, "on the bar of %s", pt_time_format(c->setup->sim->bars[t].time).text);
    return NULL;
}
