/* client/cli/forecast_table.h: a decision's forecasts as prices, for people. */
#pragma once

#include <stdio.h>

#include "client/lib/pareto.h"

/* `close` is that of the bar that they were made at. */
void pt_forecast_table_print(FILE *out, const pareto_forecast *forecasts, size_t count,
                             double close, int decimals);
