/* kernels/opencl/planner.h: the state while a plan is made. After a failure each function does
 * nothing, so that their callers need not check. */
#pragma once

#include <string.h>

#include "kernels/opencl/plan.h"

typedef struct {
    size_t offset, size;
    int until; /* The last operation that needs it. */
} pt_cl_block;

typedef struct {
    pt_cl_plan *plan;
    const pt_program *program;
    size_t training_rows, most_floats;
    int now;             /* The operation being planned. */
    bool *live;          /* Whether each value has a gradient. */
    int *last_use;       /* The last operation that needs each value. */
    pt_cl_stage *shapes; /* For each operation, the fields that its stages share. */
    pt_cl_block *blocks; /* The parts of a row that are in use, by rising offset. */
    size_t block_count;
    pt_error *err;
    pt_code code;
} pt_cl_planner;

static inline uint32_t pt_cl_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Appends a stage. */
void pt_cl_emit(pt_cl_planner *p, uint32_t function, pt_cl_stage s);
/* Returns the offset of floats in each row that stay until that operation has been planned. */
uint32_t pt_cl_reserve(pt_cl_planner *p, size_t floats, int until);
/* Appends weights that hold no parameter, sets their offset, and lends them; NULL on failure. */
float *pt_cl_table(pt_cl_planner *p, size_t count, uint32_t *offset);

/* Element [i][j] of a matrix is the parameter first + i * row_step + j * column_step. */
typedef struct {
    size_t first, rows, columns, row_step, column_step;
} pt_cl_matrix;

/* Appends a matrix of op's parameters, with its rows padded to quads, and returns its offset. */
uint32_t pt_cl_pack(pt_cl_planner *p, const pt_op *op, pt_cl_matrix matrix);
/* Returns the offset of floats that hold the slices of a gradient. */
uint32_t pt_cl_reserve_partials(pt_cl_planner *p, size_t floats);
