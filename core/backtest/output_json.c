#include <stdlib.h>

#include "base/json_number.h"
#include "base/times.h"
#include "core/backtest/doubts.h"
#include "core/backtest/output.h"
#include "core/backtest/wording.h"
#include "core/forecast/scorecard_output.h"

/* Adds the keys of `more` to the object and takes both; NULL if either is. */
static json_t *merge(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0) return object;
    json_decref(object);
    return NULL;
}

/* Likewise for an item of a list. */
static json_t *append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0) return list;
    json_decref(list);
    return NULL;
}

static json_t *time_json(int64_t time) { return json_string(pt_time_format(time).text); }

static json_t *levels_json(const double values[PT_LEVELS]) {
    json_t *list = json_array();
    for (size_t i = 0; i < PT_LEVELS; i++) list = append(list, json_real(values[i]));
    return list;
}

static json_t *calibration_json(const pt_calibration *calibration) {
    return json_pack("{sI so so so so}", "bars", (json_int_t)calibration->bars, "pinball_bp",
                     pt_json_number(calibration->pinball_bp), "constant_pinball_bp",
                     pt_json_number(calibration->constant_pinball_bp), "levels",
                     levels_json(pt_calibration_levels), "coverage",
                     levels_json(calibration->coverage));
}

static json_t *verdict_json(const pt_study *study, const pt_outcome *outcome) {
    char *text = pt_wording_text(pt_wording_verdict, study, outcome);
    json_t *verdict = json_string(text);
    free(text);
    return verdict;
}

static json_t *names_json(const pt_input_names *inputs) {
    json_t *list = json_array();
    for (size_t i = 0; i < inputs->count; i++) list = append(list, json_string(inputs->names[i]));
    return list;
}

static json_t *months_json(const pt_equity *equity) {
    json_t *list = json_array();
    pt_month m;
    for (size_t step = 0; pt_equity_next_month(equity, &step, &m);)
        list = append(list,
                      json_pack("{so so so}", "month", json_sprintf("%04d-%02d", m.year, m.month),
                                "return", pt_json_number(m.start > 0 ? m.end / m.start - 1 : NAN),
                                "net_profit", pt_json_number(m.end - m.start)));
    return list;
}

static json_t *costs_json(const pt_statistics *statistics) {
    json_t *list = json_array();
    pt_profit_at_cost steps[PT_COST_STEPS];
    pt_statistics_by_cost(statistics, steps);
    for (size_t i = 0; statistics->orders && i < PT_COST_STEPS; i++)
        list = append(list, json_pack("{so so}", "cost_bp", pt_json_number(steps[i].cost_bp),
                                      "net_bp", pt_json_number(steps[i].net_bp)));
    return list;
}

static json_t *outcome_json(const pt_study *study, const pt_outcome *o) {
    /* clang-format off */
    json_t *context = json_pack("{so so sI so so so sI so so so so so}",
        "t_outside_rollover", pt_json_number(o->model.edge.t_profit),
        "t_beyond_holding", pt_json_number(o->model.edge.t_beyond_holding),
        "runs", (json_int_t)o->runs,
        "first_bar", time_json(o->first_time),
        "last_bar", time_json(o->last_time),
        "seen_bars", study->seen.partial ? json_null() : json_integer((json_int_t)o->seen_bars),
        "out_of_range_bars", (json_int_t)o->out_of_range_bars,
        "verdict", verdict_json(study, o),
        "profit_by_cost", costs_json(&o->model.statistics),
        "months", months_json(&o->model.equity),
        "calibration", calibration_json(&o->calibration),
        "buy_and_hold", pt_statistics_to_json(&o->buy_and_hold.statistics));
    /* clang-format on */
    return merge(pt_statistics_to_json(&o->model.statistics), context);
}

static json_t *market_json(const pt_study *study, const pt_market_run *m) {
    return merge(outcome_json(study, &m->outcome),
                 json_pack("{so so}", "costs", pt_costs_to_json(&m->sim->costs), "forecasts",
                           pt_scorecard_to_json(&m->forecasts)));
}

/* Each cost on which all markets agree; null for the others. */
static json_t *common_costs_json(const pt_period *period) {
    json_t *common = pt_costs_to_json(&period->markets->sim->costs), *value;
    for (size_t i = 1; i < period->count; i++) {
        json_t *own = pt_costs_to_json(&period->markets[i].sim->costs);
        const char *key;
        json_object_foreach(common, key, value) {
            if (!json_equal(value, json_object_get(own, key)))
                json_object_set_new(common, key, json_null());
        }
        json_decref(own);
    }
    return common;
}

static json_t *period_json(const pt_study *study, const pt_period *period) {
    if (study->basket->count == 1) return market_json(study, period->markets);
    json_t *markets = json_array();
    for (const pt_market_run *m = period->markets; m < period->markets + period->count; m++)
        markets = append(markets, merge(json_pack("{ss}", "name", m->name), market_json(study, m)));
    return merge(outcome_json(study, &period->outcome),
                 json_pack("{so so so}", "costs", common_costs_json(period), "forecasts",
                           pt_tally_to_json(&period->forecasts), "markets", markets));
}

static json_t *model_json(const pt_study *study, const pt_model *model) {
    double min_edge_bp =
        pt_study_explores(study) ? study->options.min_edge_bp : pt_model_market(model)->min_edge_bp;
    return json_pack("{ss sO? sf}", "model_version", pt_model_version(model), "seen",
                     json_object_get(pt_model_training(model), "seen"), "min_edge", min_edge_bp);
}

static json_t *folds_json(const pt_study *study) {
    json_t *list = json_array();
    for (const pt_study_fold *f = study->folds; f < study->folds + study->fold_count; f++) {
        json_t *fold =
            json_pack("{so so sI so sO?}", "from", time_json(f->from), "to", time_json(f->to),
                      "orders", (json_int_t)f->orders, "net_bp", pt_json_number(f->net_bp),
                      "inputs", json_object_get(pt_model_training(f->model), "inputs"));
        list = append(list, merge(fold, model_json(study, f->model)));
    }
    return json_pack("{so}", "folds", list);
}

json_t *pt_output_json(const pt_study *study) {
    json_t *all = merge(period_json(study, pt_study_asked(study)), model_json(study, study->model));
    json_t *held_out = study->period_count > 1 ? period_json(study, study->periods) : json_null();
    const pt_doubts doubts = pt_doubts_of(study);
    all = merge(all, json_pack("{sb so so so}", "exploring", pt_study_explores(study), "held_out",
                               held_out, "leaks", names_json(&doubts.leaks), "suspects",
                               names_json(&doubts.suspects)));
    return study->walk_forward ? merge(all, folds_json(study)) : all;
}
