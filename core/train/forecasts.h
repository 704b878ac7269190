/* core/train/forecasts.h: trains the forecast head by the pinball loss, on any number of markets.
 * Layers that the outlooks depend on too stay as they are. */
#pragma once

#include "core/features/table.h"
#include "core/train/loop.h"
#include "core/train/split.h"

/* All of it is borrowed. The table has every bar, by the model's own features. */
typedef struct {
    const pt_bar *bars;
    const pt_table *table;
    /* Only their bars count. The longest horizon must follow each; validation may be empty. */
    pt_part training, validation;
} pt_forecast_market;

/* Gives a model with random weights its start: it normalises the inputs, and forecasts the
 * outcomes' own quantiles times each row's unit, so that training learns only corrections. */
pt_code pt_forecasts_initialize(pt_model *model, const pt_forecast_market *markets, size_t count,
                                pt_error *err);
/* Leaves the best checkpoint in the model, which may be the one that it came with. */
pt_code pt_forecasts_train(const pt_run *run, const pt_schedule *schedule, pt_model *model,
                           const pt_forecast_market *markets, size_t count, pt_loop_result *result,
                           pt_error *err);
