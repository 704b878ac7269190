/* PT_OP_NORMALIZE: a batch norm with frozen statistics. */
#include "kernels/cpu/ops.h"
#include "kernels/cpu/ops/vector.h"

static pt_cpu_needs needs(const pt_op *op) { return (pt_cpu_needs){.prepared = op->width}; }

static void repack(const pt_op *op, float *inverse, const float *params) {
    const float *variance = params + op->normalize.variance;
    for (size_t i = 0; i < op->width; i++)
        inverse[i] = variance[i] > 0 ? (float)(1 / sqrt((double)variance[i])) : 0;
}

/* One vector of the inputs, in all rows. */
typedef struct {
    const float *x;
    size_t stride;
    vec mean, inverse;
} column;

INLINE column column_at(const pt_cpu_call *c, size_t i) {
    return (column){c->in[0] + c->op->normalize.first + i, c->in_size[0],
                    load(c->params + c->op->normalize.mean + i), load(c->prepared + i)};
}

INLINE vec z_score(column x, size_t row) {
    return (load(x.x + row * x.stride) - x.mean) * x.inverse;
}
INLINE vec limited(vec z) { return clamp(z, -PT_NORMALIZE_LIMIT, PT_NORMALIZE_LIMIT); }

/* From the last column back, so that what it writes past a row's end is overwritten. */
static void forward(const pt_cpu_call *restrict c) {
    const size_t n = c->op->width, rows = c->rows;
    for (size_t i = padded(n); i;) {
        const column x = column_at(c, i -= LANES);
        const vec weight = load(c->params + c->op->weight + i);
        const vec bias = load(c->params + c->op->bias + i);
        float *y = c->out + i;
        for (size_t row = 0; row < rows; row++)
            store(y + row * n, mad(limited(z_score(x, row)), weight, bias));
    }
}

static void backward(const pt_cpu_call *restrict c) {
    const pt_op *op = c->op;
    const size_t n = op->width;
    for (size_t i = 0; i < n; i += LANES) {
        const column x = column_at(c, i);
        const vec slope = load(c->params + op->weight + i) * x.inverse;
        vec dweight = {0}, dbias = {0};
        for (size_t row = 0; row < c->rows; row++) {
            const vec z = z_score(x, row), dy = load(c->dout + row * n + i);
            dweight = mad(dy, limited(z), dweight);
            dbias += dy;
            if (c->din[0])
                add_at(c->din[0] + row * n, i, n,
                       only(less(vabs(z), splat(PT_NORMALIZE_LIMIT)), dy * slope));
        }
        add_at(c->dparams + op->weight, i, n, dweight);
        add_at(c->dparams + op->bias, i, n, dbias);
    }
}

const pt_cpu_op PT_NAME(pt_cpu_normalize) = {
    .needs = needs, .repack = repack, .forward = forward, .backward = backward};
