#include "tests/kernels/support/reference.h"

#include <math.h>

#include "tests/kernels/support/devices.h"

static size_t size_of(const pt_operands *o) { return o->tokens * o->width; }

static void kink_at_zero(const pt_operands *o, double value) {
    if (fabs(value) < PT_REFERENCE_MARGIN) o->reference->near_kink = true;
}

static void input(const pt_operands *o) {
    for (size_t i = 0; i < size_of(o); i++) o->out[i] = o->reference->inputs[o->op->input.index][i];
}

static void normalize(const pt_operands *o) {
    const double *mean = o->params + o->op->normalize.mean;
    const double *variance = o->params + o->op->normalize.variance;
    for (size_t i = 0; i < size_of(o); i++) {
        double z = variance[i] == 0 ? 0 : (o->x[i] - mean[i]) / sqrt(variance[i]);
        kink_at_zero(o, fabs(z) / PT_NORMALIZE_LIMIT - 1);
        if (fabs(z) > PT_NORMALIZE_LIMIT) z = copysign(PT_NORMALIZE_LIMIT, z);
        o->out[i] = z * o->weight[i] + o->bias[i];
    }
}

static void embed(const pt_operands *o) {
    for (size_t t = 0; t < o->tokens; t++)
        for (size_t d = 0; d < o->width; d++) {
            double angle = (double)t / pow(10000, (double)(d - d % 2) / (double)o->width);
            double position = !o->op->embed.sinusoidal ? 0 : d % 2 ? cos(angle) : sin(angle);
            o->out[t * o->width + d] = o->weight[(size_t)o->x[t] * o->width + d] + position;
        }
}

static double activate(const pt_operands *o, double x) {
    switch (o->op->linear.activation) {
    case PT_ACT_RELU: kink_at_zero(o, x); return x < 0 ? 0 : x;
    case PT_ACT_LEAKY_RELU: kink_at_zero(o, x); return x < 0 ? 0.01 * x : x;
    case PT_ACT_TANH: return tanh(x);
    case PT_ACT_SIGMOID: return 1 / (1 + exp(-x));
    default: return x;
    }
}

static void linear(const pt_operands *o) {
    size_t window = o->op->linear.window, step = o->op->linear.step;
    for (size_t t = 0; t < o->tokens; t++)
        for (size_t f = 0; f < o->width; f++) {
            double sum = o->bias[f];
            for (size_t k = 0; k < window && t * step + k < o->x_size; k++)
                sum += o->weight[f * window + k] * o->x[t * step + k];
            o->out[t * o->width + f] = activate(o, sum);
        }
}

static void add_norm(const pt_operands *o) {
    for (size_t at = 0; at < size_of(o); at += o->width) {
        double *out = o->out + at, mean = 0, variance = 0, n = (double)o->width;
        for (size_t d = 0; d < o->width; d++) mean += (out[d] = o->x[at + d] + o->y[at + d]) / n;
        for (size_t d = 0; d < o->width; d++) variance += (out[d] - mean) * (out[d] - mean) / n;
        /* So small a spread magnifies rounding beyond the tolerance. */
        if (o->width > 1 && variance < 1e-3 * fmax(1, mean * mean)) o->reference->near_tie = true;
        for (size_t d = 0; d < o->width; d++)
            out[d] = (out[d] - mean) / sqrt(variance + 1e-6) * o->weight[d] + o->bias[d];
    }
}

static double log_sum_exp(const double *x, size_t count) {
    double top = -INFINITY, sum = 0;
    for (size_t i = 0; i < count; i++) top = fmax(top, x[i]);
    for (size_t i = 0; i < count; i++) sum += exp(x[i] - top);
    return top + log(sum);
}

void pt_reference_softmax(double *out, const double *x, size_t count) {
    double total = log_sum_exp(x, count);
    for (size_t i = 0; i < count; i++) out[i] = exp(x[i] - total);
}

static void softmax(const pt_operands *o) {
    for (size_t at = 0; at < size_of(o); at += o->width)
        pt_reference_softmax(o->out + at, o->x + at, o->width);
}

static void multiply(const pt_operands *o) {
    for (size_t i = 0; i < size_of(o); i++) o->out[i] = o->x[i] * o->y[i];
}

static void dropout(const pt_operands *o) {
    uint32_t key = pt_dropout_key(o->reference->seed, (uint32_t)o->index, o->reference->row);
    float rate = o->op->dropout.rate;
    for (uint32_t i = 0; i < size_of(o); i++)
        if (pt_dropout_keeps(key, i, rate)) o->out[i] = o->x[i] / (1.0 - rate);
}

static void slice(const pt_operands *o) {
    for (size_t i = 0; i < size_of(o); i++) o->out[i] = o->x[o->op->slice.first + i];
}

static void concat(const pt_operands *o) {
    for (size_t i = 0; i < size_of(o); i++)
        o->out[i] = i < o->x_size ? o->x[i] : o->y[i - o->x_size];
}

static void cross_entropy(const pt_operands *o) {
    size_t classes = o->x_size / o->tokens;
    for (size_t t = 0; t < o->tokens; t++) {
        const double *logits = o->x + t * classes;
        if (o->y[t] >= 0) o->out[t] = log_sum_exp(logits, classes) - logits[(size_t)o->y[t]];
    }
}

static void squared_error(const pt_operands *o) {
    for (size_t i = 0; i < o->x_size; i++)
        o->out[0] += (o->x[i] - o->y[i]) * (o->x[i] - o->y[i]) / (double)o->x_size;
}

/* `passes` counts the inputs, from the first, that receive a gradient. */
static const struct {
    void (*compute)(const pt_operands *o);
    int passes;
} kinds[PT_OP_KINDS] = {
    [PT_OP_INPUT] = {input, 0},
    [PT_OP_NORMALIZE] = {normalize, 1},
    [PT_OP_EMBED] = {embed, 0},
    [PT_OP_LINEAR] = {linear, 1},
    [PT_OP_ATTEND] = {pt_reference_attend, 1},
    [PT_OP_ADD_NORM] = {add_norm, 2},
    [PT_OP_SOFTMAX] = {softmax, 1},
    [PT_OP_COSINES] = {pt_reference_cosines, 1},
    [PT_OP_MULTIPLY] = {multiply, 2},
    [PT_OP_QUANTILES] = {pt_reference_quantiles, 2},
    [PT_OP_SLICE] = {slice, 1},
    [PT_OP_CONCAT] = {concat, 2},
    [PT_OP_LADDER] = {pt_reference_ladder, 1},
    [PT_OP_DROPOUT] = {dropout, 1},
    [PT_OP_BELLMAN] = {pt_reference_bellman, 0},
    [PT_OP_QUANTILE_LOSS] = {pt_reference_quantile_loss, 2},
    [PT_OP_CROSS_ENTROPY] = {cross_entropy, 1},
    [PT_OP_SQUARED_ERROR] = {squared_error, 1},
    [PT_OP_PINBALL] = {pt_reference_pinball, 1},
};

size_t pt_reference_size(const pt_reference *r, int value) {
    if (value == PT_NONE) return 0;
    const pt_op *op = &r->program->ops[value];
    return (size_t)(r->program->ragged ? r->length : op->tokens) * op->width;
}

double pt_reference_sum(const pt_reference *r, int value) {
    double sum = 0;
    for (size_t i = 0; i < pt_reference_size(r, value); i++) sum += r->values[value][i];
    return sum;
}

static const double *operand(const pt_reference *r, const pt_op *op, int k, bool held) {
    if (op->in[k] == PT_NONE) return NULL;
    held |= op->target || k >= kinds[op->kind].passes;
    return (held && r->base ? r->base : r)->values[op->in[k]];
}

void pt_reference_run(pt_reference *r) {
    pt_reference_free(r);
    r->values = pt_test_alloc((size_t)r->program->count + 1, sizeof *r->values);
    r->near_tie = r->near_kink = false;
    for (int i = 0; i < r->program->count; i++) {
        const pt_op *op = &r->program->ops[i];
        const double *params = op->target ? r->averaged : r->params;
        r->values[i] = pt_test_alloc(pt_reference_size(r, i), sizeof(double));
        kinds[op->kind].compute(&(pt_operands){.reference = r,
                                               .op = op,
                                               .index = i,
                                               .tokens = pt_reference_size(r, i) / op->width,
                                               .width = op->width,
                                               .x = operand(r, op, 0, false),
                                               .y = operand(r, op, 1, false),
                                               .z = operand(r, op, 2, false),
                                               .x_size = pt_reference_size(r, op->in[0]),
                                               .z_size = pt_reference_size(r, op->in[2]),
                                               .held_x = operand(r, op, 0, true),
                                               .params = params,
                                               .weight = params + op->weight,
                                               .bias = params + op->bias,
                                               .out = r->values[i]});
    }
}

void pt_reference_free(pt_reference *r) {
    for (double **value = r->values; value && *value; value++) free(*value);
    free(r->values);
    r->values = NULL;
}
