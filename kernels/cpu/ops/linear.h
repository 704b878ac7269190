/* kernels/cpu/ops/linear.h: the part of pt_cpu_kernels that linear.c provides. */
#pragma once

#include "kernels/cpu/ops.h"
#include "kernels/cpu/ops/isa.h"

#define pt_multiply_factors PT_NAME(pt_cpu_multiply_factors)
void pt_multiply_factors(const pt_op *op, const pt_cpu_factors *factors, size_t rows, size_t first,
                         size_t count, float *dparams);
