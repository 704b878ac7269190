#include "kernels/cpu/prune.h"

#include <stdlib.h>
#include <string.h>

#include "base/clamp.h"
#include "kernels/cpu/fuse.h"
#include "kernels/cpu/memory.h"

typedef struct {
    size_t from, to;
} span;

/* What is known of one value. */
typedef struct {
    span varies;   /* Its other floats are the same for every row. */
    span reads;    /* Of a dense layer: the inputs that vary and have a weight. */
    float *sample; /* One row's, unless all of it varies. */
    bool live;
    int index; /* In the pruned program. */
} value;

typedef struct {
    pt_program program; /* As given, but each operation has its own part of params. */
    float *params;
    value *values;
} pruner;

static size_t length(span s) { return s.to - s.from; }

/* The part of s among `count` floats from `first`, counted from there. */
static span within(span s, size_t first, size_t count) {
    return (span){pt_clamp(s.from, first, first + count) - first,
                  pt_clamp(s.to, first, first + count) - first};
}

static size_t input_size(const pruner *p, const pt_op *op, int k) {
    return pt_op_size(&p->program.ops[op->in[k]]);
}

/* Appends a tensor at *end, and points its offset there. Without `to`, it only counts. */
static void move(size_t *offset, size_t count, float *to, const float *from, size_t *end) {
    if (to) {
        memcpy(to + *end, from + *offset, count * sizeof *to);
        *offset = *end;
    }
    *end += count;
}

/* Returns how many parameters the operations read. */
static size_t gather(pt_program *program, float *to, const float *from, size_t *matrices) {
    size_t end = 0;
    for (pt_op *op = program->ops; op < program->ops + program->count; op++) {
        const bool norm = op->kind == PT_OP_NORMALIZE || op->kind == PT_OP_ADD_NORM;
        if (norm) move(&op->weight, op->width, to, from, &end);
        if (norm || op->kind == PT_OP_LINEAR) move(&op->bias, op->width, to, from, &end);
        if (op->kind == PT_OP_QUANTILES) move(&op->weight, 1, to, from, &end);
        if (op->kind == PT_OP_EMBED)
            move(&op->weight, (size_t)op->embed.vocabulary * op->width, to, from, &end);
        if (op->kind != PT_OP_NORMALIZE) continue;
        move(&op->normalize.mean, op->width, to, from, &end);
        move(&op->normalize.variance, op->width, to, from, &end);
    }
    *matrices = end;
    for (pt_op *op = program->ops; op < program->ops + program->count; op++)
        if (op->kind == PT_OP_LINEAR)
            move(&op->weight, (size_t)op->width * op->linear.window, to, from, &end);
    return end;
}

static bool is_dense(const pruner *p, const pt_op *op) {
    return op->kind == PT_OP_LINEAR && !p->program.ragged && op->tokens == 1 &&
           op->linear.window == input_size(p, op, 0);
}

/* Whether one input of a batch norm or a dense layer has no effect. */
static bool ignores(const pruner *p, const pt_op *op, size_t input) {
    const float *weight = p->params + op->weight + input;
    if (op->kind == PT_OP_NORMALIZE)
        return *weight == 0 || p->params[op->normalize.variance + input] == 0;
    for (size_t f = 0; f < op->width; f++)
        if (weight[f * op->linear.window] != 0) return false;
    return true;
}

static span find_varying(const pruner *p, const pt_op *op, span *reads) {
    const span all = {0, pt_op_size(op)};
    if (op->kind == PT_OP_INPUT) return all;
    span x = p->values[op->in[0]].varies;
    const span y = op->in[1] == PT_NONE ? (span){0} : p->values[op->in[1]].varies;
    if (op->kind == PT_OP_NORMALIZE) x = within(x, op->normalize.first, op->width);
    if (op->kind == PT_OP_NORMALIZE || is_dense(p, op)) {
        while (length(x) && ignores(p, op, x.from)) x.from++;
        while (length(x) && ignores(p, op, x.to - 1)) x.to--;
    }
    *reads = x;
    if (op->kind == PT_OP_NORMALIZE) return x;
    if (op->kind != PT_OP_CONCAT) return length(x) || length(y) ? all : (span){0};
    const size_t split = input_size(p, op, 0);
    return length(y) ? (span){length(x) ? x.from : split + y.from, split + y.to} : x;
}

/* Runs one operation on its inputs' samples, or on zeros where an input has none. */
static float *take_sample(const pruner *p, const pt_op *op, const pt_cpu_op *kernel) {
    const pt_cpu_needs needs = kernel->needs ? kernel->needs(op) : (pt_cpu_needs){0};
    pt_cpu_call call = {.op = op, .rows = 1, .tokens = op->tokens, .params = p->params};
    for (int k = 0; k < PT_OP_INPUTS && op->in[k] != PT_NONE; k++)
        call.in_size[k] = input_size(p, op, k);
    const size_t inputs = pt_cpu_room(call.in_size[0] + call.in_size[1]);
    float *zeros = pt_cpu_floats_new(inputs + pt_cpu_room(needs.prepared) + needs.scratch);
    call.out = zeros ? pt_cpu_floats_new(pt_op_size(op)) : NULL;
    if (call.out) {
        float *prepared = zeros + inputs;
        call.prepared = prepared;
        call.scratch = prepared + pt_cpu_room(needs.prepared);
        for (int k = 0; k < PT_OP_INPUTS && op->in[k] != PT_NONE; k++)
            call.in[k] = p->values[op->in[k]].sample ? p->values[op->in[k]].sample : zeros;
        if (kernel->repack) kernel->repack(op, prepared, p->params);
        kernel->forward(&call);
    }
    pt_cpu_floats_free(zeros);
    return call.out;
}

static bool analyse(const pruner *p, const pt_cpu_kernels *kernels) {
    for (int i = 0; i < p->program.count; i++) {
        const pt_op *op = &p->program.ops[i];
        value *v = &p->values[i];
        v->varies = find_varying(p, op, &v->reads);
        if (length(v->varies) == pt_op_size(op)) continue;
        v->sample = take_sample(p, op, kernels->ops[op->kind]);
        if (!v->sample) return false;
    }
    p->values[0].live = p->values[p->program.count - 1].live = true;
    for (int i = p->program.count; i-- > 0;) {
        const pt_op *op = &p->program.ops[i];
        if (!p->values[i].live || (is_dense(p, op) && !length(p->values[i].reads))) continue;
        for (int k = 0; k < PT_OP_INPUTS && op->in[k] != PT_NONE; k++)
            p->values[op->in[k]].live = true;
    }
    return true;
}

/* Leaves a dense layer only the columns that it reads, and has the others in its bias. */
static void trim(const pruner *p, const pt_op *op, span reads) {
    const float *x = p->values[op->in[0]].sample;
    float *matrix = p->params + op->weight;
    for (size_t f = 0; f < op->width; f++) {
        const float *row = matrix + f * op->linear.window;
        double bias = p->params[op->bias + f];
        for (size_t k = 0; x && k < op->linear.window; k++)
            if (k < reads.from || k >= reads.to) bias += (double)row[k] * x[k];
        p->params[op->bias + f] = (float)bias;
        memmove(matrix + f * length(reads), row + reads.from, length(reads) * sizeof *row);
    }
}

static int append(const pruner *p, pt_program *to, const pt_op *from, span reads) {
    pt_op op = *from;
    for (int k = 0; k < PT_OP_INPUTS && op.in[k] != PT_NONE; k++)
        op.in[k] = p->values[op.in[k]].index;
    if (!is_dense(p, from) || length(reads) == op.linear.window) return pt_program_add(to, op);
    trim(p, from, reads);
    op.linear.window = op.linear.step = (uint32_t)length(reads);
    const pt_op slice = {.kind = PT_OP_SLICE,
                         .in = {op.in[0]},
                         .tokens = 1,
                         .width = op.linear.window,
                         .slice = {(uint32_t)reads.from}};
    op.in[0] = slice.width ? pt_program_add(to, slice) : 0;
    return pt_program_add(to, op);
}

bool pt_cpu_prune(pt_cpu_pruned *pruned, const pt_cpu_kernels *kernels, const pt_program *program,
                  const float *params) {
    *pruned = (pt_cpu_pruned){.program.ragged = program->ragged};
    pruner p = {.values = calloc((size_t)program->count, sizeof *p.values)};
    pt_error ignored;
    bool ok = p.values && pt_program_copy(&p.program, program, &ignored) == PT_OK;
    if (ok) {
        pruned->program.param_count = gather(&p.program, NULL, params, &pruned->matrices);
        pruned->params = p.params = pt_cpu_floats_new(pruned->program.param_count);
        if (p.params) gather(&p.program, p.params, params, &pruned->matrices);
        ok = p.params && pt_cpu_fuse(&p.program, p.params) && analyse(&p, kernels);
    }
    for (int i = 0; ok && i < program->count; i++) {
        value *v = &p.values[i];
        if (v->live) v->index = append(&p, &pruned->program, &p.program.ops[i], v->reads);
    }
    for (int i = 0; p.values && i < program->count; i++) pt_cpu_floats_free(p.values[i].sample);
    free(p.values);
    pt_program_free(&p.program);
    return ok && !pruned->program.failed;
}

void pt_cpu_pruned_free(pt_cpu_pruned *pruned) {
    pt_cpu_floats_free(pruned->params);
    pt_program_free(&pruned->program);
}
