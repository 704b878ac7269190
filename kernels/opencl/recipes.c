#include "kernels/opencl/recipes.h"

#include <limits.h>
#include <math.h>

enum {
    BUSY_GROUP = 256,       /* A product is cut up to give one row about so many jobs, */
    BUSY_DEVICE = 1 << 16,  /* or up to so many */
    LONG_SUM = 512,         /* rather than leave more terms than this in a sum. */
    MOST_PARTIALS = 1 << 20 /* Floats in all slices of a gradient, unless one takes more. */
};

static uint32_t pack_vector(pt_cl_planner *p, const pt_op *op, size_t first, size_t count) {
    return pt_cl_pack(p, op, (pt_cl_matrix){first, 1, count, 0, 1});
}

/* Floats that an operation's stages share, the backward ones too if it has any. */
static uint32_t reserve_aux(pt_cl_planner *p, size_t floats) {
    return pt_cl_reserve(p, floats, p->live[p->now] ? INT_MAX : p->now);
}

/* The slices are about as many as the terms in each, so that neither level of the sum is long. */
static void emit_gradient(pt_cl_planner *p, uint32_t function, pt_cl_stage s, size_t first,
                          size_t elements) {
    size_t terms = p->training_rows * s.tokens, room = pt_cl_ceil(MOST_PARTIALS, elements);
    s.slices = pt_cl_clamp((size_t)fmin(4 * sqrt((double)terms), (double)terms / 4), 1, room);
    s.first = first;
    s.elements = elements;
    s.partial = pt_cl_reserve_partials(p, s.slices * elements);
    pt_cl_emit(p, function, s);
}

static void input_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->index = p->plan->inputs[op->input.index].offset;
    pt_cl_emit(p, PT_CL_STAGE_take_input, *s);
}

static void normalize_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->weight = pack_vector(p, op, op->weight, op->width);
    s->bias = pack_vector(p, op, op->bias, op->width);
    s->mean = pack_vector(p, op, op->normalize.mean, op->width);
    s->variance = pack_vector(p, op, op->normalize.variance, op->width);
    pt_cl_emit(p, PT_CL_STAGE_normalize_input, *s);
}

static void normalize_parameters(pt_cl_planner *p, const pt_op *op, pt_cl_stage s) {
    emit_gradient(p, PT_CL_STAGE_normalize_gradient, s, op->weight, op->width);
    emit_gradient(p, PT_CL_STAGE_bias_gradient, s, op->bias, op->width);
}

static void embed_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->count = op->embed.vocabulary;
    s->weight = pack_vector(p, op, op->weight, (size_t)s->count * op->width);
    float *signals = op->embed.sinusoidal ? pt_cl_table(p, pt_op_size(op), &s->table) : NULL;
    for (size_t i = 0; signals && i < pt_op_size(op); i++)
        signals[i] = pt_position_signal(i / op->width, i % op->width, op->width);
    pt_cl_emit(p, PT_CL_STAGE_embed, *s);
}

static void embed_parameters(pt_cl_planner *p, const pt_op *op, pt_cl_stage s) {
    emit_gradient(p, PT_CL_STAGE_embed_gradient, s, op->weight, (size_t)s.count * op->width);
}

/* A product with few outputs is cut along its window, or most work-items would have no job. */
static void emit_product(pt_cl_planner *p, pt_cl_stage s) {
    size_t jobs = s.tokens * pt_cl_ceil(s.width, 4);
    size_t slices = pt_cl_clamp(s.window / LONG_SUM, BUSY_GROUP / jobs, BUSY_DEVICE / jobs);
    size_t depth = pt_cl_ceil(s.window, slices ? slices : 1);
    s.depth = PT_CL_DEPTH * pt_cl_ceil(depth, PT_CL_DEPTH);
    s.slices = s.window <= 2 * PT_CL_DEPTH ? 1 : pt_cl_ceil(s.window, s.depth);
    if (s.slices == 1) s.depth = s.window;
    if (s.slices > 1) s.aux = pt_cl_reserve(p, 4 * jobs * s.slices, p->now);
    pt_cl_emit(p, PT_CL_STAGE_linear, s);
    if (s.slices > 1) pt_cl_emit(p, PT_CL_STAGE_linear_sum, s);
}

static void linear_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->window = op->linear.window;
    s->step = op->linear.step;
    s->activation = op->linear.activation;
    s->weight = pt_cl_pack(p, op, (pt_cl_matrix){op->weight, s->window, op->width, 1, s->window});
    s->bias = pack_vector(p, op, op->bias, op->width);
    emit_product(p, *s);
}

/* Whether nothing but this operation adds to the gradient of its x. */
static bool sole_reader(const pt_cl_planner *p, const pt_op *op) {
    const pt_op *ops = p->program->ops;
    int readers = 0;
    for (int i = 0; i < p->program->count; i++)
        for (int k = 0; k < PT_OP_INPUTS; k++) readers += ops[i].in[k] == op->in[0];
    return readers == 1 && ops[op->in[0]].loss_weight == 0;
}

static void linear_backward(pt_cl_planner *p, const pt_op *op, pt_cl_stage s) {
    if (s.activation != PT_ACT_NONE) pt_cl_emit(p, PT_CL_STAGE_activation_backward, s);
    if (s.dx == PT_CL_ABSENT) return;
    size_t covered = (size_t)s.tokens * s.window;
    bool direct =
        covered == s.x_size && (s.step == s.window || s.tokens == 1) && sole_reader(p, op);
    pt_cl_stage back = s;
    back.x = s.dout;
    back.x_size = pt_op_size(op);
    back.window = back.step = s.width;
    back.out = direct ? s.dx : pt_cl_reserve(p, covered, p->now);
    back.width = s.window;
    back.weight = pt_cl_pack(p, op, (pt_cl_matrix){op->weight, s.width, s.window, s.window, 1});
    back.bias = PT_CL_ABSENT;
    back.activation = PT_ACT_NONE;
    emit_product(p, back);
    s.aux = back.out;
    if (!direct) pt_cl_emit(p, PT_CL_STAGE_fold_windows, s);
}

static void linear_parameters(pt_cl_planner *p, const pt_op *op, pt_cl_stage s) {
    emit_gradient(p, PT_CL_STAGE_linear_gradient, s, op->weight, (size_t)s.width * s.window);
    emit_gradient(p, PT_CL_STAGE_bias_gradient, s, op->bias, s.width);
}

static void attend_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    const pt_attention *attention = &op->attend;
    s->heads = attention->heads;
    s->head_size = attention->head_size;
    s->pattern = attention->pattern;
    s->span = pt_cl_clamp(attention->span, 1, op->tokens + 1); /* A longer one acts the same. */
    s->causal = attention->causal;
    s->row_max = attention->row_max;
    s->factor = pt_cl_bits((float)(1 / sqrt(attention->head_size)));
    s->notes = PT_CL_NOTES;
    s->keys = (uint32_t)pt_attention_most_keys(attention, op->tokens);
    s->kept = pt_attention_kept(attention, s->keys);
    float *kept = attention->keep < 1 ? pt_cl_table(p, op->tokens + 1, &s->table) : NULL;
    if (kept) {
        for (uint32_t n = 0; n <= op->tokens; n++) kept[n] = (float)pt_attention_kept(attention, n);
        s->notes += pt_cl_ceil(pt_cl_clamp(s->keys, 1, PT_CL_KEY_MEMORY), 32);
    }
    if (p->live[p->now]) s->aux = reserve_aux(p, (size_t)op->tokens * s->heads * s->notes);
    pt_cl_emit(p, PT_CL_STAGE_attend, *s);
}

static void attend_backward(pt_cl_planner *p, const pt_op *op, pt_cl_stage s) {
    (void)op;
    pt_cl_emit(p, PT_CL_STAGE_attend_backward_queries, s);
    pt_cl_emit(p, PT_CL_STAGE_attend_backward_keys, s);
}

static void add_norm_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->weight = pack_vector(p, op, op->weight, op->width);
    s->bias = pack_vector(p, op, op->bias, op->width);
    s->factor = pt_cl_bits(1.0f / (float)op->width);
    if (p->live[p->now]) s->aux = reserve_aux(p, 2 * (size_t)op->tokens);
    pt_cl_emit(p, PT_CL_STAGE_add_norm, *s);
}

static void add_norm_parameters(pt_cl_planner *p, const pt_op *op, pt_cl_stage s) {
    emit_gradient(p, PT_CL_STAGE_add_norm_gradient, s, op->weight, op->width);
    emit_gradient(p, PT_CL_STAGE_bias_gradient, s, op->bias, op->width);
}

static void cosines_backward(pt_cl_planner *p, const pt_op *op, pt_cl_stage s) {
    (void)op;
    pt_cl_emit(p, PT_CL_STAGE_cosines_slopes, s);
    pt_cl_emit(p, PT_CL_STAGE_cosines_backward, s);
}

static void take_head(const pt_op *op, pt_cl_stage *s) {
    s->actions = op->quantiles.actions;
    s->count = op->quantiles.count;
}

static void quantiles_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    take_head(op, s);
    s->weight = pack_vector(p, op, op->weight, 1);
    s->aux = reserve_aux(p, s->x_size);
    pt_cl_emit(p, PT_CL_STAGE_rises, *s);
    pt_cl_emit(p, PT_CL_STAGE_quantiles, *s);
}

/* Stages read whole quads, and each adds to a gradient as if no other value shared it. */
bool pt_cl_is_view(const pt_cl_planner *p, int value) {
    const pt_op *op = &p->program->ops[value];
    return op->kind == PT_OP_SLICE && op->slice.first % 4 == 0 && !p->live[value];
}

static void slice_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->index = op->slice.first;
    if (!pt_cl_is_view(p, p->now)) pt_cl_emit(p, PT_CL_STAGE_slice, *s);
}

static void dropout_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->index = p->now;
    s->factor = pt_cl_bits(op->dropout.rate);
    pt_cl_emit(p, PT_CL_STAGE_dropout, *s);
}

static void bellman_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    take_head(op, s);
    pt_cl_emit(p, PT_CL_STAGE_bellman, *s);
}

static void quantile_loss_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    take_head(op, s);
    s->atoms = (pt_op_size(&p->program->ops[op->in[2]]) / s->actions - PT_TARGET_SIZE) / 2;
    s->factor = pt_cl_bits(op->quantiles.entropy_weight);
    s->delta = pt_cl_bits(op->quantiles.huber_delta);
    s->aux = reserve_aux(p, 2 * (size_t)s->actions * s->atoms);
    pt_cl_emit(p, PT_CL_STAGE_atom_losses, *s);
    pt_cl_emit(p, PT_CL_STAGE_quantile_loss, *s);
}

static void cross_entropy_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->count = s->x_size / op->tokens;
    s->aux = reserve_aux(p, 2 * (size_t)op->tokens);
    pt_cl_emit(p, PT_CL_STAGE_cross_entropy, *s);
}

static void pinball_forward(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s) {
    s->count = pt_op_size(&p->program->ops[op->in[2]]);
    pt_cl_emit(p, PT_CL_STAGE_pinball, *s);
}

#define FORWARD(function) .forward_stage = PT_CL_STAGE_##function
#define BACKWARD(function) .backward_stage = PT_CL_STAGE_##function

const pt_cl_recipe pt_cl_recipes[PT_OP_KINDS] = {
    [PT_OP_INPUT] = {.forward = input_forward},
    [PT_OP_NORMALIZE] = {.forward = normalize_forward,
                         BACKWARD(normalize_backward),
                         .parameters = normalize_parameters},
    [PT_OP_EMBED] = {.forward = embed_forward, .parameters = embed_parameters},
    [PT_OP_LINEAR] = {.forward = linear_forward,
                      .backward = linear_backward,
                      .parameters = linear_parameters},
    [PT_OP_ATTEND] = {.forward = attend_forward, .backward = attend_backward},
    [PT_OP_ADD_NORM] = {.forward = add_norm_forward,
                        BACKWARD(add_norm_backward),
                        .parameters = add_norm_parameters},
    [PT_OP_SOFTMAX] = {FORWARD(softmax), BACKWARD(softmax_backward)},
    [PT_OP_COSINES] = {FORWARD(cosines), .backward = cosines_backward},
    [PT_OP_MULTIPLY] = {FORWARD(multiply), BACKWARD(multiply_backward)},
    [PT_OP_QUANTILES] = {.forward = quantiles_forward, BACKWARD(quantiles_backward)},
    [PT_OP_SLICE] = {.forward = slice_forward, BACKWARD(slice_backward)},
    [PT_OP_CONCAT] = {FORWARD(concat), BACKWARD(concat_backward)},
    [PT_OP_LADDER] = {FORWARD(ladder), BACKWARD(ladder_backward)},
    [PT_OP_DROPOUT] = {.forward = dropout_forward, BACKWARD(dropout_backward)},
    [PT_OP_BELLMAN] = {.forward = bellman_forward},
    [PT_OP_QUANTILE_LOSS] = {.forward = quantile_loss_forward, BACKWARD(quantile_loss_backward)},
    [PT_OP_CROSS_ENTROPY] = {.forward = cross_entropy_forward, BACKWARD(cross_entropy_backward)},
    [PT_OP_SQUARED_ERROR] = {FORWARD(squared_error), BACKWARD(squared_error_backward)},
    [PT_OP_PINBALL] = {.forward = pinball_forward, BACKWARD(pinball_backward)},
};
