/* kernels/cpu/ops/transpose.h: between rows of floats, and columns that hold a row in each lane. */
#pragma once

#include "kernels/cpu/ops/vector.h"

/* Rows of `size` floats. They come in groups of 1, 2 or 4 that lie end to end. */
typedef struct {
    size_t count, size;
    size_t group, stride; /* From one group to the next. */
} pt_rows;

/* columns[j * width + i] = element j of row i. It may write whole vectors, so width is such,
 * or else there is one vector of rows at most: then each column overwrites the excess of the last.
 */
#define pt_to_columns PT_NAME(pt_cpu_to_columns)
void pt_to_columns(float *columns, size_t width, const float *at, const pt_rows *rows);
/* The reverse, which writes nothing but the rows. */
#define pt_to_rows PT_NAME(pt_cpu_to_rows)
void pt_to_rows(float *at, const pt_rows *rows, const float *columns, size_t width);
