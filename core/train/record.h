/* core/train/record.h: what a trading model's file says of its training. */
#pragma once

#include "core/train/summary.h"

/* Returns the markets' share of the pareto.training record, which the caller owns, or NULL.
 * `earlier` is a resumed model's record, or NULL. */
json_t *pt_record_of(const pt_summary *summary, const json_t *earlier);
