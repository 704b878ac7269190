/* kernels/cpu/fuse.h: operations joined, and matrices rearranged, for less work in inference.
 */
#pragma once

#include "kernels/program.h"

/* Rewrites a program whose operations share no parameters, and those parameters, in place. A value
 * may be left without a reader. False without memory. */
bool pt_cpu_fuse(pt_program *program, float *params);
