#include "core/train/train.h"

#include <string.h>

#include "core/train/design.h"
#include "core/train/forecasts.h"
#include "core/train/outlooks.h"
#include "core/train/resume.h"

static pt_code check_job(const pt_run *run, const pt_train_job *job, pt_error *err) {
    if (!job->symbol && !run->resumed)
        return pt_fail(err, PT_ERR_USAGE,
                       PT_NAMED("symbol") " is required, so that the model refuses other markets' "
                                          "bars; \"any\" accepts all");
    if (job->symbol && (!*job->symbol || strlen(job->symbol) >= sizeof(pt_market){0}.symbol))
        return pt_fail(err, PT_ERR_USAGE,
                       PT_NAMED("symbol") " takes from 1 to %zu bytes, or \"any\"",
                       sizeof(pt_market){0}.symbol - 1);
    if (job->file->foreign_clock && isnan(job->file->shift_hours))
        return pt_fail(err, PT_ERR_USAGE,
                       "the file's times are epochs or carry a zone, and the model reads the hour "
                       "on your broker's clock: say how many hours to add with " PT_NAMED(
                           "shift-hours") " (0 is an answer)");
    return PT_OK;
}

static pt_model *make_model(const pt_run *run, const pt_train_job *job, pt_error *err) {
    pt_market market = {.history = run->preset->history,
                        .timeframe_seconds = (uint32_t)job->file->timeframe_seconds,
                        .max_orders = run->preset->max_orders,
                        .discount = run->preset->discount};
    if (job->symbol && strcasecmp(job->symbol, "any") != 0)
        snprintf(market.symbol, sizeof market.symbol, "%s", job->symbol);
    if (run->resumed && pt_resume_check(run, &market, job->symbol, job->file, err)) return NULL;
    pt_model *model = run->resumed
                          ? pt_model_copy(run->resumed, err)
                          : pt_design_model(run->preset, market.timeframe_seconds, run->seed, err);
    if (model && pt_model_set_market(model, &market, err) == PT_OK) return model;
    pt_model_free(model);
    return NULL;
}

static pt_code read_bars(const pt_run *run, const pt_train_job *job, const pt_model *model,
                         pt_dataset *data, pt_summary *summary, pt_error *err) {
    const pt_bar_file *file = job->file;
    pt_seen seen = {0};
    summary->dates = pt_resume_dates(run, &job->dates);
    summary->shift_hours = file->shift_hours;
    pt_code rc = run->resumed ? pt_seen_read(&seen, run->resumed, err) : PT_OK;
    if (!rc)
        rc = pt_split_by_time(&data->parts, file, pt_split_needs_of(pt_model_features(model)),
                              &summary->dates, &seen, err);
    summary->past_unknown = seen.partial;
    pt_seen_free(&seen);
    if (rc) return rc;
    pt_costs costs = pt_costs_inherit(&job->costs, pt_run_recorded(run, "costs"),
                                      pt_model_market(model), file->bars, file->count);
    if (pt_sim_init(&data->sim, file->bars, file->count, &costs, err)) return err->code;
    summary->parts = data->parts;
    if (pt_summary_state_costs(summary, &data->sim, err)) return err->code;
    return pt_dataset_measure(data, model, err);
}

pt_model *pt_train_prepare(const pt_run *run, const pt_train_job *job, pt_dataset *data,
                           pt_summary *summary, pt_error *err) {
    *data = (pt_dataset){0};
    *summary = (pt_summary){0};
    pt_model *model = check_job(run, job, err) ? NULL : make_model(run, job, err);
    if (model && read_bars(run, job, model, data, summary, err) == PT_OK) return model;
    pt_model_free(model);
    return NULL;
}

static pt_code train_outlooks(const pt_run *run, pt_model *model, const pt_dataset *data,
                              pt_summary *summary, pt_error *err) {
    pt_outlook_trainer trainer;
    pt_code rc = pt_outlook_trainer_init(&trainer, run, model, data, err);
    if (!rc) rc = pt_outlook_trainer_run(&trainer, run, &summary->outlooks, err);
    if (!rc) rc = pt_summary_name_inputs(summary, pt_dataset_group(data), trainer.selected, err);
    pt_outlook_trainer_free(&trainer);
    return rc;
}

static pt_code train_forecasts(const pt_run *run, pt_model *model, const pt_dataset *data,
                               pt_summary *summary, pt_error *err) {
    if (pt_model_head(model, PT_HEAD_FORECASTS) == PT_NONE || pt_run_interrupted(run)) return PT_OK;
    const pt_forecast_market market = {data->sim.bars, data->table, data->parts.training,
                                       data->parts.validation};
    const pt_schedule schedule = pt_preset_forecast_schedule(run->preset);
    return pt_forecasts_train(run, &schedule, model, &market, 1, &summary->forecasts, err);
}

/* The test part is looked at last, when nothing is left to choose. */
static pt_code evaluate(const pt_run *run, const pt_model *model, const pt_dataset *data,
                        pt_summary *summary, pt_error *err) {
    const pt_split *parts = &data->parts;
    pt_forecaster f;
    pt_code rc = pt_run_forecaster(run, &f, model, PT_HEAD_OUTLOOKS, err);
    if (!rc && pt_part_size(&parts->validation))
        rc = pt_evaluate_edge(&f, data, run->preset->significance, &summary->edge, err);
    f.market.min_edge_bp = summary->edge.min_edge_bp;
    if (!rc) rc = pt_evaluate_part(&f, data, &parts->validation, &summary->validation, err);
    if (!rc) rc = pt_evaluate_part(&f, data, &parts->test, &summary->test, err);
    pt_forecaster_close(&f);
    return rc ? rc
              : pt_forecast_check_run(&summary->forecast_check, run, model, data->sim.bars,
                                      data->sim.count, parts, err);
}

/* Saves the latest cost before the test part, and min_edge. An interrupted run is not evaluated,
 * which could take long, and so its model never trades. */
static pt_code finish(const pt_run *run, pt_model *model, const pt_dataset *data,
                      pt_summary *summary, pt_error *err) {
    const pt_split *parts = &data->parts;
    pt_market market = *pt_model_market(model);
    size_t last = pt_part_size(&parts->validation) ? parts->validation.end : parts->training.end;
    market.cost_bp = fmax(-PT_MOST_COST_BP, fmin(PT_MOST_COST_BP, data->cost_bp[last]));
    if (pt_model_set_market(model, &market, err)) return err->code;
    pt_code rc = evaluate(run, model, data, summary, err);
    summary->interrupted = pt_run_interrupted(run);
    if (summary->interrupted)
        summary->edge = (pt_edge_choice){.min_edge_bp = PT_NEVER_TRADE_BP};
    else if (rc)
        return rc;
    market.min_edge_bp = summary->edge.min_edge_bp;
    if (pt_model_set_market(model, &market, err)) return err->code;
    return pt_run_record(run, model, pt_summary_record(summary, pt_run_recorded(run, "seen")), err);
}

pt_model *pt_train(const pt_run *run, const pt_train_job *job, pt_summary *summary, pt_error *err) {
    pt_dataset data;
    pt_model *model = pt_train_prepare(run, job, &data, summary, err);
    pt_code rc = model ? train_outlooks(run, model, &data, summary, err) : err->code;
    if (!rc) rc = train_forecasts(run, model, &data, summary, err);
    if (!rc) rc = finish(run, model, &data, summary, err);
    pt_dataset_free(&data);
    if (!rc) return model;
    pt_model_free(model);
    return NULL;
}
