/* kernels/opencl/schedule.h: makes a program's plan. */
#pragma once

#include "kernels/opencl/plan.h"

/* Plans inference if training_rows is 0, and else a step on up to so many rows. It refuses weights
 * or a row of more than most_floats. The caller frees the plan, after a failure too. */
pt_code pt_cl_schedule(pt_cl_plan *plan, const pt_program *program, size_t training_rows,
                       size_t most_floats, pt_error *err);
