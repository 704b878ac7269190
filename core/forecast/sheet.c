#include "core/forecast/sheet.h"

#include <pthread.h>

enum { TIME, HORIZON, EXPECTED, QUANTILES };

static pt_sheet_column columns[PT_FORECAST_COLUMNS] = {
    [TIME] = {"time", .kind = PT_SHEET_TIME},
    [HORIZON] = {"horizon", .kind = PT_SHEET_WHOLE},
    [EXPECTED] = {"expected", .kind = PT_SHEET_FLOAT},
};

static void name_quantiles(void) {
    static char names[PT_FORECAST_COLUMNS - QUANTILES][24];
    for (size_t i = 0; i < PT_FORECAST_COLUMNS - QUANTILES; i++) {
        snprintf(names[i], sizeof names[i], "%s_%g", pt_price_names[i / PT_FORECAST_LEVELS],
                 pt_forecast_levels[i % PT_FORECAST_LEVELS]);
        columns[QUANTILES + i] = (pt_sheet_column){names[i], .kind = PT_SHEET_FLOAT};
    }
}

const pt_sheet_column *pt_forecast_columns(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, name_quantiles);
    return columns;
}

/* The forecasts of one horizon, which are every `stride`th, go to every `step`th row from `row`. */
static void put_horizon(const pt_forecast_rows *r, const pt_sweep_block *block,
                        const pt_forecast *forecasts, size_t stride, size_t row, size_t step) {
    const pt_sheet_column *c = r->sheet->columns;
    const size_t count = block->end - block->first;
    for (size_t t = 0, at = row; t < count; t++, at += step) {
        c[TIME].cells[at] = (double)r->bars[block->first + t].time;
        c[HORIZON].cells[at] = forecasts->horizon;
        c[EXPECTED].cells[at] = forecasts[t * stride].expected;
        if (r->sheet->width > PT_FORECAST_COLUMNS)
            c[PT_FORECAST_COLUMNS].cells[at] = (double)r->market;
    }
    c += QUANTILES;
    for (size_t price = 0; price < PT_PRICES; price++)
        for (size_t level = 0; level < PT_FORECAST_LEVELS; level++, c++)
            for (size_t t = 0; t < count; t++)
                c->cells[row + t * step] = forecasts[t * stride].quantiles[price][level];
}

pt_code pt_forecast_rows_take(void *rows, const pt_sweep_block *block, pt_error *err) {
    (void)err;
    const pt_forecast_rows *r = rows;
    const size_t horizons = pt_model_horizon_count(r->model), kept = r->horizon ? 1 : horizons;
    for (size_t k = 0, row = r->sheet->rows; k < horizons; k++)
        if (!r->horizon || block->forecasts[0][k].horizon == r->horizon)
            put_horizon(r, block, block->forecasts[0] + k, horizons, row++, kept);
    r->sheet->rows += (block->end - block->first) * kept;
    return PT_OK;
}
