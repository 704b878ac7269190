/* core/train/input_rates.h: how fast the forecasts learn from a user's own inputs.
 *
 * Their weights start at zero, and the few gentle steps that tune base would leave them near it.
 * Fast steps would learn noise too, so only the values that tell something get those. */
#pragma once

#include "core/train/loop.h"

/* The group of features in which the forecasts read the inputs. */
#define PT_INPUTS_GROUP "own"

/* Writes a training sample's input row, and how far and how wildly the price then moved. */
typedef void pt_input_sample(const void *context, size_t index, float *row, double *move,
                             double *size);

/* Makes the roles of those values' weights fast. It does nothing for a model without inputs. */
pt_code pt_input_rates_set(pt_role *roles, const pt_model *model, pt_input_sample *sample,
                           const void *context, size_t samples, pt_error *err);
