#include "core/train/trading.h"

#include <string.h>

#include "base/times.h"
#include "core/market/indicators.h"
#include "core/market/state.h"
#include "core/train/summary.h"

static const json_t *recorded(const pt_run *run, const char *key) {
    return run->resumed ? json_object_get(pt_model_training(run->resumed), key) : NULL;
}

static pt_code name_symbol(pt_market *market, const char *symbol, pt_error *err) {
    if (!*symbol || strlen(symbol) >= sizeof market->symbol)
        return pt_fail(err, PT_ERR_USAGE,
                       PT_NAMED("symbol") " takes from 1 to %zu bytes, or \"any\"",
                       sizeof market->symbol - 1);
    snprintf(market->symbol, sizeof market->symbol, "%s", strcasecmp(symbol, "any") ? symbol : "");
    return PT_OK;
}

static pt_code describe_market(pt_market *market, const pt_run *run, const pt_trading_job *job,
                               pt_error *err) {
    int64_t timeframe = job->file->timeframe_seconds;
    *market = (pt_market){.history = run->preset->history,
                          .timeframe_seconds = (uint32_t)timeframe,
                          .max_orders = run->preset->max_orders,
                          .discount = run->preset->discount};
    if (job->symbol && name_symbol(market, job->symbol, err)) return err->code;
    if (!run->resumed) return PT_OK;
    const pt_market *old = pt_model_market(run->resumed);
    if (!old) return pt_fail(err, PT_ERR_INVALID, "the resumed model is not a trading model");
    if (old->timeframe_seconds != timeframe)
        return pt_fail(err, PT_ERR_INVALID, "the resumed model reads bars of %s, not of %s",
                       pt_time_format_span(old->timeframe_seconds).text,
                       pt_time_format_span(timeframe).text);
    if (!job->symbol) memcpy(market->symbol, old->symbol, sizeof market->symbol);
    /* Its normalisation stays, and would not fit another market's prices. */
    if (strcasecmp(market->symbol, old->symbol) != 0)
        return pt_fail(err, PT_ERR_INVALID,
                       "the resumed model is for another " PT_NAMED("symbol") ": %s",
                       *old->symbol ? old->symbol : "any");
    if (market->history != old->history)
        return pt_fail(err, PT_ERR_INVALID,
                       "the resumed model's market.history is %u, and stays so", old->history);
    return pt_seen_check_clock(run->resumed, job->file, err);
}

pt_code pt_trading_data_init(pt_trading_data *data, const pt_run *run, const pt_trading_job *job,
                             pt_error *err) {
    *data = (pt_trading_data){.history.sim = &data->sim, .dates = job->dates};
    /* Else the default split would train on what the user had set aside for the test. */
    if (json_is_true(recorded(run, "interrupted")) && !pt_dates_any(&job->dates))
        data->dates = pt_dates_from_json(recorded(run, "dates"));
    pt_history *history = &data->history;
    const pt_bar_file *file = job->file;
    if (describe_market(&history->market, run, job, err) ||
        (run->resumed && pt_seen_read(&data->seen, run->resumed, err)) ||
        pt_split_by_time(&history->parts, file, pt_state_bars_needed(&history->market),
                         &data->dates, &data->seen, err))
        return err->code;
    pt_costs costs = pt_costs_inherit(&job->costs, recorded(run, "costs"), &history->market,
                                      file->bars, file->count);
    if (pt_sim_init(&data->sim, file->bars, file->count, &costs, err)) return err->code;
    history->features = data->features = pt_indicators_table(file->bars, file->count);
    return data->features ? pt_history_measure(history, err) : pt_fail_memory(err);
}

void pt_trading_data_free(pt_trading_data *data) {
    free(data->features);
    pt_sim_free(&data->sim);
    pt_seen_free(&data->seen);
}

/* For "better" it is the first of two trials, but a resumed model never loses inputs. */
static pt_use first_use(const pt_run *run) {
    const char *name = run->preset->inputs, *own = json_string_value(recorded(run, "inputs"));
    if (own && !strcmp(name, "better")) name = own;
    pt_use use = PT_USE_ALL;
    while (use > PT_USE_SCREENED && strcmp(name, pt_use_names[use]) != 0) use--;
    return use;
}

/* Trains on each choice of inputs that the preset asks for, and keeps the best on validation. */
static pt_code search(const pt_run *run, const pt_history *history, pt_trial **best,
                      pt_error *err) {
    pt_use use = first_use(run);
    bool both = !strcmp(run->preset->inputs, "better") && use == PT_USE_SCREENED &&
                pt_part_size(&history->parts.validation);
    *best = pt_trial_new(run, history, use, err);
    if (!*best) return err->code;
    (*best)->loop.later_runs = both;
    pt_code rc = pt_trial_run(*best, run, err);
    if (rc != PT_OK || !both || *run->interrupted) return rc;
    pt_trial *other = pt_trial_new(run, history, PT_USE_VOLATILITY, err);
    if (!other) return err->code;
    rc = pt_trial_run(other, run, err);
    double loss = INFINITY;
    if (rc == PT_OK) rc = pt_judge_loss(&other->judge, PT_DIRECTION_EMPHASIS, &loss, err);
    bool better = loss < (*best)->result.loss;
    pt_trial_free(better ? *best : other);
    if (better) *best = other;
    return rc;
}

/* The test part is looked at last, when nothing is left to choose. */
static pt_code assess(const pt_run *run, const pt_trial *trial, pt_summary *summary,
                      pt_error *err) {
    const pt_judge *judge = &trial->judge;
    const pt_split *parts = &judge->history->parts;
    if (pt_part_size(&parts->validation)) {
        pt_market market = judge->history->market;
        if (pt_judge_edge(judge, run->preset->significance, &summary->edge, err)) return err->code;
        market.min_edge_bp = summary->edge.min_edge_bp;
        if (pt_model_set_market(trial->model, &market, err) ||
            pt_judge_part(judge, &parts->validation, &summary->validation, err))
            return err->code;
    }
    return pt_part_size(&parts->test) ? pt_judge_part(judge, &parts->test, &summary->test, err)
                                      : PT_OK;
}

/* A model that min_edge silences loses nothing. But if what it learned clearly fails on validation,
 * that is no reason to drop a model that is being served. */
static const char *objection_to(const pt_run *run, const pt_summary *summary) {
    bool lost = summary->validation.statistics.net_bp < 0;
    bool refuted = summary->edge.min_edge_bp == PT_NEVER_TRADE_BP &&
                   summary->edge.unguarded.t_statistic < -run->preset->significance;
    return lost || (refuted && pt_run_replaces(run))
               ? "what the model learned loses money on validation"
               : NULL;
}

static pt_code conclude(const pt_run *run, const pt_bar_file *file, const pt_trading_data *data,
                        const pt_trial *trial, FILE *out, pt_error *err) {
    pt_summary summary = {.trial = trial,
                          .shift_hours = file->shift_hours,
                          .earlier = recorded(run, "seen"),
                          .past_unknown = data->seen.partial,
                          .dates = &data->dates};
    if (assess(run, trial, &summary, err) != PT_OK) return err->code;
    pt_summary_print(&summary, out);
    fflush(out);
    json_t *record = pt_summary_record(&summary);
    if (!record) return pt_fail_memory(err);
    pt_code rc = pt_run_publish(run, trial->model, record, objection_to(run, &summary), err);
    json_decref(record);
    return rc;
}

static uint32_t steps_within_passes(const pt_preset *preset, size_t bars) {
    double most = ceil((double)preset->passes * (double)bars / preset->batch);
    return preset->passes ? (uint32_t)fmin(preset->steps, most) : preset->steps;
}

pt_code pt_train_trading(const pt_run *run, const pt_trading_job *job, FILE *summary,
                         pt_error *err) {
    pt_trading_data data;
    pt_trial *best = NULL;
    pt_code rc = pt_trading_data_init(&data, run, job, err);
    pt_preset preset = *run->preset;
    pt_run capped = *run;
    capped.preset = &preset;
    preset.steps = steps_within_passes(&preset, pt_part_size(&data.history.parts.training));
    if (rc == PT_OK) rc = search(&capped, &data.history, &best, err);
    if (rc == PT_OK) rc = conclude(run, job->file, &data, best, summary, err);
    pt_trial_free(best);
    pt_trading_data_free(&data);
    return rc;
}
