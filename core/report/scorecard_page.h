/* core/report/scorecard_page.h: how forecasts have held, on a page. */
#pragma once

#include <stdio.h>

#include "core/forecast/scorecard.h"

/* Cards for a <section>: the verdict, and if any bar was scored, the latest forecasts with their
 * outcomes, the calibration and the table. `doubt` is markup that limits their worth, or NULL. */
void pt_scorecard_page(FILE *out, const pt_scorecard *card, const char *doubt);

/* An SVG element: the share of outcomes at or below each of the rising levels. */
void pt_calibration_chart(FILE *out, const double *levels, const double *coverage, size_t count);
