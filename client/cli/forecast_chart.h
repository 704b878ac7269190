/* client/cli/forecast_chart.h: the newest bars and the fan of their forecasts, drawn in text. */
#pragma once

#include "core/forecast/fan.h"

void pt_forecast_chart_print(FILE *out, const pt_fan *fan);
