/* core/backtest/doubts.h: the inputs that a model's training doubted. */
#pragma once

#include "core/backtest/study.h"
#include "core/market/input_sources.h"

/* Each name once, borrowed from the models. */
typedef struct {
    pt_input_names leaks;    /* They must hold the future. */
    pt_input_names suspects; /* The others that may be on a wrong clock. */
} pt_doubts;

pt_doubts pt_doubts_of_model(const pt_model *model);
/* Those of any of its models. */
pt_doubts pt_doubts_of(const pt_study *study);
