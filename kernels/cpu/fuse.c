#include "kernels/cpu/fuse.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/ops.h"

/* Composing takes this many multiply-adds for each weight, at most. */
enum { MOST_NARROW = 64 };

/* Whether op reads each token of a projection that only made the tokens wider. */
static bool follows_widening(const pt_op *op, const pt_op *x) {
    return op->kind == PT_OP_LINEAR && x->kind == PT_OP_LINEAR &&
           x->linear.activation == PT_ACT_NONE && x->linear.window < x->width &&
           x->linear.window <= MOST_NARROW && op->tokens == x->tokens &&
           op->linear.window == x->width && op->linear.step == x->width;
}

/* Multiplies the two matrices, so that op reads the narrow tokens. */
static bool compose(pt_op *op, const pt_op *x, float *params) {
    const size_t wide = x->width, narrow = x->linear.window;
    double *sums = malloc(narrow * sizeof *sums);
    if (!sums) return false;
    for (size_t f = 0; f < op->width; f++) {
        double bias = params[op->bias + f];
        memset(sums, 0, narrow * sizeof *sums);
        for (size_t j = 0; j < wide; j++) {
            const double weight = params[op->weight + f * wide + j];
            bias += weight * params[x->bias + j];
            for (size_t k = 0; k < narrow; k++)
                sums[k] += weight * params[x->weight + j * narrow + k];
        }
        params[op->bias + f] = (float)bias;
        for (size_t k = 0; k < narrow; k++) params[op->weight + f * narrow + k] = (float)sums[k];
    }
    free(sums);
    op->in[0] = x->in[0];
    op->linear.window = x->linear.window;
    op->linear.step = x->linear.step;
    return true;
}

static size_t readers_of(const pt_program *program, int value) {
    size_t count = 0;
    for (const pt_op *op = program->ops; op < program->ops + program->count; op++)
        for (int k = 0; k < PT_OP_INPUTS; k++) count += op->in[k] == value;
    return count;
}

static bool can_interleave(const pt_program *program, const pt_op *op) {
    return op->kind == PT_OP_ATTEND && pt_cpu_heads_may_share(op) &&
           program->ops[op->in[0]].kind == PT_OP_LINEAR &&
           program->ops[op->in[0]].width == 3 * op->width && readers_of(program, op->in[0]) == 1;
}

/* Turns rows of `size` floats for keys and values from [head][channel] into [channel][head]. */
static bool interleave(const pt_attention *a, float *rows, size_t size) {
    const size_t width = (size_t)a->heads * a->head_size, bytes = size * sizeof *rows;
    float *old = malloc(2 * width * bytes);
    if (!old) return false;
    memcpy(old, rows += width * size, 2 * width * bytes);
    for (size_t from = 0; from < 2 * width; from++) {
        const size_t head = from % width / a->head_size, channel = from % a->head_size;
        const size_t to = from / width * width + channel * a->heads + head;
        memcpy(rows + to * size, old + from * size, bytes);
    }
    free(old);
    return true;
}

bool pt_cpu_fuse(pt_program *program, float *params) {
    bool ok = true;
    for (pt_op *op = program->ops; ok && op < program->ops + program->count; op++) {
        if (op->in[0] == PT_NONE) continue;
        const pt_op *x = &program->ops[op->in[0]];
        if (follows_widening(op, x)) {
            ok = compose(op, x, params);
        } else if (op->kind == PT_OP_NORMALIZE && x->kind == PT_OP_SLICE) {
            op->normalize.first = x->slice.first;
            op->in[0] = x->in[0];
        } else if (can_interleave(program, op)) {
            op->attend.interleaved = true;
            ok = interleave(&op->attend, params + x->weight, x->linear.window) &&
                 interleave(&op->attend, params + x->bias, 1);
        }
    }
    return ok;
}
