#include "kernels/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    int inputs;
    int differentiable; /* How many of the inputs, from the first, receive a gradient. */
    bool trained;
} kinds[PT_OP_KINDS] = {
    [PT_OP_INPUT] = {0, 0, false},         [PT_OP_NORMALIZE] = {1, 1, true},
    [PT_OP_EMBED] = {1, 0, true},          [PT_OP_LINEAR] = {1, 1, true},
    [PT_OP_ATTEND] = {1, 1, false},        [PT_OP_ADD_NORM] = {2, 2, true},
    [PT_OP_SOFTMAX] = {1, 1, false},       [PT_OP_COSINES] = {1, 1, false},
    [PT_OP_MULTIPLY] = {2, 2, false},      [PT_OP_QUANTILES] = {2, 2, false},
    [PT_OP_DROPOUT] = {1, 1, false},       [PT_OP_CONCAT] = {2, 2, false},
    [PT_OP_BELLMAN] = {3, 0, false},       [PT_OP_QUANTILE_LOSS] = {3, 2, false},
    [PT_OP_CROSS_ENTROPY] = {2, 1, false}, [PT_OP_SQUARED_ERROR] = {2, 1, false},
    [PT_OP_SLICE] = {1, 1, false},         [PT_OP_LADDER] = {1, 1, false},
    [PT_OP_PINBALL] = {3, 1, false},
};

int pt_program_add(pt_program *program, pt_op op) {
    pt_op *ops = realloc(program->ops, (size_t)(program->count + 1) * sizeof *ops);
    if (!ops) {
        program->failed = true;
        return 0;
    }
    for (int k = kinds[op.kind].inputs; k < PT_OP_INPUTS; k++) op.in[k] = PT_NONE;
    program->ops = ops;
    ops[program->count] = op;
    return program->count++;
}

pt_code pt_program_copy(pt_program *to, const pt_program *from, pt_error *err) {
    size_t bytes = (size_t)from->count * sizeof *from->ops;
    *to = *from;
    to->ops = malloc(bytes);
    if (!to->ops) return pt_fail_memory(err);
    memcpy(to->ops, from->ops, bytes);
    return PT_OK;
}

void pt_program_free(pt_program *program) {
    free(program->ops);
    *program = (pt_program){0};
}

double pt_attention_most_keys(const pt_attention *attention, double tokens) {
    if (attention->pattern == PT_PATTERN_ALL) return tokens;
    const double span = attention->span, near = 2 * span - 1;
    if (attention->pattern == PT_PATTERN_LOCAL) return fmin(tokens, near);
    if (attention->pattern == PT_PATTERN_FIXED)
        return fmin(tokens, fmax(span, floor(tokens / span) + 1));
    return fmin(tokens, fmax(near, ceil(tokens / span)));
}

double pt_program_cost(const pt_program *program, uint32_t length) {
    enum { ELEMENT_COST = 4, SCORE_COST = 16 }; /* For stores, activations and exponentials. */
    double cost = 0;
    for (const pt_op *op = program->ops; op < program->ops + program->count; op++) {
        double tokens = program->ragged ? length : op->tokens;
        cost += tokens * op->width * ELEMENT_COST;
        if (op->kind == PT_OP_LINEAR) cost += tokens * op->width * op->linear.window;
        if (op->kind == PT_OP_ATTEND)
            cost += tokens * pt_attention_most_keys(&op->attend, tokens) *
                    (2.0 * op->width + (double)SCORE_COST * op->attend.heads);
    }
    return cost;
}

bool pt_op_passes_gradient(const pt_op *op, int k) {
    return !op->target && k < kinds[op->kind].differentiable;
}

void pt_program_mark_gradients(const pt_program *program, bool *live) {
    const pt_op *ops = program->ops;
    for (int i = 0; i < program->count; i++) {
        live[i] = kinds[ops[i].kind].trained && !ops[i].target;
        for (int k = 0; k < PT_OP_INPUTS; k++)
            if (pt_op_passes_gradient(&ops[i], k)) live[i] |= live[ops[i].in[k]];
    }
    for (int i = program->count; i-- > 0;) {
        bool reached = ops[i].loss_weight != 0;
        for (int j = i + 1; j < program->count && !reached; j++)
            for (int k = 0; k < PT_OP_INPUTS; k++)
                reached |= live[j] && ops[j].in[k] == i && pt_op_passes_gradient(&ops[j], k);
        live[i] &= reached;
    }
}

uint32_t pt_attention_kept(const pt_attention *attention, uint32_t visible) {
    uint32_t share = (uint32_t)(visible * attention->keep + 1e-6);
    uint32_t least = visible < 3 ? visible : 3;
    return share > least ? share : least;
}

float pt_position_signal(uint32_t token, uint32_t channel, uint32_t width) {
    double angle = token / pow(10000, (double)(channel - channel % 2) / width);
    return (float)(channel % 2 ? cos(angle) : sin(angle));
}
