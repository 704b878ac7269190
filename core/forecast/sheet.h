/* core/forecast/sheet.h: forecasts as columns, with a row for each bar and horizon. */
#pragma once

#include "base/sheet.h"
#include "core/forecast/sweep.h"

/* The time, the horizon, the mean and the quantiles. */
enum { PT_FORECAST_COLUMNS = 3 + PT_PRICES * PT_FORECAST_LEVELS };

const pt_sheet_column *pt_forecast_columns(void);

typedef struct {
    pt_sheet *sheet;       /* With those columns, perhaps one more, and room for the rows. */
    const pt_model *model; /* The first of the sweep's. */
    const pt_bar *bars;
    uint32_t horizon; /* The only one to keep; 0 for all. */
    size_t market;    /* The cell of that further column. */
} pt_forecast_rows;

/* Appends a block's forecasts. It is a sweep's `take`, with a pt_forecast_rows as its context. */
pt_code pt_forecast_rows_take(void *rows, const pt_sweep_block *block, pt_error *err);
