/* core/backtest/report/report.h: a study as one HTML page that loads nothing and runs nothing. */
#pragma once

#include <stdio.h>

#include "core/backtest/study.h"

/* The heading of a backtest is `subject`, such as the model's name; a walk-forward test needs none.
 */
pt_code pt_report_write(FILE *out, const pt_study *study, const char *subject, pt_error *err);
