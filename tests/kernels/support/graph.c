#include "tests/kernels/support/graph.h"

#include "base/random.h"

enum { MOST_BRANCHES = 4, MOST_VALUES = 16 };

typedef struct {
    pt_program *program;
    uint64_t *random;
    int values[MOST_VALUES], count;
} graph;

static uint32_t size_of(const pt_program *program, int value) {
    return (uint32_t)pt_op_size(&program->ops[value]);
}

int pt_graph_add(pt_program *program, pt_op_kind kind, uint32_t tokens, uint32_t width, pt_op op) {
    op.kind = kind, op.tokens = tokens, op.width = width;
    return pt_program_add(program, op);
}

int pt_graph_concat(pt_program *program, int x, int y) {
    return pt_graph_add(program, PT_OP_CONCAT, 1, size_of(program, x) + size_of(program, y),
                        (pt_op){.in = {x, y}});
}

static int add_linear(pt_program *program, int x, uint32_t tokens, uint32_t width, pt_act act) {
    uint32_t window = size_of(program, x) / tokens;
    pt_op op = {.in = {x}, .weight = program->param_count, .linear = {window, window, act}};
    op.bias = op.weight + (size_t)width * window;
    program->param_count = op.bias + width;
    return pt_graph_add(program, PT_OP_LINEAR, tokens, width, op);
}

int pt_graph_dense(pt_program *program, int x, uint32_t width, pt_act activation) {
    return add_linear(program, x, 1, width, activation);
}

static uint32_t below(graph *g, uint32_t n) { return (uint32_t)pt_random_below(g->random, n); }
static int any_value(graph *g) { return g->values[below(g, (uint32_t)g->count)]; }

static int slice_at(graph *g, int x, uint32_t first, uint32_t tokens, uint32_t width) {
    return pt_graph_add(g->program, PT_OP_SLICE, tokens, width,
                        (pt_op){.in = {x}, .slice = {first}});
}

/* It starts at a multiple of `unit`. */
static int any_slice(graph *g, int x, uint32_t unit) {
    uint32_t first = below(g, size_of(g->program, x)) / unit * unit;
    uint32_t left = size_of(g->program, x) - first, width = 1 + below(g, left < 17 ? left : 17);
    return slice_at(g, x, first, 1 + below(g, left / width < 5 ? left / width : 5), width);
}

/* Two products of the same tokens, which the CPU runs as a chain though neither reads the other. */
static int add_gate(graph *g, int x) {
    uint32_t tokens = g->program->ops[x].tokens, width = 1 + below(g, 9);
    int value = add_linear(g->program, x, tokens, width, PT_ACT_TANH);
    int gate = add_linear(g->program, x, tokens, width, PT_ACT_SIGMOID);
    return pt_graph_add(g->program, PT_OP_MULTIPLY, tokens, width, (pt_op){.in = {value, gate}});
}

static int add_branch(graph *g) {
    int x = any_value(g);
    switch (below(g, 4)) {
    case 0: return any_slice(g, x, 1);
    case 1: return any_slice(g, any_slice(g, x, 4), 4);
    case 2: return pt_graph_concat(g->program, x, any_value(g));
    default: return add_gate(g, any_slice(g, x, 2));
    }
}

int pt_graph_branch(pt_program *program, const int *values, int count, uint64_t *random) {
    graph g = {.program = program, .random = random};
    g.values[g.count++] = any_slice(&g, values[0], 4);
    for (int i = 1; i < count; i++) g.values[g.count++] = values[i];
    for (uint32_t n = 1 + below(&g, MOST_BRANCHES); n > 0; n--) {
        int value = add_branch(&g);
        g.values[g.count++] = value;
    }
    int all = g.values[0];
    for (int i = 1; i < g.count; i++) all = pt_graph_concat(program, g.values[i], all);
    uint32_t tokens = 1 + below(&g, 3), width = 1 + 2 * below(&g, 10);
    int raw = pt_graph_dense(program, all, 1 + tokens * (width + 1), PT_ACT_TANH);
    int rungs = slice_at(&g, raw, 1, tokens, width + 1);
    return pt_graph_add(program, PT_OP_LADDER, tokens, width, (pt_op){.in = {rungs}});
}
