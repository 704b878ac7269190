#include "core/forecast/csv.h"

#include <errno.h>
#include <string.h>

#include "base/charconv.h"
#include "base/times.h"
#include "core/forecast/sheet.h"

enum { NUMBERS = PT_FORECAST_COLUMNS - 1 };

void pt_forecast_csv_header(const pt_forecast_csv *csv) {
    for (size_t i = 0; i < PT_FORECAST_COLUMNS; i++)
        fprintf(csv->out, "%s%s", i ? "," : "", pt_forecast_columns()[i].name);
    fputs(csv->market ? ",market\n" : "\n", csv->out);
}

size_t pt_forecast_csv_bytes_per_bar(const pt_forecast_csv *csv) {
    const size_t market = csv->market ? strlen(csv->market) + 1 : 0;
    const size_t row = sizeof(pt_time_text) + (size_t)NUMBERS * (PT_NUMBER_BYTES + 1) + market;
    return row * pt_model_horizon_count(csv->model);
}

static char *put_number(char *at, float value) {
    *at = ',';
    return pt_number_format_float(at + 1, value);
}

static char *put_row(char *at, int64_t time, const pt_forecast *forecast, const char *market) {
    at = pt_time_write_day(at, time);
    at = pt_time_write_clock(at, time);
    at = put_number(put_number(at, (float)forecast->horizon), forecast->expected);
    for (size_t price = 0; price < PT_PRICES; price++)
        for (size_t i = 0; i < PT_FORECAST_LEVELS; i++)
            at = put_number(at, forecast->quantiles[price][i]);
    if (market) at = stpcpy(stpcpy(at, ","), market);
    *at = '\n';
    return at + 1;
}

void pt_forecast_csv_format(const pt_forecast_csv *csv, pt_sweep_block *block) {
    const size_t horizons = pt_model_horizon_count(csv->model);
    const pt_forecast *forecast = block->forecasts[0];
    char *at = block->scratch;
    for (size_t t = block->first; t < block->end; t++)
        for (size_t k = 0; k < horizons; k++, forecast++)
            if (!csv->horizon || forecast->horizon == csv->horizon)
                at = put_row(at, csv->bars[t].time, forecast, csv->market);
    block->scratch_used = (size_t)(at - block->scratch);
}

pt_code pt_forecast_csv_write(const pt_forecast_csv *csv, const pt_sweep_block *block,
                              pt_error *err) {
    if (fwrite(block->scratch, 1, block->scratch_used, csv->out) == block->scratch_used)
        return PT_OK;
    return pt_fail(err, PT_ERR_IO, "write the forecasts: %s", strerror(errno));
}
