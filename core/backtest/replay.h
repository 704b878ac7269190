/* core/backtest/replay.h: runs a study's models, fold after fold, on each market of a period. */
#pragma once

#include "core/backtest/study.h"

/* Fills in the markets' runs, forecasts and seen bars, and the folds' figures. It leaves the last
 * fold's forecaster open in the study. */
pt_code pt_replay(pt_study *study, pt_period *period, pt_error *err);
