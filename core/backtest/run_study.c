#include "core/backtest/run_study.h"

#include <stdlib.h>
#include <string.h>

#include "core/backtest/range.h"
#include "core/backtest/replay.h"
#include "core/market/check.h"
#include "core/model/runs.h"

/* The folds share one scorecard for each market, and one first bar. */
static pt_code check_folds(const pt_study *study, pt_error *err) {
    for (const pt_study_fold *f = study->folds; f < study->folds + study->fold_count; f++)
        if (!pt_model_market(f->model))
            return pt_fail(err, PT_ERR_INVALID, "the model is not a trading model");
    const pt_features *last = pt_model_features(study->model);
    for (const pt_study_fold *f = study->folds; f + 1 < study->folds + study->fold_count; f++) {
        const pt_features *own = pt_model_features(f->model);
        if (f->from >= f->to || f->to != f[1].from)
            return pt_fail(err, PT_ERR_INVALID, "each fold must begin where the last one ends");
        if (own->bars_needed != last->bars_needed || own->horizon_count != last->horizon_count ||
            memcmp(own->horizons, last->horizons, own->horizon_count * sizeof *own->horizons) != 0)
            return pt_fail(err, PT_ERR_INVALID, "the folds' models differ in history or horizons");
    }
    return PT_OK;
}

static pt_code open_market(pt_study *study, size_t index, pt_error *err) {
    const pt_bar_file *file = study->basket->members[index].file;
    for (size_t i = 0; i < study->fold_count; i++)
        if (pt_input_check(&pt_model_features(study->folds[i].model)->inputs, file, err))
            return pt_basket_blame(study->basket, index, err);
    const size_t known = pt_bars_find(file->bars, file->count, study->options.to);
    const pt_costs costs = pt_basket_costs(study->basket, index, study->model, known);
    if (pt_seen_check_shift(pt_basket_record(study->basket, index, study->model), file, err) ||
        pt_bar_file_check_jumps(file, err) ||
        pt_sim_init_until(&study->sims[index], file->bars, file->count, known, &costs, err) ||
        pt_rollover_find(&study->rollovers[index], file->bars, file->count, known,
                         file->timeframe_seconds, err))
        return pt_basket_blame(study->basket, index, err);
    return PT_OK;
}

static pt_code run_period(pt_study *study, pt_period *period, pt_error *err) {
    int64_t from = INT64_MAX, to = INT64_MIN;
    for (const pt_market_run *m = period->markets; m < period->markets + period->count; m++) {
        const pt_bar *bars = m->sim->bars;
        if (pt_check_history(pt_model_market(study->model), bars, m->sim->count, err))
            return pt_basket_blame(study->basket, m->index, err);
        if (bars[m->first].time < from) from = bars[m->first].time;
        if (bars[m->end].time > to) to = bars[m->end].time;
    }
    if (pt_replay(study, period, err)) return err->code;
    return pt_period_finish(period,
                            pt_runs_count(study->model, study->options.other_runs, from, to), err);
}

static pt_code run(pt_study *study, const pt_study_fold *folds, size_t count, pt_error *err) {
    if (pt_basket_check(study->basket, err)) return err->code;
    study->folds = calloc(count, sizeof *study->folds);
    study->sims = calloc(study->basket->count, sizeof *study->sims);
    study->rollovers = calloc(study->basket->count, sizeof *study->rollovers);
    if (!study->folds || !study->sims || !study->rollovers) return pt_fail_memory(err);
    memcpy(study->folds, folds, count * sizeof *folds);
    study->fold_count = count;
    study->model = folds[count - 1].model;
    if (check_folds(study, err) || pt_seen_read(&study->seen, study->model, err)) return err->code;
    for (size_t i = 0; i < study->basket->count; i++)
        if (open_market(study, i, err)) return err->code;
    if (pt_range_choose(study, err)) return err->code;
    study->device = pt_device_open(
        &(pt_device_options){.backend = study->options.backend, .warnings = stderr}, err);
    if (!study->device) return err->code;
    for (size_t i = 0; i < study->period_count; i++)
        if (run_period(study, &study->periods[i], err)) return err->code;
    return PT_OK;
}

pt_code pt_study_run(pt_study *study, const pt_model *model, const pt_basket *basket,
                     const pt_study_options *options, pt_error *err) {
    *study = (pt_study){.basket = basket, .options = *options};
    return run(study, &(pt_study_fold){model, INT64_MIN, .to = INT64_MAX}, 1, err);
}

pt_code pt_study_join(pt_study *study, const pt_study_fold *folds, size_t count,
                      const pt_basket *basket, const pt_study_options *options, pt_error *err) {
    *study = (pt_study){.basket = basket, .options = *options, .walk_forward = true};
    if (!count) return pt_fail(err, PT_ERR_INVALID, "there is no fold");
    study->options.from = folds[0].from;
    study->options.to = folds[count - 1].to;
    return run(study, folds, count, err);
}

void pt_study_free(pt_study *study) {
    for (size_t i = 0; i < study->period_count; i++) pt_period_free(&study->periods[i]);
    pt_forecaster_close(&study->forecaster);
    pt_device_close(study->device);
    for (size_t i = 0; study->sims && study->rollovers && i < study->basket->count; i++) {
        pt_sim_free(&study->sims[i]);
        pt_rollover_free(&study->rollovers[i]);
    }
    free(study->rollovers);
    free(study->sims);
    free(study->folds);
    pt_seen_free(&study->seen);
}
