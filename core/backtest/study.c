#include "core/backtest/study.h"

#include <stdlib.h>

#include "base/clamp.h"
#include "base/times.h"
#include "core/market/check.h"

static pt_code select_bars(const pt_study *study, const pt_study_options *options, size_t *first,
                           size_t *end, pt_error *err) {
    const pt_bar *bars = study->sim.bars;
    size_t count = study->sim.count, needed = pt_model_market(study->model)->bars_needed;
    if (count < needed + PT_SIM_STEP_BARS)
        return pt_fail(err, PT_ERR_MORE_BARS, "a backtest needs %zu bars, but there are %zu",
                       needed + PT_SIM_STEP_BARS, count);
    *first =
        pt_clamp(pt_bars_find(bars, count, options->from), needed - 1, count - PT_SIM_STEP_BARS);
    *end = pt_clamp(pt_bars_find(bars, count, options->to), needed - 1, count - PT_SIM_STEP_BARS);
    if (*first >= *end)
        return pt_fail(err, PT_ERR_INVALID,
                       PT_NAMED("from") " and " PT_NAMED(
                           "to") " leave no bar "
                                 "to decide on; those from %s to %s have the history before them "
                                 "and the fill after them",
                       pt_time_format(bars[needed - 1].time).text,
                       pt_time_format(bars[count - PT_SIM_STEP_BARS - 1].time).text);
    if (options->from != INT64_MIN || pt_seen_narrow(&study->seen, bars, first, end) ||
        options->to != INT64_MAX)
        return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "the model was trained or validated on all of these bars; give later "
                   "ones, or " PT_NAMED("from") " %s for an in-sample result",
                   pt_time_format(bars[*first].time).text);
}

static pt_code buy_and_hold(pt_backtest *run, const pt_backtest_setup *setup, pt_error *err) {
    if (pt_ledger_init(&run->ledger, setup->sim, setup->first, setup->end, err)) return err->code;
    for (size_t t = setup->first; t < setup->end; t++)
        pt_ledger_step(&run->ledger, t == setup->first ? PT_BUY : PT_HOLD);
    pt_ledger_finish(&run->ledger);
    run->statistics = pt_statistics_of(&run->ledger);
    return PT_OK;
}

static pt_code add_period(pt_study *study, size_t first, size_t end, pt_error *err) {
    pt_period *period = &study->periods[study->period_count++];
    period->setup = (pt_backtest_setup){&study->forecaster,  &study->sim, study->table, first, end,
                                        study->present_costs};
    period->seen_bars = pt_seen_count(&study->seen, study->sim.bars, first, end);
    if (buy_and_hold(&period->buy_and_hold, &period->setup, err)) return err->code;
    return pt_backtest_run(&period->setup, &study->forecaster.market.min_edge_bp, 1, &period->model,
                           &period->calibration, err);
}

static pt_code open_model(pt_study *study, const char *backend, pt_error *err) {
    study->device = pt_device_open(&(pt_device_options){.backend = backend}, err);
    if (!study->device) return err->code;
    return pt_forecaster_open(&study->forecaster, study->model, PT_HEAD_OUTLOOKS, study->device,
                              err);
}

pt_code pt_study_run(pt_study *study, const pt_model *model, const pt_bar_file *file,
                     const pt_study_options *options, pt_error *err) {
    *study = (pt_study){.model = model, .present_costs = pt_costs_any(&options->costs)};
    const pt_market *market = pt_model_market(model);
    if (!market) return pt_fail(err, PT_ERR_INVALID, "the model is not a trading model");
    pt_costs costs =
        pt_costs_inherit(&options->costs, json_object_get(pt_model_training(model), "costs"),
                         market, file->bars, file->count);
    size_t first = 0, end = 0;
    if (pt_seen_check_clock(model, file, err) || pt_seen_read(&study->seen, model, err) ||
        pt_sim_init(&study->sim, file->bars, file->count, &costs, err) ||
        select_bars(study, options, &first, &end, err) ||
        pt_check_history(market, file->bars, file->count, err) ||
        open_model(study, options->backend, err))
        return err->code;
    study->table = pt_table_of(study->forecaster.features, file->bars, end);
    if (!study->table) return pt_fail_memory(err);
    size_t unseen_first = first, unseen_end = end;
    if (pt_seen_narrow(&study->seen, file->bars, &unseen_first, &unseen_end) &&
        unseen_end - unseen_first < end - first && add_period(study, unseen_first, unseen_end, err))
        return err->code;
    return add_period(study, first, end, err);
}

void pt_study_free(pt_study *study) {
    for (size_t i = 0; i < study->period_count; i++) {
        pt_backtest_free(&study->periods[i].model);
        pt_backtest_free(&study->periods[i].buy_and_hold);
    }
    free(study->table);
    pt_forecaster_close(&study->forecaster);
    pt_device_close(study->device);
    pt_sim_free(&study->sim);
    pt_seen_free(&study->seen);
}
