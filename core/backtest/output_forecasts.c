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

static pt_code put_forecasts(void *table, const pt_market_run *m, pt_sweep sweep, pt_error *err) {
    pt_forecast_csv csv = *(pt_forecast_csv *)table;
    char *cell = NULL;
    size_t size;
    FILE *memory = open_memstream(&cell, &size);
    if (!memory) return pt_fail_memory(err);
    pt_sheet_quote(memory, m->name);
    pt_code rc = ferror(memory) | fclose(memory) ? pt_fail_memory(err) : PT_OK;
    if (csv.market) csv.market = cell;
    csv.bars = sweep.bars;
    sweep.prepare = format_forecasts;
    sweep.scratch_per_bar = pt_forecast_csv_bytes_per_bar(&csv);
    sweep.take = write_forecasts;
    sweep.context = &csv;
    if (!rc) rc = pt_sweep_run(&sweep, err);
    free(cell);
    return rc;
}

pt_code pt_output_forecasts(FILE *out, const pt_study *study, pt_error *err) {
    if (!pt_model_horizon_count(study->model))
        return pt_fail(err, PT_ERR_INVALID, PT_NAMED("forecasts") ": the model makes none");
    pt_forecast_csv csv = {out, study->model, .market = study->basket->count > 1 ? "" : NULL};
    pt_forecast_csv_header(&csv);
    return pt_stretch_each_sweep(study, put_forecasts, &csv, err);
}
