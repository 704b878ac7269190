/* kernels/cpu/ops/select.h: the exact choice of the keys that a query keeps. */
#pragma once

#include "kernels/cpu/ops/block.h"

/* For the lanes from number `first` of a block, a bound that a score reaches if and only if its
 * key is kept. Hidden scores are minus infinity, and never reach it. */
#define pt_select_bound PT_NAME(pt_cpu_select_bound)
vec pt_select_bound(const pt_block *block, const float *at, size_t first);
