#include "kernels/cpu/deferred.h"

#include <stdlib.h>

#include "kernels/cpu/memory.h"

enum { PART_COLUMNS = 128 };

struct pt_cpu_deferred {
    pt_program program;
    pt_cpu_factors *factors;
    float *memory;
};

static size_t matrix_size(const pt_op *op) { return (size_t)op->width * op->linear.window; }

/* An odd number of cache lines, so that the rows spread over the cache. */
static size_t stride_for(size_t floats) { return pt_cpu_room(floats) | PT_CPU_SLACK; }

static bool defers(const pt_program *program, const bool *trained, int i) {
    const pt_op *op = &program->ops[i];
    if (!trained[i] || op->kind != PT_OP_LINEAR || program->ragged || op->tokens > 1) return false;
    if (op->linear.window != pt_op_size(&program->ops[op->in[0]])) return false;
    if (matrix_size(op) < PT_CPU_SLACK * ((size_t)op->width + op->linear.window)) return false;
    for (int j = 0; j < program->count;
         j++) { /* Shared weights need the sum of several gradients. */
        const pt_op *other = &program->ops[j];
        const bool has_matrix = other->kind == PT_OP_LINEAR || other->kind == PT_OP_EMBED;
        if (j != i && trained[j] && has_matrix && other->weight == op->weight) return false;
    }
    return true;
}

/* Returns the floats that the factors take, and places them if there is memory already. */
static size_t place(pt_cpu_deferred *d, const bool *trained, size_t rows) {
    size_t end = 0;
    for (int i = 0; i < d->program.count; i++) {
        if (!defers(&d->program, trained, i)) continue;
        const pt_op *op = &d->program.ops[i];
        const size_t x_row = stride_for(op->linear.window), dy_row = stride_for(op->width);
        if (d->memory)
            d->factors[i] =
                (pt_cpu_factors){d->memory + end, d->memory + end + rows * x_row, x_row, dy_row};
        end += rows * (x_row + dy_row);
    }
    return end;
}

pt_cpu_deferred *pt_cpu_deferred_new(const pt_program *program, size_t rows) {
    pt_cpu_deferred *d = calloc(1, sizeof *d);
    bool *trained = calloc((size_t)program->count, sizeof *trained);
    pt_error ignored;
    if (d && trained && pt_program_copy(&d->program, program, &ignored) == PT_OK) {
        pt_program_mark_gradients(program, trained);
        d->factors = calloc((size_t)program->count, sizeof *d->factors);
        d->memory = d->factors ? pt_cpu_floats_new_dense(place(d, trained, rows)) : NULL;
        if (d->memory) place(d, trained, rows);
    }
    free(trained);
    if (d && d->memory) return d;
    pt_cpu_deferred_free(d);
    return NULL;
}

void pt_cpu_deferred_free(pt_cpu_deferred *d) {
    if (!d) return;
    pt_cpu_floats_free(d->memory);
    free(d->factors);
    pt_program_free(&d->program);
    free(d);
}

const pt_cpu_factors *pt_cpu_deferred_factors(const pt_cpu_deferred *d) { return d->factors; }

bool pt_cpu_deferred_covers(const pt_cpu_deferred *d, const pt_param_group *group) {
    for (int i = 0; i < d->program.count; i++) {
        const pt_op *op = &d->program.ops[i];
        if (d->factors[i].x && op->weight <= group->offset &&
            group->offset + group->count <= op->weight + matrix_size(op))
            return true;
    }
    return false;
}

static size_t parts_of(const pt_cpu_deferred *d, int i) {
    return d->factors[i].x ? (d->program.ops[i].linear.window + PART_COLUMNS - 1) / PART_COLUMNS
                           : 0;
}

size_t pt_cpu_deferred_parts(const pt_cpu_deferred *d) {
    size_t parts = 0;
    for (int i = 0; i < d->program.count; i++) parts += parts_of(d, i);
    return parts;
}

void pt_cpu_deferred_run(const pt_cpu_deferred *d, const pt_cpu_kernels *kernels, size_t part,
                         size_t rows, float *dparams) {
    int i = 0;
    while (part >= parts_of(d, i)) part -= parts_of(d, i++);
    const pt_op *op = &d->program.ops[i];
    const size_t first = part * PART_COLUMNS, left = op->linear.window - first;
    kernels->multiply_factors(op, &d->factors[i], rows, first,
                              left < PART_COLUMNS ? left : PART_COLUMNS, dparams);
}
