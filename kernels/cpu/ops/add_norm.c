/* PT_OP_ADD_NORM. Each statistic is a pass of its own over a group of tokens: a token's sums and
 * square root form one long chain, which would leave the processor waiting. Sums are taken
 * for four tokens at once, so the group's last four may include some that are not there. */
#include "kernels/cpu/ops.h"
#include "kernels/cpu/ops/vector.h"

enum { GROUP = 32 };

typedef struct {
    size_t count, width, span; /* span is the width in whole vectors. */
    float *centred;            /* [count][span], zero past the width. */
    float *scale;              /* [GROUP]: 1 / deviation. */
} group;

static pt_cpu_needs needs(const pt_op *op) {
    return (pt_cpu_needs){.scratch = (GROUP + 2) * padded(op->width)};
}

INLINE void measure(group g, const float *x, const float *y) {
    const size_t width = g.width, span = g.span;
    const float share = 1 / (float)(int32_t)width;
    for (size_t t = 0; t < g.count; t += 4) {
        vec sums[4] = {{0}};
        for (size_t i = 0; i < span; i += LANES) {
            UNROLLED for (size_t k = 0; k < 4; k++) {
                const size_t at = smaller(t + k, g.count - 1) * width + i;
                const vec both = only(within(i, width), load(x + at) + load(y + at));
                store(g.centred + (t + k) * span + i, both);
                sums[k] = i ? sums[k] + both : both;
            }
        }
        *(quad *)(g.scale + t) = lane_sums(sums) * share;
    }
    for (size_t t = 0; t < g.count; t += 4) {
        vec squares[4] = {{0}};
        for (size_t i = 0; i < span; i += LANES) {
            UNROLLED for (size_t k = 0; k < 4; k++) {
                float *at = g.centred + (t + k) * span + i;
                const vec centred = only(within(i, width), load(at) - g.scale[t + k]);
                store(at, centred);
                squares[k] = mad(centred, centred, squares[k]);
            }
        }
        *(quad *)(g.scale + t) = lane_sums(squares);
    }
    for (size_t t = 0; t < g.count; t += LANES)
        store(g.scale + t, 1 / vsqrt(load(g.scale + t) * share + PT_NORM_EPSILON));
}

/* From the last vector back, so that what it writes past a token's end is overwritten. */
INLINE void forward_group(const pt_cpu_call *restrict c, group g, size_t at) {
    for (size_t i = g.span; i;) {
        i -= LANES;
        const vec weight = load(c->params + c->op->weight + i);
        const vec bias = load(c->params + c->op->bias + i);
        float *out = c->out + at + i;
        for (size_t t = 0; t < g.count; t++, out += g.width)
            store(out, mad(load(g.centred + t * g.span + i) * g.scale[t], weight, bias));
    }
}

/* Turns dout into the gradient of x + y, and sums those of weight and bias after `centred`. */
INLINE void backward_group(const pt_cpu_call *restrict c, group g, size_t at) {
    const size_t width = g.width, span = g.span;
    const float *weight = c->params + c->op->weight, share = 1 / (float)(int32_t)width;
    float *dy = c->dout + at, *dweight = g.centred + GROUP * span, *dbias = dweight + span;
    float mean[GROUP], tilt[GROUP];
    for (size_t i = 0; i < span; i += LANES) {
        vec for_weight = load(dweight + i), for_bias = load(dbias + i);
        for (size_t t = 0; t < g.count; t++) {
            const vec d = load(dy + t * width + i);
            for_weight = mad(d, load(g.centred + t * span + i) * g.scale[t], for_weight);
            for_bias += d;
        }
        store(dweight + i, for_weight);
        store(dbias + i, for_bias);
    }
    for (size_t t = 0; t < g.count; t += 4) {
        vec sums[4] = {{0}}, along[4] = {{0}};
        for (size_t i = 0; i < span; i += LANES) {
            UNROLLED for (size_t k = 0; k < 4; k++) {
                const float *from = dy + smaller(t + k, g.count - 1) * width + i;
                const vec d = only(within(i, width), load(from) * load(weight + i));
                sums[k] += d;
                along[k] = mad(d, load(g.centred + (t + k) * span + i), along[k]);
            }
        }
        const quad scale = *(quad *)(g.scale + t);
        *(quad *)(mean + t) = lane_sums(sums) * share;
        *(quad *)(tilt + t) = lane_sums(along) * (share * scale * scale);
    }
    for (size_t t = 0; t < g.count; t++) {
        for (size_t i = 0; i < span; i += LANES) {
            float *result = g.centred + t * span + i;
            const vec d = load(dy + t * width + i) * load(weight + i);
            store(result, (d - mean[t] - load(result) * tilt[t]) * g.scale[t]);
        }
    }
    for (size_t t = 0; t < g.count; t++)
        for (size_t i = 0; i < span; i += LANES)
            store_at(dy + t * width, i, width, load(g.centred + t * span + i));
}

typedef void group_fn(const pt_cpu_call *restrict c, group g, size_t at);

INLINE void for_each_group(const pt_cpu_call *restrict c, size_t span, group_fn *visit) {
    float scale[GROUP] = {0};
    group g = {.width = c->op->width, .span = span, .centred = c->scratch, .scale = scale};
    for (size_t first = 0; first < c->tokens; first += GROUP) {
        const size_t at = first * g.width;
        g.count = smaller(GROUP, c->tokens - first);
        measure(g, c->in[0] + at, c->in[1] + at);
        visit(c, g, at);
    }
}

/* A constant span removes the inner loops, which narrow tokens could not pay for. */
INLINE void by_span(const pt_cpu_call *restrict c, group_fn *visit) {
    const size_t span = padded(c->op->width);
    if (span == LANES)
        for_each_group(c, LANES, visit);
    else if (span == 2 * LANES)
        for_each_group(c, 2 * LANES, visit);
    else
        for_each_group(c, span, visit);
}

static void forward(const pt_cpu_call *restrict c) { by_span(c, forward_group); }

static void backward(const pt_cpu_call *restrict c) {
    const size_t width = c->op->width, span = padded(width);
    float *sums = c->scratch + GROUP * span;
    memset(sums, 0, 2 * span * sizeof *sums);
    by_span(c, backward_group);
    add_scaled(c->dparams + c->op->weight, 1, sums, width);
    add_scaled(c->dparams + c->op->bias, 1, sums + span, width);
    for (int k = 0; k < 2; k++)
        if (c->din[k]) add_scaled(c->din[k], 1, c->dout, c->tokens * width);
}

const pt_cpu_op PT_NAME(pt_cpu_add_norm) = {
    .needs = needs, .forward = forward, .backward = backward};
