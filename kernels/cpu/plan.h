/* kernels/cpu/plan.h: a program laid out in memory, and run over tiles of rows. */
#pragma once

#include "kernels/cpu/ops.h"

typedef struct pt_cpu_plan pt_cpu_plan;

/* Returns a plan for tiles of at most most_rows rows, or NULL without memory. It borrows params,
 * and averaged, which is NULL unless it is for training. Repack before the first run. */
pt_cpu_plan *pt_cpu_plan_new(const pt_cpu_kernels *kernels, const pt_program *program,
                             const float *params, const float *averaged, size_t most_rows);
/* Accepts NULL. */
void pt_cpu_plan_free(pt_cpu_plan *plan);
/* The floats of working memory that one thread needs. */
size_t pt_cpu_plan_work_size(const pt_cpu_plan *plan);
/* Brings what one operation derives from the parameters up to date. */
void pt_cpu_plan_repack(pt_cpu_plan *plan, int op);

/* Runs one row of zeros in fresh working memory, so that no request pays for its pages. */
void pt_cpu_plan_warm(const pt_cpu_plan *plan, float *work);
/* Writes the outputs of a batch, end to end. */
void pt_cpu_plan_infer(const pt_cpu_plan *plan, float *work, const pt_batch *batch, float *out);
/* Adds to dparams the gradient of the batch's rows from `from` to before `to`, and to losses the
 * sum of each operation that has a loss_weight. An operation with factors fills those instead of
 * its matrix's gradient. */
void pt_cpu_plan_learn(const pt_cpu_plan *plan, float *work, const pt_batch *batch, size_t from,
                       size_t to, const pt_step *step, const pt_cpu_factors *factors,
                       float *dparams, double *losses);
