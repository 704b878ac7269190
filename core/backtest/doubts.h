/* core/backtest/doubts.h: the inputs that the training of any of a study's models doubted. */
#pragma once

#include "core/backtest/study.h"
#include "core/market/input_sources.h"

/* Each name once, borrowed from the models. */
typedef struct {
    pt_input_names leaks;    /* They must hold the future. */
    pt_input_names suspects; /* The others that may be on a wrong clock. */
} pt_doubts;

pt_doubts pt_doubts_of(const pt_study *study);
