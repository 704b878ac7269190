#include "core/journal/replay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/market/bar_file.h"
#include "core/market/check.h"

/* As a share of the largest figure. History beyond bars_wanted may move one by a fifth of this, and
 * another device by less. */
static const float tolerance = 0.01f;

struct pt_replay {
    const pt_model *model;
    const pt_bar *bars;
    size_t count;
    pt_device *device;
    pt_forecaster forecaster;
    pt_table *whole;
    pt_table *part; /* Of the bars from part_first on, as a stream would hold them. */
    size_t part_first;
    float *row, *output, *room;
};

static pt_code prepare(pt_replay *r, pt_error *err) {
    const pt_market *market = pt_model_market(r->model);
    if (!market) return pt_fail(err, PT_ERR_INVALID, "the model is not a trading model");
    if (pt_check_history(market, r->bars, r->count, err) ||
        !(r->device = pt_device_open(&(pt_device_options){.backend = "cpu"}, err)) ||
        pt_forecaster_open(&r->forecaster, r->model, PT_HEADS, r->device, err))
        return err->code;
    const pt_forecaster *f = &r->forecaster;
    r->whole = pt_table_of(f->features, r->bars, r->count);
    r->part = malloc(pt_table_bytes(f->features, 1));
    r->part_first = SIZE_MAX;
    r->row = calloc(f->input_size + f->output_size + pt_forecaster_room(f), sizeof *r->row);
    if (!r->whole || !r->part || !r->row) return pt_fail_memory(err);
    r->output = r->row + f->input_size;
    r->room = r->output + f->output_size;
    return PT_OK;
}

pt_replay *pt_replay_new(const pt_model *model, const pt_bar *bars, size_t count, pt_error *err) {
    pt_replay *r = malloc(sizeof *r);
    if (!r) {
        pt_fail_memory(err);
        return NULL;
    }
    *r = (pt_replay){.model = model, .bars = bars, .count = count};
    if (prepare(r, err) == PT_OK) return r;
    pt_replay_free(r);
    return NULL;
}

void pt_replay_free(pt_replay *r) {
    if (!r) return;
    pt_forecaster_close(&r->forecaster);
    pt_device_close(r->device);
    free(r->whole);
    free(r->part);
    free(r->row);
    free(r);
}

static pt_code decide(pt_replay *r, const pt_table *table, size_t t, const pt_entry *e,
                      pt_answer *answer, pt_error *err) {
    const pt_forecaster *f = &r->forecaster;
    const pt_query query = pt_forecaster_ask(f, table, t, &e->account, e->cost_bp, r->row);
    if (pt_forecaster_run(f, r->row, 1, r->output, err)) return err->code;
    return pt_forecaster_answer(f, &query, r->output, r->room, answer, err);
}

/* On only as many bars up to t as the daemon had. */
static pt_code decide_as_live(pt_replay *r, size_t t, const pt_entry *e, pt_answer *answer,
                              pt_error *err) {
    const size_t first = t + 1 - e->bars_used;
    if (first != r->part_first || pt_table_count(r->part) > e->bars_used)
        pt_table_init(r->part, r->forecaster.features, 1);
    r->part_first = first;
    const size_t held = pt_table_count(r->part);
    if (held < e->bars_used)
        pt_table_append(r->part, r->forecaster.features, r->bars + first + held,
                        e->bars_used - held);
    return decide(r, r->part, e->bars_used - 1, e, answer, err);
}

static float largest_of(const float *values, size_t count) {
    float largest = 0;
    for (size_t i = 0; i < count; i++) largest = fmaxf(largest, fabsf(values[i]));
    return largest;
}

static bool agrees(const pt_answer *answer, const pt_entry *e) {
    bool same = answer->choice.action == e->action && answer->forecast_count == e->forecast_count;
    float largest = 0;
    for (const pt_outlook *o = answer->outlooks; o < answer->outlooks + PT_ACTIONS; o++)
        largest = fmaxf(largest, largest_of(o->quantiles, answer->quantiles));
    for (pt_action a = 0; a < PT_ACTIONS; a++)
        same &= fabsf(answer->outlooks[a].expected - e->expected[a]) <= tolerance * largest;
    for (size_t k = 0; same && k < e->forecast_count; k++)
        for (pt_price p = 0; p < PT_PRICES; p++) {
            const float *own = answer->forecasts[k].quantiles[p];
            largest = largest_of(own, PT_FORECAST_LEVELS);
            for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
                same &= fabsf(own[i] - e->forecasts[k].quantiles[p][i]) <= tolerance * largest;
        }
    return same;
}

/* A client may have held its prices as floats. */
static bool is_same_bar(const pt_bar *a, const pt_bar *b) {
    const double off = fabs(a->open - b->open) + fabs(a->high - b->high) + fabs(a->low - b->low) +
                       fabs(a->close - b->close);
    return off <= 3e-7 * a->close;
}

static pt_code judge(pt_replay *r, const pt_entry *e, pt_replay_outcome *outcome,
                     pt_action *backtest, pt_error *err) {
    const size_t t = pt_bars_find(r->bars, r->count, e->bar.time);
    const bool in_file =
        t < r->count && r->bars[t].time == e->bar.time && t + 1 >= r->forecaster.market.bars_needed;
    *outcome = strcmp(e->version, pt_model_version(r->model)) != 0 ? PT_REPLAY_OTHER_VERSION
               : !in_file                                          ? PT_REPLAY_NOT_IN_FILE
               : !is_same_bar(&r->bars[t], &e->bar)                ? PT_REPLAY_OTHER_PRICES
                                                                   : PT_REPLAY_SAME;
    if (*outcome != PT_REPLAY_SAME) return PT_OK;
    pt_answer answer = {0};
    if (decide(r, r->whole, t, e, &answer, err)) return err->code;
    *backtest = answer.choice.action;
    if (agrees(&answer, e)) return PT_OK;
    *outcome = e->bars_used > answer.bars_used ? PT_REPLAY_NOT_IN_FILE : PT_REPLAY_DIFFERENT;
    if (e->bars_used >= answer.bars_used) return PT_OK;
    if (decide_as_live(r, t, e, &answer, err)) return err->code;
    if (agrees(&answer, e))
        *outcome = *backtest == e->action ? PT_REPLAY_SAME_ACTION : PT_REPLAY_LESS_HISTORY;
    return PT_OK;
}

void pt_replay_tally_join(pt_replay_tally *sum, const pt_replay_tally *more) {
    const pt_replay_tally before = *sum;
    if (pt_replay_differing(more) &&
        (!pt_replay_differing(sum) || more->first_time < sum->first_time))
        *sum = *more;
    for (size_t i = 0; i < PT_REPLAY_OUTCOMES; i++)
        sum->counts[i] = before.counts[i] + more->counts[i];
}

pt_code pt_replay_compare(pt_replay *r, const pt_entry *e, pt_replay_tally *tally, pt_error *err) {
    pt_replay_tally one = {
        .first_time = e->bar.time, .first_live = e->action, .first_backtest = e->action};
    if (judge(r, e, &one.first_outcome, &one.first_backtest, err)) return err->code;
    one.counts[one.first_outcome] = 1;
    pt_replay_tally_join(tally, &one);
    return PT_OK;
}
