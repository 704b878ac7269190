/* kernels/opencl/source.h: the OpenCL C text for a plan. */
#pragma once

#include "kernels/opencl/shape.h"

/* Returns text that the caller frees, or NULL without memory. For the general kernel it is the same
 * for all plans of a kind. Otherwise the stages from `first` to before `end` of a copy of the
 * plan's are compiled in: some of those for rows, or all those for gradients. */
char *pt_cl_source(const pt_cl_plan *plan, const pt_cl_shape *shape, const pt_cl_stage *stages,
                   size_t first, size_t end);
