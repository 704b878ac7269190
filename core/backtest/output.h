/* core/backtest/output.h: a study as text, as JSON and as tables. */
#pragma once

#include <stdio.h>

#include "base/sheet.h"
#include "core/backtest/study.h"

void pt_output_text(FILE *out, const pt_study *study);
/* The range asked for, as an object that the caller owns; NULL without memory. */
json_t *pt_output_json(const pt_study *study);

/* A table of the range asked for, which borrows from the study; free it whatever this returns. With
 * several markets, the last column of all but the equity is `market`. */
typedef pt_code pt_output_sheet(pt_sheet *sheet, const pt_study *study, pt_error *err);

/* A row for each bar decided on. */
pt_output_sheet pt_output_decisions;
/* A row for each order, market by market. */
pt_output_sheet pt_output_trades;
/* The portfolio's equity at the end of each bar, beside that of buying and holding. */
pt_output_sheet pt_output_equity;

/* CSV with a row for each bar and horizon, as in core/forecast/csv.h; the newest bars' too. */
pt_code pt_output_forecasts(FILE *out, const pt_study *study, pt_error *err);
/* The same as a table, which has no rows if the model makes no forecasts. */
pt_output_sheet pt_output_forecast_sheet;
