/* core/train/design.h: from a preset to a trading model that has not been trained yet. */
#pragma once

#include "core/model/model.h"
#include "core/train/preset.h"

/* Returns a model that the caller owns, or NULL with err set. The preset's layers have random
 * weights. If its forecasts start from base, base's features and layers follow with their own
 * weights, and what the preset lets them read besides has a weight of zero. */
pt_model *pt_design_model(const pt_preset *preset, uint32_t timeframe_seconds, uint64_t seed,
                          pt_error *err);
