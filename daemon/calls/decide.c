#include "daemon/calls/decide.h"

#include <math.h>

#include "core/market/check.h"
#include "core/model/market_costs.h"
#include "daemon/calls/decision.h"

static void finish(pt_call *call, const float *output) {
    pt_decision *decision = call->decision;
    pt_answer answer;
    pt_error err;
    if (pt_forecaster_answer(&call->work.model->forecaster, &decision->query, output,
                             decision->outlook_values, &answer, &err))
        pt_call_refuse(call, PT_CODE(INVALID), err.message); /* A retry would fare no better. */
    else
        pt_decision_reply(call, &answer);
}

static pt_code read_account(pt_account *account, const Pareto__V1__Account *a, pt_error *err) {
    if (!a) return pt_fail(err, PT_ERR_INVALID, "account: a Decide must carry one");
    *account = (pt_account){a->balance,   a->equity,     a->free_margin, a->order_lots,
                            a->long_lots, a->short_lots, a->long_profit, a->short_profit};
    return pt_check_account(account, err);
}

static void *borrow(pt_arena *arena, size_t bytes, pt_error *err) {
    void *memory = pt_arena_alloc(arena, bytes);
    if (!memory) pt_fail(err, arena->failure, "bars: no room for them within limits.unpacked");
    return memory;
}

static pt_code check_inputs(const Pareto__V1__Bar *bar, const pt_input_names *wanted,
                            pt_error *err) {
    if (bar->n_inputs != wanted->count) {
        pt_fail(err, PT_ERR_INVALID, "inputs has %zu value%s, but ", bar->n_inputs,
                bar->n_inputs == 1 ? "" : "s");
        return pt_input_list(wanted, err);
    }
    for (size_t i = 0; i < wanted->count; i++)
        if (isinf(bar->inputs[i]))
            return pt_fail(err, PT_ERR_INVALID,
                           "the input %s is %g, but must be finite, or NaN where it is missing",
                           wanted->names[i], bar->inputs[i]);
    return PT_OK;
}

static const pt_bar *read_bars(const Pareto__V1__Decide *decide, const pt_input_names *inputs,
                               pt_arena *arena, pt_error *err) {
    pt_bar *bars = borrow(arena, decide->n_bars * sizeof *bars, err);
    if (!bars) return NULL;
    for (size_t i = 0; i < decide->n_bars; i++) {
        const Pareto__V1__Bar *b = decide->bars[i];
        bars[i] = (pt_bar){b->time, b->open, b->high, b->low, b->close, b->volume, 0, b->inputs};
        if (check_inputs(b, inputs, err) == PT_OK) continue;
        pt_error_prefix(err, "bars[%zu]", i);
        return NULL;
    }
    return pt_check_bars(bars, decide->n_bars, err) == PT_OK ? bars : NULL;
}

static pt_code reserve(pt_call *call, const Pareto__V1__Decide *decide, pt_error *err) {
    pt_work *w = &call->work;
    const pt_forecaster *f = &w->model->forecaster;
    w->rows = 1;
    w->input_floats = f->input_size;
    w->output_floats = f->output_size;
    w->cost = w->model->row_cost;
    w->finish = finish;
    return pt_decision_reserve(call, decide->stream, decide->symbol, f->quantiles, err);
}

static pt_code check_request(const Pareto__V1__Decide *decide, const pt_market *market,
                             pt_error *err) {
    if (!market)
        return pt_fail(err, PT_ERR_INVALID, "model: \"%s\" is not a trading model; use Infer",
                       decide->model);
    if (!(fabs(decide->cost_bp) <= PT_MOST_COST_BP))
        return pt_fail(err, PT_ERR_INVALID, "cost_bp is %g, but must be from -%d to %d",
                       decide->cost_bp, PT_MOST_COST_BP, PT_MOST_COST_BP);
    if (decide->continues && !*decide->stream)
        return pt_fail(err, PT_ERR_INVALID, "continues: the request names no stream");
    return pt_check_symbol(market, decide->symbol, err);
}

static const pt_table *table_of_history(const pt_series *series, pt_arena *arena, pt_error *err) {
    const pt_forecaster *f = series->forecaster;
    if (pt_check_history(&f->market, series->bars, series->count, err) != PT_OK) return NULL;
    pt_table *table = borrow(arena, pt_table_bytes(f->features, 1), err);
    if (table)
        pt_table_append(pt_table_init(table, f->features, 1), f->features, series->bars,
                        series->count);
    return table;
}

static const pt_table *table_of_stream(pt_call *call, const pt_series *series, pt_streams *streams,
                                       const pt_limits *limits, pt_error *err) {
    pt_decision *d = call->decision;
    pt_live_call *live = &d->live;
    const pt_table *table =
        pt_streams_take(streams, series, limits->streams, &call->following, live, err);
    if (!table) return NULL;
    call->turn = live->turn;
    live->generation = call->work.model->generation;
    const pt_bar *last = &series->bars[series->count - 1];
    live->time = last->time;
    live->close = last->close;
    live->flat = last->high == last->low;
    live->forecasts = d->answer.forecasts;
    /* Nothing is pending on a follower's first call, nor further ahead than the longest horizon. */
    const pt_features *f = series->forecaster->features;
    const size_t reach =
        live->turn && f->horizon_count ? f->horizons[f->horizon_count - 1] + PT_TABLE_OPEN_BARS : 0;
    const size_t earlier = live->bar - live->first;
    live->close_count = earlier < reach ? earlier : reach;
    for (size_t i = 0; i < live->close_count; i++) d->closes[i] = (last - earlier)[i].close;
    live->closes = d->closes;
    return table;
}

pt_code pt_decide_prepare(pt_call *call, const Pareto__V1__Decide *decide, pt_streams *streams,
                          const pt_limits *limits, pt_arena *arena, pt_error *err) {
    const pt_forecaster *f = &call->work.model->forecaster;
    pt_series series = {decide->stream,    decide->symbol,        f, NULL, decide->n_bars,
                        decide->continues, call->work.model->name};
    pt_account account;
    if (check_request(decide, call->work.model->market, err) != PT_OK ||
        read_account(&account, decide->account, err) != PT_OK ||
        !(series.bars = read_bars(decide, &f->features->inputs, arena, err)) ||
        reserve(call, decide, err) != PT_OK)
        return err->code;
    /* Last, because it changes the stream. */
    const pt_table *table = *series.stream ? table_of_stream(call, &series, streams, limits, err)
                                           : table_of_history(&series, arena, err);
    if (!table) return err->code;
    double cost_bp = decide->cost_bp != 0
                         ? decide->cost_bp
                         : pt_model_symbol_cost_bp(call->work.model->model, decide->symbol);
    call->decision->query =
        pt_forecaster_ask(f, table, pt_table_count(table) - 1, &account, cost_bp, call->work.input);
    call->decision->bar = series.bars[series.count - 1];
    call->decision->bar.inputs = NULL; /* They end with the request. */
    return PT_OK;
}
