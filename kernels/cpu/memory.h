/* kernels/cpu/memory.h: arrays of floats for the vector code. */
#pragma once

#include <stddef.h>

/* The floats that an array of count takes with its slack, in whole cache lines. */
size_t pt_cpu_room(size_t count);
/* Returns count zeroed floats, aligned and with slack, or NULL. Pages cost nothing until used. */
float *pt_cpu_floats_new(size_t count);
/* The same for an array that is all in use. A large one gets huge pages where the system has them:
 * they spread evenly over the cache, and a cold processor has far fewer to look up. */
float *pt_cpu_floats_new_dense(size_t count);
/* Gives back the memory of a part of an array, whose values are lost. */
void pt_cpu_floats_release(float *part, size_t count);
/* Accepts NULL. */
void pt_cpu_floats_free(float *floats);
