/* core/train/normalization.h: the mean and the variance of inputs, for the batch_norm that reads
 * them. */
#pragma once

#include "core/features/table.h"
#include "core/model/model.h"

/* Welford's running mean, and sum of squared deviations. A constant gives exactly 0. */
typedef struct {
    double count, mean, squares;
} pt_moments;

/* Adds one value to each of `width` moments. */
void pt_moments_add(pt_moments *moments, const float *values, size_t width);
/* Writes them to `count` inputs, over and over. A variance of 0 hides an input for good. */
void pt_moments_write(const pt_moments *moments, size_t width, pt_input_norm norm, size_t count);

/* The bars from first up to end of one table. */
typedef struct {
    const pt_table *table;
    size_t first, end;
} pt_table_range;

/* Normalises every group that a head reads through a batch_norm to these bars. A feature has the
 * same statistics at every lag. */
pt_code pt_normalize_groups(pt_model *model, pt_head head, const pt_table_range *ranges,
                            size_t count, pt_error *err);
