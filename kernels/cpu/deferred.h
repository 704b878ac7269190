/* kernels/cpu/deferred.h: the gradients of large dense matrices, taken once for a whole batch.
 *
 * Such a gradient is far larger than the rows that it comes from. So the backward pass only keeps
 * each row's input and output gradient, and no shard has to sum a copy of its own. */
#pragma once

#include "kernels/cpu/ops.h"

typedef struct pt_cpu_deferred pt_cpu_deferred;

/* For batches of up to `rows`. NULL without memory. */
pt_cpu_deferred *pt_cpu_deferred_new(const pt_program *program, size_t rows);
/* Accepts NULL. */
void pt_cpu_deferred_free(pt_cpu_deferred *deferred);
/* For each operation, where its backward pass leaves the rows. */
const pt_cpu_factors *pt_cpu_deferred_factors(const pt_cpu_deferred *deferred);
/* Whether a group lies within one of the matrices. */
bool pt_cpu_deferred_covers(const pt_cpu_deferred *deferred, const pt_param_group *group);
/* The work comes in parts, which threads may share. Each writes its share of dparams. */
size_t pt_cpu_deferred_parts(const pt_cpu_deferred *deferred);
void pt_cpu_deferred_run(const pt_cpu_deferred *deferred, const pt_cpu_kernels *kernels,
                         size_t part, size_t rows, float *dparams);
