/* kernels/cpu/ops.h: the operations of one instruction set, each as a row of functions. */
#pragma once

#include "kernels/learner.h"

/* Every array below is followed by this many spare floats. Whole vectors may read into them, and
 * may write into those of a value or its gradient. */
enum { PT_CPU_SLACK = 16 };

/* A dense layer's inputs and the gradients of its sums, for each row of a batch. */
typedef struct {
    float *x, *dy;
    size_t x_row, dy_row;
} pt_cpu_factors;

/* One operation on a tile of rows. Values hold their rows end to end. */
typedef struct {
    const pt_op *op;
    size_t rows;
    size_t tokens;           /* In all the rows. */
    const uint32_t *lengths; /* Of ragged rows, else NULL. */
    const float *in[PT_OP_INPUTS];
    size_t in_size[PT_OP_INPUTS]; /* Floats in a row of full length. */
    float *out;
    const float *params, *prepared;
    float *scratch;

    /* In training only. A backward pass adds to din and dparams, and may overwrite dout. */
    float *saved; /* What forward leaves for backward. */
    float *dout;
    float *din[PT_OP_INPUTS]; /* NULL where no gradient is wanted. */
    float *dparams;
    const pt_cpu_factors *factors; /* If not NULL, they take the place of the matrix's gradient. */
    uint32_t seed, index, first_row; /* For pt_dropout_key. */
} pt_cpu_call;

/* Floats that an operation needs besides its value. */
typedef struct {
    size_t prepared, scratch, saved_per_token;
} pt_cpu_needs;

typedef struct {
    pt_cpu_needs (*needs)(const pt_op *op);
    /* Fills `prepared`, which starts zeroed: prepare once, and repack whenever params change. */
    void (*prepare)(const pt_op *op, float *prepared);
    void (*repack)(const pt_op *op, float *prepared, const float *params);
    void (*forward)(const pt_cpu_call *call);
    void (*backward)(const pt_cpu_call *call);
} pt_cpu_op;

/* The arrays of AdamW, each indexed as the parameters are. */
typedef struct {
    float *params, *averaged, *gradient, *m, *v;
} pt_cpu_optimizer;

typedef struct {
    const pt_cpu_op *ops[PT_OP_KINDS];
    /* Writes `count` columns, from `first`, of the gradient of a dense layer's matrix. */
    void (*multiply_factors)(const pt_op *op, const pt_cpu_factors *factors, size_t rows,
                             size_t first, size_t count, float *dparams);
    /* Moves a group's gradient from `count` shards, `stride` floats apart, into sum, leaving the
     * shards zeroed. Returns the sum of its squares. */
    double (*collect)(float *sum, float *shards, size_t count, size_t stride,
                      const pt_param_group *group);
    /* Applies step number `steps`, from 1, to a group whose gradient is scaled by `clipped`. */
    void (*update)(const pt_cpu_optimizer *arrays, const pt_param_group *group, const pt_step *step,
                   uint64_t steps, float clipped);
} pt_cpu_kernels;

/* Whether an attention's rows are so short that several heads may have to share a vector. */
static inline bool pt_cpu_heads_may_share(const pt_op *op) {
    return op->attend.pattern == PT_PATTERN_ALL && op->tokens <= 64;
}

static inline size_t pt_cpu_row_tokens(const pt_cpu_call *call, size_t row) {
    return call->lengths ? call->lengths[row] : call->op->tokens;
}
