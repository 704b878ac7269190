/* kernels/opencl/tuning_cache.h: which shape was fastest, in a small file for each question under
 * $XDG_CACHE_HOME/pareto or ~/.cache/pareto. Without that folder, each load times them again. */
#pragma once

#include "kernels/opencl/shape.h"

/* Stands for the device, its driver, this release, the architecture and the shapes. */
uint64_t pt_cl_tuning_key(const pt_cl_device *device, const pt_cl_plan *plan,
                          const pt_cl_shape *shapes, size_t count);
/* The shape's index, or SIZE_MAX. */
size_t pt_cl_tuning_recall(uint64_t key);
void pt_cl_tuning_remember(uint64_t key, size_t index);
