#include "core/train/train.h"

#include <stdlib.h>
#include <string.h>

#include "core/model/market_costs.h"
#include "core/model/runs.h"
#include "core/train/design.h"
#include "core/train/forecasts.h"
#include "core/train/inputs.h"
#include "core/train/outlooks.h"
#include "core/train/record.h"
#include "core/train/resume.h"

static pt_code check_job(const pt_run *run, const pt_train_job *job, pt_error *err) {
    if (pt_basket_check(&job->basket, err)) return err->code;
    if (!job->symbol && !run->resumed && job->basket.count == 1)
        return pt_fail(err, PT_ERR_USAGE,
                       PT_NAMED("symbol") " is required, so that the model refuses other markets' "
                                          "bars; \"any\" accepts all");
    if (job->symbol && (!*job->symbol || strlen(job->symbol) >= sizeof(pt_market){0}.symbol))
        return pt_fail(err, PT_ERR_USAGE,
                       PT_NAMED("symbol") " takes from 1 to %zu bytes, or \"any\"",
                       sizeof(pt_market){0}.symbol - 1);
    for (size_t i = 0; i < job->basket.count; i++) {
        const pt_bar_file *file = job->basket.members[i].file;
        if (!file->foreign_clock || !isnan(file->shift_hours)) continue;
        pt_fail(err, PT_ERR_USAGE,
                "the file's times are epochs or carry a zone, and the model reads the hour on your "
                "broker's clock: say how many hours to add with %s (0 is an answer)",
                PT_NAMED("shift-hours"));
        return pt_basket_blame(&job->basket, i, err);
    }
    return PT_OK;
}

static pt_model *make_model(const pt_run *run, const pt_train_job *job, pt_error *err) {
    pt_market market = {.history = run->preset->history,
                        .timeframe_seconds = (uint32_t)job->basket.members->file->timeframe_seconds,
                        .max_orders = run->preset->max_orders,
                        .discount = run->preset->discount};
    if (job->symbol && strcasecmp(job->symbol, "any") != 0)
        snprintf(market.symbol, sizeof market.symbol, "%s", job->symbol);
    if (run->resumed && pt_resume_check(run, &market, job->symbol, &job->basket, err)) return NULL;
    pt_model *model = run->resumed
                          ? pt_model_copy(run->resumed, err)
                          : pt_design_model(run->preset, market.timeframe_seconds, run->seed, err);
    if (model && pt_model_set_market(model, &market, err) == PT_OK) return model;
    pt_model_free(model);
    return NULL;
}

/* How the bars' own inputs are scaled follows from the training parts, so the model that reads them
 * is designed once the bars have been split for one that does not. */
static pt_code read_corpus(const pt_run *run, const pt_basket *basket, const pt_dates *dates,
                           pt_model **model, pt_corpus *corpus, pt_error *err) {
    if (!run->resumed && !pt_model_features(*model)->inputs.count &&
        basket->members->file->input_count) {
        if (pt_corpus_read(corpus, basket, dates, *model, NULL, err)) return err->code;
        pt_model *plain = *model;
        *model = pt_inputs_design(run->preset, run->seed, plain, basket, corpus, err);
        pt_corpus_free(corpus);
        *corpus = (pt_corpus){0};
        pt_model_free(plain);
    }
    if (!*model || pt_inputs_adopt(model, basket, err)) return err->code;
    return pt_corpus_read(corpus, basket, dates, *model, run->resumed, err);
}

pt_model *pt_train_prepare(const pt_run *run, const pt_train_job *job, pt_corpus *corpus,
                           pt_summary *summary, pt_error *err) {
    *corpus = (pt_corpus){0};
    *summary = (pt_summary){&job->basket, .dates = pt_resume_dates(run, &job->dates)};
    pt_model *model = check_job(run, job, err) ? NULL : make_model(run, job, err);
    if (model && !read_corpus(run, &job->basket, &summary->dates, &model, corpus, err) &&
        !pt_summary_describe(summary, corpus, err))
        return model;
    pt_model_free(model);
    return NULL;
}

static pt_code train_outlooks(const pt_run *run, pt_model *model, const pt_corpus *corpus,
                              pt_summary *summary, pt_error *err) {
    pt_outlook_trainer trainer;
    pt_code rc = pt_outlook_trainer_init(&trainer, run, model, corpus, err);
    if (!rc) rc = pt_outlook_trainer_run(&trainer, run, &summary->outlooks, err);
    if (!rc) rc = pt_summary_name_inputs(summary, pt_corpus_group(corpus), trainer.selected, err);
    pt_outlook_trainer_free(&trainer);
    return rc;
}

static pt_code train_forecasts(const pt_run *run, pt_model *model, const pt_corpus *corpus,
                               pt_summary *summary, pt_error *err) {
    if (pt_model_head(model, PT_HEAD_FORECASTS) == PT_NONE || pt_run_interrupted(run)) return PT_OK;
    pt_forecast_market *markets = calloc(corpus->count + 1, sizeof *markets);
    if (!markets) return pt_fail_memory(err);
    for (size_t m = 0; m < corpus->count; m++) {
        const pt_dataset *data = &corpus->markets[m];
        markets[m] = (pt_forecast_market){data->sim.bars, data->table, data->parts.training,
                                          data->parts.validation};
    }
    const pt_schedule schedule = pt_preset_forecast_schedule(run->preset);
    pt_code rc =
        pt_forecasts_train(run, &schedule, model, markets, corpus->count, &summary->forecasts, err);
    free(markets);
    return rc;
}

/* The test part is looked at last, when nothing is left to choose. */
static pt_code evaluate(const pt_run *run, const pt_model *model, const pt_corpus *corpus,
                        bool scored, pt_summary *summary, pt_error *err) {
    pt_forecaster f;
    pt_code rc = pt_run_forecaster(run, &f, model, PT_HEAD_OUTLOOKS, err);
    if (!rc && pt_part_size(&corpus->parts.validation))
        rc = pt_evaluate_edge(&f, corpus, run->preset->significance, &summary->edge, err);
    f.market.min_edge_bp = summary->edge.min_edge_bp;
    if (!rc && scored) rc = pt_evaluate_part(&f, corpus, false, &summary->validation, err);
    if (!rc && scored) rc = pt_evaluate_part(&f, corpus, true, &summary->test, err);
    pt_forecaster_close(&f);
    if (!rc && scored)
        rc = pt_forecast_check_run(&summary->forecast_check, run, model, corpus, err);
    return rc;
}

/* A symbol that is none of a basket's markets is taken to be as dear as the dearest. */
static pt_code save_costs(pt_model *model, const pt_basket *basket, const pt_corpus *corpus,
                          pt_error *err) {
    pt_market market = *pt_model_market(model);
    const bool by_name = basket->count > 1 || pt_model_has_market_costs(model);
    if (!pt_model_has_market_costs(model)) market.cost_bp = -PT_MOST_COST_BP;
    for (const pt_dataset *data = corpus->markets; data < corpus->markets + corpus->count; data++) {
        market.cost_bp = fmax(market.cost_bp, data->latest_cost_bp);
        if (by_name && pt_model_put_market_cost(model, basket->members[data->index].name,
                                                data->latest_cost_bp, err))
            return err->code;
    }
    return pt_model_set_market(model, &market, err);
}

static pt_code record(const pt_run *run, pt_model *model, const pt_summary *summary,
                      pt_error *err) {
    const json_t *earlier = run->resumed ? pt_model_training(run->resumed) : NULL;
    if (pt_model_update_version(model, err) ||
        pt_run_record(run, model, pt_record_of(summary, earlier), err))
        return err->code;
    if (!run->resumed) return PT_OK;
    json_t *runs = json_object();
    pt_code rc = runs ? pt_runs_add(runs, run->resumed, err) : pt_fail_memory(err);
    if (!rc) rc = pt_runs_record(model, runs, err);
    json_decref(runs);
    return rc;
}

/* An interrupted run is not evaluated, which could take long, and so its model never trades. */
static pt_code finish(const pt_run *run, const pt_train_job *job, pt_model *model,
                      const pt_corpus *corpus, pt_summary *summary, pt_error *err) {
    if (save_costs(model, &job->basket, corpus, err)) return err->code;
    pt_code rc = evaluate(run, model, corpus, !job->unscored, summary, err);
    summary->interrupted = pt_run_interrupted(run);
    if (summary->interrupted)
        summary->edge = (pt_edge_choice){.min_edge_bp = PT_NEVER_TRADE_BP};
    else if (rc)
        return rc;
    pt_market market = *pt_model_market(model);
    market.min_edge_bp = summary->edge.min_edge_bp;
    return pt_model_set_market(model, &market, err) ? err->code : record(run, model, summary, err);
}

pt_model *pt_train(const pt_run *run, const pt_train_job *job, pt_summary *summary, pt_error *err) {
    pt_corpus corpus;
    pt_model *model = pt_train_prepare(run, job, &corpus, summary, err);
    pt_code rc = model ? train_outlooks(run, model, &corpus, summary, err) : err->code;
    if (!rc) rc = train_forecasts(run, model, &corpus, summary, err);
    if (!rc) rc = finish(run, job, model, &corpus, summary, err);
    pt_corpus_free(&corpus);
    if (!rc) return model;
    pt_model_free(model);
    return NULL;
}
