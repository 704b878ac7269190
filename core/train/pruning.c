#include "core/train/pruning.h"

#include <stdlib.h>

/* Whether it is a dense layer that yields its bias, and always will. */
static bool is_deaf(const pt_op *op, const float *params, const pt_role *roles) {
    if (op->kind != PT_OP_LINEAR || op->tokens > 1) return false;
    for (size_t i = op->weight; i < op->weight + (size_t)op->width * op->linear.window; i++)
        if (params[i] != 0 || roles[i] != PT_ROLE_FROZEN) return false;
    return true;
}

typedef struct {
    bool live, deaf;
    int index; /* In the pruned program. */
} value;

static void mark(value *values, const pt_program *program, const float *params,
                 const pt_role *roles) {
    for (int i = program->count; i-- > 0;) {
        const pt_op *op = &program->ops[i];
        values[i].live |= op->loss_weight != 0 || op->kind == PT_OP_INPUT;
        if (!values[i].live || (values[i].deaf = !program->ragged && is_deaf(op, params, roles)))
            continue;
        for (int k = 0; k < PT_OP_INPUTS && op->in[k] != PT_NONE; k++)
            values[op->in[k]].live = true;
    }
}

pt_code pt_prune_training(pt_program *pruned, const pt_program *program, const float *params,
                          const pt_role *roles, pt_error *err) {
    *pruned = (pt_program){.param_count = program->param_count, .ragged = program->ragged};
    value *values = calloc((size_t)program->count, sizeof *values);
    if (!values) return pt_fail_memory(err);
    mark(values, program, params, roles);
    for (int i = 0; i < program->count; i++) {
        if (!values[i].live) continue;
        pt_op op = program->ops[i];
        for (int k = 0; k < PT_OP_INPUTS && op.in[k] != PT_NONE; k++)
            op.in[k] = values[op.in[k]].index;
        if (values[i].deaf) { /* A layer must read something, and one float of the input will do. */
            op.in[0] = pt_program_add(pruned, (pt_op){PT_OP_SLICE, .tokens = 1, .width = 1});
            op.linear.window = op.linear.step = 1;
        }
        values[i].index = pt_program_add(pruned, op);
    }
    free(values);
    return pruned->failed ? pt_fail_memory(err) : PT_OK;
}
