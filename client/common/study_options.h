/* client/common/study_options.h: the options of a study of forecasts, and of a backtest. */
#pragma once

#include "base/command/command.h"
#include "core/backtest/forecast/study.h"
#include "core/backtest/study.h"

extern const pt_option_group pt_forecast_option_group; /* Fills a pt_forecast_options. */
extern const pt_option_group pt_study_option_group;    /* Fills a pt_study_options. */
