/* Operations that copy or scale elements: PT_OP_EMBED, MULTIPLY, DROPOUT, SLICE and CONCAT. */
#include "kernels/cpu/ops.h"
#include "kernels/cpu/ops/vector.h"

static pt_cpu_needs embed_needs(const pt_op *op) {
    return (pt_cpu_needs){.prepared = op->embed.sinusoidal ? pt_op_size(op) : 0};
}

static void embed_prepare(const pt_op *op, float *positions) {
    for (uint32_t t = 0; op->embed.sinusoidal && t < op->tokens; t++)
        for (uint32_t d = 0; d < op->width; d++) *positions++ = pt_position_signal(t, d, op->width);
}

static size_t embedding_of(const pt_cpu_call *c, size_t token) {
    return c->op->weight + (size_t)c->in[0][token] * c->op->width;
}

static void embed_forward(const pt_cpu_call *c) {
    const size_t width = c->op->width;
    for (size_t t = 0; t < c->tokens; t++)
        memcpy(c->out + t * width, c->params + embedding_of(c, t), width * sizeof(float));
    float *y = c->out;
    for (size_t row = 0; c->op->embed.sinusoidal && row < c->rows; row++) {
        const size_t n = pt_cpu_row_tokens(c, row) * width;
        add_scaled(y, 1, c->prepared, n);
        y += n;
    }
}

static void embed_backward(const pt_cpu_call *c) {
    const size_t width = c->op->width;
    for (size_t t = 0; t < c->tokens; t++)
        add_scaled(c->dparams + embedding_of(c, t), 1, c->dout + t * width, width);
}

const pt_cpu_op PT_NAME(pt_cpu_embed) = {.needs = embed_needs,
                                         .prepare = embed_prepare,
                                         .forward = embed_forward,
                                         .backward = embed_backward};

static void multiply_forward(const pt_cpu_call *restrict c) {
    const size_t n = c->tokens * c->op->width;
    for (size_t i = 0; i < n; i += LANES)
        store(c->out + i, load(c->in[0] + i) * load(c->in[1] + i));
}

static void multiply_backward(const pt_cpu_call *restrict c) {
    const size_t n = c->tokens * c->op->width;
    for (int k = 0; k < 2; k++)
        for (size_t i = 0; c->din[k] && i < n; i += LANES)
            add_at(c->din[k], i, n, load(c->dout + i) * load(c->in[1 - k] + i));
}

const pt_cpu_op PT_NAME(pt_cpu_multiply) = {.forward = multiply_forward,
                                            .backward = multiply_backward};

/* pt_dropout_keeps, a vector at a time. */
static void drop(const pt_cpu_call *c, float *y, const float *x) {
    const float rate = c->op->dropout.rate, gain = 1 / (1 - rate);
    const uvec lanes = (uvec) __builtin_convertvector(count_from(0), ivec);
    for (size_t row = 0; row < c->rows; row++) {
        const uint32_t key = pt_dropout_key(c->seed, c->index, c->first_row + row);
        const size_t n = pt_cpu_row_tokens(c, row) * c->op->width;
        for (size_t i = 0; i < n; i += LANES) {
            uvec bits = key + (lanes + (uint32_t)i) * PT_MIX_STEP;
            const vec draw = __builtin_convertvector((ivec)(PT_MIX(bits) >> 8), vec);
            store_at(y, i, n,
                     pick(less(draw, splat(rate * 0x1p24f)), splat(0), load(x + i) * gain));
        }
        x += n, y += n;
    }
}

static void dropout_forward(const pt_cpu_call *c) { drop(c, c->out, c->in[0]); }

static void dropout_backward(const pt_cpu_call *c) {
    drop(c, c->dout, c->dout);
    add_scaled(c->din[0], 1, c->dout, c->tokens * c->op->width);
}

const pt_cpu_op PT_NAME(pt_cpu_dropout) = {.forward = dropout_forward,
                                           .backward = dropout_backward};

static void slice_forward(const pt_cpu_call *c) {
    const size_t n = pt_op_size(c->op);
    copy_rows(c->out, n, c->in[0] + c->op->slice.first, c->in_size[0], c->rows, n);
}

static void slice_backward(const pt_cpu_call *c) {
    const size_t n = pt_op_size(c->op);
    float *dx = c->din[0] + c->op->slice.first;
    for (size_t row = 0; row < c->rows; row++)
        add_scaled(dx + row * c->in_size[0], 1, c->dout + row * n, n);
}

const pt_cpu_op PT_NAME(pt_cpu_slice) = {.forward = slice_forward, .backward = slice_backward};

static void concat_forward(const pt_cpu_call *c) {
    const size_t *size = c->in_size;
    for (size_t k = 0; k < 2; k++)
        copy_rows(c->out + k * size[0], size[0] + size[1], c->in[k], size[k], c->rows, size[k]);
}

static void concat_backward(const pt_cpu_call *c) {
    const float *dy = c->dout;
    for (size_t row = 0; row < c->rows; row++)
        for (int k = 0; k < 2; dy += c->in_size[k++])
            if (c->din[k]) add_scaled(c->din[k] + row * c->in_size[k], 1, dy, c->in_size[k]);
}

const pt_cpu_op PT_NAME(pt_cpu_concat) = {.forward = concat_forward, .backward = concat_backward};
