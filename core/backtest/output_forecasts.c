#include <stdlib.h>

#include "core/backtest/output.h"
#include "core/backtest/stretch.h"
#include "core/forecast/csv.h"

static void format_forecasts(const void *csv, pt_sweep_block *block) {
    pt_forecast_csv_format(csv, block);
}

static pt_code write_forecasts(void *csv, const pt_sweep_block *block, pt_error *err) {
    return pt_forecast_csv_write(csv, block, err);
}

static pt_code put_fold_forecasts(pt_forecast_csv csv, const pt_study *study, size_t fold,
                                  const pt_market_run *m, pt_error *err) {
    pt_sweep sweep = pt_stretch_all_forecasts(study, fold, m);
    csv.bars = sweep.bars;
    sweep.prepare = format_forecasts;
    sweep.scratch_per_bar = pt_forecast_csv_bytes_per_bar(&csv);
    sweep.take = write_forecasts;
    sweep.context = &csv;
    return pt_sweep_run(&sweep, err);
}

static pt_code put_forecasts(pt_forecast_csv csv, const pt_study *study, const pt_market_run *m,
                             pt_error *err) {
    char *cell = NULL;
    size_t size;
    FILE *memory = open_memstream(&cell, &size);
    if (!memory) return pt_fail_memory(err);
    pt_sheet_quote(memory, m->name);
    pt_code rc = ferror(memory) | fclose(memory) ? pt_fail_memory(err) : PT_OK;
    if (csv.market) csv.market = cell;
    for (size_t fold = 0; !rc && fold < study->fold_count; fold++)
        rc = put_fold_forecasts(csv, study, fold, m, err);
    free(cell);
    return rc;
}

pt_code pt_output_forecasts(FILE *out, const pt_study *study, pt_error *err) {
    if (!pt_model_horizon_count(study->model))
        return pt_fail(err, PT_ERR_INVALID, PT_NAMED("forecasts") ": the model makes none");
    const pt_period *asked = pt_study_asked(study);
    const pt_forecast_csv csv = {out, study->model, .market = study->basket->count > 1 ? "" : NULL};
    pt_forecast_csv_header(&csv);
    for (const pt_market_run *m = asked->markets; m < asked->markets + asked->count; m++)
        if (put_forecasts(csv, study, m, err)) return err->code;
    return PT_OK;
}
