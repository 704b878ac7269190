#include "core/backtest/forecast/study.h"

#include <stdlib.h>
#include <string.h>

#include "base/clamp.h"
#include "base/times.h"
#include "core/backtest/seen.h"
#include "core/forecast/csv.h"
#include "core/forecast/forecaster.h"
#include "core/market/timeframe.h"
#include "core/model/base.h"

static pt_code check_model(const pt_model *model, uint32_t horizon, pt_error *err) {
    const size_t count = pt_model_horizon_count(model);
    if (!pt_model_market(model))
        return pt_fail(err, PT_ERR_INVALID,
                       "the model makes no forecasts: it is not a trading model");
    if (!count)
        return pt_fail(err, PT_ERR_INVALID,
                       "the model makes no forecasts, as none of format 1 or of the article preset "
                       "does; train one with the default preset, or leave out " PT_NAMED("model"));
    const uint32_t *horizons = pt_model_features(model)->horizons;
    for (size_t i = 0; i < count; i++)
        if (!horizon || horizons[i] == horizon) return PT_OK;
    pt_fail(err, PT_ERR_USAGE, PT_NAMED("horizon") " is %u, but the model forecasts", horizon);
    for (size_t i = 0; i < count; i++)
        pt_error_append(err, "%s %u", !i ? "" : i + 1 < count ? "," : " and", horizons[i]);
    return pt_error_append(err, " bars ahead; training takes other " PT_NAMED("horizons"));
}

static pt_code select_bars(pt_forecast_study *study, const pt_market *market,
                           const pt_bar_file *file, const pt_forecast_options *options,
                           pt_error *err) {
    const size_t end = pt_bars_find(file->bars, file->count, options->to);
    if (end < market->bars_needed)
        return pt_fail(err, PT_ERR_MORE_BARS, "a forecast needs %u bars, but there are %zu%s",
                       market->bars_needed, end,
                       end < file->count ? " before " PT_NAMED("to") : "");
    study->first =
        pt_clamp(pt_bars_find(file->bars, end, options->from), market->bars_needed - 1, end);
    study->end = end;
    if (study->first == end)
        return pt_fail(err, PT_ERR_INVALID,
                       PT_NAMED("from") " leaves no bar: the last one%s is of %s",
                       end < file->count ? " before " PT_NAMED("to") : "",
                       pt_time_format(file->bars[end - 1].time).text);
    pt_timeframe timeframe = pt_timeframe_of(file->bars, end - 1);
    const bool fitted = !pt_timeframe_check(&timeframe, market->timeframe_seconds, &(pt_error){0});
    pt_timeframe_add(&timeframe, file->bars[end - 1].time);
    study->timeframe_seconds = timeframe.seconds;
    study->bars_used = (uint32_t)pt_clamp(end, 1, market->bars_wanted);
    if (!pt_timeframe_check(&timeframe, market->timeframe_seconds, err)) return PT_OK;
    if (!fitted) return err->code;
    return pt_error_append(err, "; " PT_NAMED("to") " %s leaves out the last bar",
                           pt_time_format(timeframe.newest).text);
}

/* The built-in model names no bars because it has seen none. */
static pt_code judge_unknown_past(pt_forecast_study *study, pt_error *err) {
    pt_model *base = pt_base_model(err);
    if (!base) return err->code;
    if (strcmp(pt_model_version(base), pt_model_version(study->scoring.model)) != 0)
        study->sample = PT_POSSIBLY_IN_SAMPLE;
    pt_model_free(base);
    return PT_OK;
}

static pt_code keep_to_unseen(pt_forecast_study *study, pt_error *err) {
    pt_scoring *s = &study->scoring;
    pt_seen seen;
    pt_code rc = pt_seen_read(&seen, s->model, err);
    if (!rc) {
        study->seen_bars = pt_seen_count(&seen, s->bars, s->first, s->end);
        if (!pt_seen_narrow(&seen, s->bars, &s->first, &s->end))
            study->sample = PT_IN_SAMPLE;
        else if (seen.partial)
            rc = judge_unknown_past(study, err);
        s->count = s->end; /* No outcome may be a bar that it has seen. */
    }
    pt_seen_free(&seen);
    return rc;
}

static pt_code judge_last_bar(pt_forecast_study *study, pt_error *err) {
    const pt_forecaster f = pt_forecaster_of(study->scoring.model, NULL);
    pt_table *table = malloc(pt_table_bytes(f.features, 1));
    float *row = malloc(f.input_size * sizeof *row);
    const pt_code rc = table && row ? PT_OK : pt_fail_memory(err);
    if (table && row) {
        pt_table_append(pt_table_init(table, f.features, 1), f.features,
                        study->scoring.bars + study->end - study->bars_used, study->bars_used);
        const pt_account flat = {.balance = 1, .equity = 1, .free_margin = 1, .order_lots = 1};
        study->out_of_range =
            pt_forecaster_ask(&f, table, study->bars_used - 1, &flat, 0, row).out_of_range;
    }
    free(row);
    free(table);
    return rc;
}

pt_code pt_forecast_study_plan(pt_forecast_study *study, const pt_model *model,
                               const pt_bar_file *file, const pt_forecast_options *options,
                               pt_error *err) {
    *study = (pt_forecast_study){0};
    if (check_model(model, options->horizon, err) ||
        pt_seen_check_hours(pt_model_shift_hours(model), file, err) ||
        pt_input_check(&pt_model_features(model)->inputs, file, err) ||
        select_bars(study, pt_model_market(model), file, options, err))
        return err->code;
    study->scoring = (pt_scoring){.model = model,
                                  .bars = file->bars,
                                  .first = study->first,
                                  .end = study->end,
                                  .horizon = options->horizon,
                                  .threads = options->threads,
                                  .interrupted = options->interrupted};
    return keep_to_unseen(study, err) ? err->code : judge_last_bar(study, err);
}

typedef struct {
    pt_forecast_study *study;
    pt_scorer scorer;
    pt_forecast_csv csv;
} progress;

static void format_rows(const void *context, pt_sweep_block *block) {
    pt_forecast_csv_format(&((const progress *)context)->csv, block);
}

static pt_code take(void *context, const pt_sweep_block *block, pt_error *err) {
    progress *p = context;
    pt_forecast_study *study = p->study;
    pt_scorer_take(&p->scorer, block);
    const size_t last =
        (block->end - 1 - block->first) * pt_model_horizon_count(study->scoring.model);
    for (size_t k = 0; block->end == study->end && k < study->card.horizon_count; k++)
        study->latest[k] = block->forecasts[0][last + p->scorer.places[0][k]];
    return p->csv.out ? pt_forecast_csv_write(&p->csv, block, err) : PT_OK;
}

pt_code pt_forecast_study_run(pt_forecast_study *study, FILE *csv, pt_error *err) {
    const pt_scoring *s = &study->scoring;
    progress p = {study, .csv = {csv, s->model, s->bars, s->horizon, NULL}};
    pt_scorer_start(&p.scorer, &study->card, s);
    if (csv) pt_forecast_csv_header(&p.csv);
    const pt_sweep sweep = {.models = {s->model},
                            .bars = s->bars,
                            .first = csv ? study->first : s->first,
                            .end = study->end,
                            .threads = s->threads,
                            .interrupted = s->interrupted,
                            .prepare = csv ? format_rows : NULL,
                            .scratch_per_bar = pt_forecast_csv_bytes_per_bar(&p.csv),
                            .take = take,
                            .context = &p};
    return pt_sweep_run(&sweep, err);
}

pt_fan pt_forecast_study_fan(const pt_forecast_study *study) {
    const pt_bar *bars = study->scoring.bars;
    return (pt_fan){bars, study->end, study->latest, study->card.horizon_count,
                    pt_fan_decimals(bars, study->end)};
}
