/* Gathers one instruction set's operations. */
#include "kernels/cpu/ops/adamw.h"
#include "kernels/cpu/ops/linear.h"

extern const pt_cpu_op PT_NAME(pt_cpu_normalize), PT_NAME(pt_cpu_embed), PT_NAME(pt_cpu_linear),
    PT_NAME(pt_cpu_attend), PT_NAME(pt_cpu_add_norm), PT_NAME(pt_cpu_softmax),
    PT_NAME(pt_cpu_cosines), PT_NAME(pt_cpu_multiply), PT_NAME(pt_cpu_quantiles),
    PT_NAME(pt_cpu_dropout), PT_NAME(pt_cpu_concat), PT_NAME(pt_cpu_bellman),
    PT_NAME(pt_cpu_quantile_loss), PT_NAME(pt_cpu_cross_entropy), PT_NAME(pt_cpu_squared_error),
    PT_NAME(pt_cpu_slice), PT_NAME(pt_cpu_ladder), PT_NAME(pt_cpu_pinball);

static const pt_cpu_op input; /* The caller copies it in. */

const pt_cpu_kernels PT_NAME(pt_cpu_kernels) = {
    .ops = {[PT_OP_INPUT] = &input,
            [PT_OP_NORMALIZE] = &PT_NAME(pt_cpu_normalize),
            [PT_OP_EMBED] = &PT_NAME(pt_cpu_embed),
            [PT_OP_LINEAR] = &PT_NAME(pt_cpu_linear),
            [PT_OP_ATTEND] = &PT_NAME(pt_cpu_attend),
            [PT_OP_ADD_NORM] = &PT_NAME(pt_cpu_add_norm),
            [PT_OP_SOFTMAX] = &PT_NAME(pt_cpu_softmax),
            [PT_OP_COSINES] = &PT_NAME(pt_cpu_cosines),
            [PT_OP_MULTIPLY] = &PT_NAME(pt_cpu_multiply),
            [PT_OP_QUANTILES] = &PT_NAME(pt_cpu_quantiles),
            [PT_OP_SLICE] = &PT_NAME(pt_cpu_slice),
            [PT_OP_CONCAT] = &PT_NAME(pt_cpu_concat),
            [PT_OP_LADDER] = &PT_NAME(pt_cpu_ladder),
            [PT_OP_DROPOUT] = &PT_NAME(pt_cpu_dropout),
            [PT_OP_BELLMAN] = &PT_NAME(pt_cpu_bellman),
            [PT_OP_QUANTILE_LOSS] = &PT_NAME(pt_cpu_quantile_loss),
            [PT_OP_CROSS_ENTROPY] = &PT_NAME(pt_cpu_cross_entropy),
            [PT_OP_SQUARED_ERROR] = &PT_NAME(pt_cpu_squared_error),
            [PT_OP_PINBALL] = &PT_NAME(pt_cpu_pinball)},
    .multiply_factors = pt_multiply_factors,
    .collect = pt_adamw_collect,
    .update = pt_adamw_update,
};
