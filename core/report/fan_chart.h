/* core/report/fan_chart.h: one bar's forecasts on a page. */
#pragma once

#include "core/forecast/fan.h"

/* Markup that says what the chart shows. */
extern const char pt_fan_chart_caption[];

/* An SVG element: the newest bars as candles, and the fan that opens from the last close. It suits
 * a single bar too, and widths from 300 pixels. */
void pt_fan_chart(FILE *out, const pt_fan *fan, int width, int height);
/* A table of prices and changes. */
void pt_fan_table(FILE *out, const pt_fan *fan);
