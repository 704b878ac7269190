/* core/forecast/csv.h: forecasts as CSV, with a row for each bar and horizon, in basis points. */
#pragma once

#include <stdio.h>

#include "core/forecast/sweep.h"

/* All of it is borrowed. */
typedef struct {
    FILE *out;
    const pt_model *model; /* The first of the sweep's. */
    const pt_bar *bars;
    uint32_t horizon;   /* The only one to write; 0 for all. */
    const char *market; /* NULL, or a last column's cell, as it is to be written. */
} pt_forecast_csv;

void pt_forecast_csv_header(const pt_forecast_csv *csv);

/* For a sweep: its scratch_per_bar, what its `prepare` calls, and what its `take` calls. */
size_t pt_forecast_csv_bytes_per_bar(const pt_forecast_csv *csv);
void pt_forecast_csv_format(const pt_forecast_csv *csv, pt_sweep_block *block);
pt_code pt_forecast_csv_write(const pt_forecast_csv *csv, const pt_sweep_block *block,
                              pt_error *err);
