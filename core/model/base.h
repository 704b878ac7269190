/* core/model/base.h: the built-in model, which forecasts any market and claims no edge. */
#pragma once

#include "core/model/model.h"

#define PT_BASE_MODEL_NAME "base"

/* Returns a copy that the caller owns, or NULL with err set. */
pt_model *pt_base_model(pt_error *err);
