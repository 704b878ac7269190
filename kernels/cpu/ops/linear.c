/* PT_OP_LINEAR: conv and dense layers, and every projection. */
#include "kernels/cpu/ops/linear.h"

#include "kernels/cpu/ops/matrix.h"
#include "kernels/cpu/ops/transpose.h"

/* A panel is an odd number of vectors long, so that neighbours do not share cache sets. */
static size_t panel_size(const pt_op *op) { return (size_t)(op->linear.window | 1) * LANES; }

/* Whether the matrix's gradient fills far more of each vector as its transpose. */
static bool sums_transposed(const pt_op *op) {
    const size_t window = op->linear.window;
    return op->tokens > 1 &&
           4 * window * vectors_in(op->width) < 3 * op->width * vectors_in(window);
}

static pt_cpu_needs needs(const pt_op *op) {
    return (pt_cpu_needs){.prepared = vectors_in(op->width) * panel_size(op),
                          .scratch =
                              sums_transposed(op) ? op->linear.window * padded(op->width) : 0};
}

static void repack(const pt_op *op, float *panels, const float *params) {
    const size_t window = op->linear.window;
    for (size_t f = 0; f < op->width; f += LANES, panels += panel_size(op)) {
        const pt_rows rows = {smaller(LANES, op->width - f), window, 1, window};
        pt_to_columns(panels, rows.count, params + op->weight + f * window, &rows);
    }
}

/* `count` evenly spaced windows of `window` floats, as offsets into the input and the output. */
typedef struct {
    size_t count, window;
    size_t x, x_row, y, y_row;
} slab;

INLINE void for_each_slab(const pt_cpu_call *c, void (*visit)(const pt_cpu_call *, const slab *)) {
    const pt_op *op = c->op;
    const size_t window = op->linear.window, step = op->linear.step;
    const size_t in = c->in_size[0], out = pt_op_size(op);
    if (window <= step && in == op->tokens * step) {
        visit(c, &(slab){c->tokens, window, 0, step, 0, op->width});
        return;
    }
    size_t whole = op->tokens > 1 && in >= window ? (in - window) / step + 1 : 0;
    whole = smaller(whole, op->tokens);
    for (size_t row = 0; whole && row < c->rows; row++)
        visit(c, &(slab){whole, window, row * in, step, row * out, op->width});
    for (size_t t = whole; t < op->tokens; t++) { /* These may be cut short by the row's end. */
        const size_t x = smaller(t * step, in);
        visit(c, &(slab){c->rows, smaller(window, in - x), x, in, t * op->width, out});
    }
}

static bool rectifies(pt_act act) { return act == PT_ACT_RELU || act == PT_ACT_LEAKY_RELU; }
static float slope_of(pt_act act) { return act == PT_ACT_LEAKY_RELU ? PT_LEAKY_SLOPE : 0; }

static void forward_slab(const pt_cpu_call *c, const slab *s) {
    const pt_op *op = c->op;
    pt_multiply(&(pt_product){.size = {s->count, op->width, s->window},
                              .a = {c->in[0] + s->x, s->x_row, 1, 1},
                              .b = {c->prepared, LANES, panel_size(op)},
                              .c = {c->out + s->y, s->y_row},
                              .bias = c->params + op->bias,
                              .rectify = rectifies(op->linear.activation),
                              .slope = slope_of(op->linear.activation)});
}

static void forward(const pt_cpu_call *c) {
    for_each_slab(c, forward_slab);
    const size_t n = c->tokens * c->op->width;
    float *y = c->out;
    if (c->op->linear.activation == PT_ACT_TANH)
        for (size_t i = 0; i < n; i += LANES) store(y + i, vtanh(load(y + i)));
    if (c->op->linear.activation == PT_ACT_SIGMOID)
        for (size_t i = 0; i < n; i += LANES) store(y + i, sigmoid(load(y + i)));
}

void pt_multiply_factors(const pt_op *op, const pt_cpu_factors *f, size_t rows, size_t first,
                         size_t count, float *dparams) {
    pt_multiply(&(pt_product){.size = {op->width, count, rows},
                              .a = {f->dy, 1, f->dy_row, 1},
                              .b = {f->x + first, f->x_row, 0},
                              .c = {dparams + op->weight + first, op->linear.window}});
}

static void backward_slab(const pt_cpu_call *c, const slab *s) {
    const pt_op *op = c->op;
    const pt_cpu_factors *f = c->factors;
    const float *dy = c->dout + s->y;
    if (f) {
        copy_rows(f->x + c->first_row * f->x_row, f->x_row, c->in[0], s->window, c->rows,
                  s->window);
        copy_rows(f->dy + c->first_row * f->dy_row, f->dy_row, dy, op->width, c->rows, op->width);
    } else if (sums_transposed(op)) {
        pt_multiply(&(pt_product){.size = {s->window, op->width, s->count},
                                  .a = {c->in[0] + s->x, 1, s->x_row, 1},
                                  .b = {dy, s->y_row, 0},
                                  .c = {c->scratch, padded(op->width)},
                                  .add = true});
    } else {
        pt_multiply(&(pt_product){.size = {op->width, s->window, s->count},
                                  .a = {dy, 1, s->y_row, 1},
                                  .b = {c->in[0] + s->x, s->x_row, 0},
                                  .c = {c->dparams + op->weight, op->linear.window},
                                  .add = true});
    }
    if (!c->din[0] || !s->window) return;
    const size_t turns =
        (s->window + s->x_row - 1) / s->x_row; /* Windows that overlap take turns. */
    for (size_t i = 0; i < smaller(turns, s->count); i++)
        pt_multiply(
            &(pt_product){.size = {(s->count - i + turns - 1) / turns, s->window, op->width},
                          .a = {dy + i * s->y_row, turns * s->y_row, 1, 1},
                          .b = {c->params + op->weight, op->linear.window, 0},
                          .c = {c->din[0] + s->x + i * s->x_row, turns * s->x_row},
                          .add = true});
}

/* Adds the sum of the rows of dy. Narrow rows go several at a time, as one wide row. */
static void add_bias_gradient(const pt_cpu_call *c) {
    enum { WIDE = 8 * LANES };
    const size_t width = c->op->width, together = width < WIDE ? WIDE / width : 1;
    const size_t rows = together > 1 ? c->tokens / together : 0, done = rows * together;
    float sums[WIDE + LANES] = {0}, *dbias = c->dparams + c->op->bias;
    pt_product sum = {.size = {1, together * width, rows},
                      .a = {&(const float){1}, 0, 0, 1},
                      .b = {c->dout, together * width, 0},
                      .c = {sums, 0},
                      .add = true};
    if (rows) pt_multiply(&sum);
    for (size_t i = 0; rows && i < together; i++) add_scaled(dbias, 1, sums + i * width, width);
    sum.size.n = sum.b.row = width;
    sum.size.k = c->tokens - done;
    sum.b.at += done * width;
    sum.c.at = dbias;
    pt_multiply(&sum);
}

/* The activation's derivative, from its result. */
INLINE vec derivative(pt_act act, vec y) {
    if (rectifies(act)) return pick(less(splat(0), y), splat(1), splat(slope_of(act)));
    return act == PT_ACT_TANH ? 1 - y * y : y * (1 - y);
}

static void backward(const pt_cpu_call *c) {
    const pt_op *op = c->op;
    const pt_act act = op->linear.activation;
    const size_t n = c->tokens * op->width;
    float *dy = c->dout;
    for (size_t i = 0; act != PT_ACT_NONE && i < n; i += LANES)
        store(dy + i, load(dy + i) * derivative(act, load(c->out + i)));
    add_bias_gradient(c);
    const size_t window = sums_transposed(op) ? op->linear.window : 0, span = padded(op->width);
    memset(c->scratch, 0, window * span * sizeof(float));
    for_each_slab(c, backward_slab);
    for (size_t k = 0; k < window; k++)
        for (size_t f = 0; f < op->width; f++)
            c->dparams[op->weight + f * window + k] += c->scratch[k * span + f];
}

const pt_cpu_op PT_NAME(pt_cpu_linear) = {
    .needs = needs, .repack = repack, .forward = forward, .backward = backward};
