/* core/backtest/range.h: which bars a study decides on. */
#pragma once

#include "core/backtest/study.h"

/* Gives a study, whose simulators and seen bars are set, its periods with their markets' bars. */
pt_code pt_range_choose(pt_study *study, pt_error *err);
