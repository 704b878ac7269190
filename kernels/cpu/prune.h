/* kernels/cpu/prune.h: a program without the work that its trained parameters make needless.
 *
 * Feature selection leaves most gates of a batch norm at exactly zero, and often all of them. What
 * follows is then the same for every row. A dense layer takes such inputs into its bias, and what
 * nothing reads any more is left out. */
#pragma once

#include "kernels/cpu/ops.h"

typedef struct {
    pt_program program;
    float *params;   /* Close together, for a cold cache, and with the matrices last. */
    size_t matrices; /* Where those begin. */
} pt_cpu_pruned;

/* For finite inputs the result gives the same outputs, but for rounding. False without memory.
 * Either way the caller frees it. */
bool pt_cpu_prune(pt_cpu_pruned *pruned, const pt_cpu_kernels *kernels, const pt_program *program,
                  const float *params);
void pt_cpu_pruned_free(pt_cpu_pruned *pruned);
