/* The parts of the fqf head: PT_OP_SOFTMAX, COSINES and QUANTILES, with an action in each lane.
 * Running sums are taken in order, so that rounding never lets a level or a quantile fall. */
#include "kernels/cpu/ops.h"
#include "kernels/cpu/ops/transpose.h"

enum { ARRAYS = 5 };

/* Up to a vector of the tile's actions, numbered across its rows, with n floats each. */
typedef struct {
    size_t first, count, total, n;
    float *flat;         /* Scratch: [count][n]. */
    vec *arrays[ARRAYS]; /* Scratch: [n] each. */
} actions;

static size_t floats_per_action(const pt_op *op) {
    return op->kind == PT_OP_QUANTILES ? op->quantiles.count : op->width;
}

static pt_cpu_needs needs(const pt_op *op) {
    return (pt_cpu_needs){.scratch = (ARRAYS + 1) * floats_per_action(op) * LANES};
}

INLINE actions actions_of(const pt_cpu_call *c) {
    const size_t n = floats_per_action(c->op);
    actions a = {.n = n, .flat = c->scratch + ARRAYS * n * LANES};
    a.total = c->op->kind == PT_OP_QUANTILES ? c->rows * c->op->quantiles.actions : c->tokens;
    UNROLLED for (size_t i = 0; i < ARRAYS; i++) a.arrays[i] = (vec *)c->scratch + i * n;
    return a;
}

INLINE bool next(actions *a) {
    a->first += a->count;
    return (a->count = smaller(LANES, a->total - a->first)) > 0;
}

INLINE vec *to_lanes(const actions *a, size_t array, const float *flat) {
    pt_to_columns((float *)a->arrays[array], LANES, flat, &(pt_rows){a->count, a->n, 1, a->n});
    return a->arrays[array];
}

INLINE void from_lanes(const actions *a, float *flat, const vec *x) {
    pt_to_rows(flat, &(pt_rows){a->count, a->n, 1, a->n}, (const float *)x, LANES);
}

/* These three are for values that hold all the tile's actions end to end. */
INLINE vec *get(const actions *a, size_t array, const float *value) {
    return to_lanes(a, array, value + a->first * a->n);
}

INLINE void put(const actions *a, float *value, const vec *x) {
    from_lanes(a, value + a->first * a->n, x);
}

INLINE void add(const actions *a, float *value, const vec *x) {
    from_lanes(a, a->flat, x);
    add_scaled(value + a->first * a->n, 1, a->flat, a->count * a->n);
}

static void softmax_forward(const pt_cpu_call *c) {
    for (actions a = actions_of(c); next(&a);) {
        vec *x = get(&a, 0, c->in[0]), top = x[0], sum = {0};
        for (size_t i = 1; i < a.n; i++) top = vmax(x[i], top);
        for (size_t i = 0; i < a.n; i++) sum += x[i] = vexp(x[i] - top);
        const vec share = 1 / sum;
        for (size_t i = 0; i < a.n; i++) x[i] *= share;
        put(&a, c->out, x);
    }
}

static void softmax_backward(const pt_cpu_call *c) {
    const size_t n = c->op->width;
    for (size_t t = 0; t < c->tokens; t++) {
        const float *y = c->out + t * n, *dy = c->dout + t * n, along = dot(y, dy, n);
        for (size_t i = 0; i < n; i += LANES)
            add_at(c->din[0] + t * n, i, n, load(y + i) * (load(dy + i) - along));
    }
}

const pt_cpu_op PT_NAME(pt_cpu_softmax) = {
    .needs = needs, .forward = softmax_forward, .backward = softmax_backward};

/* Turns masses into their levels. */
INLINE vec *levels(vec *x, size_t n) {
    vec below = {0};
    for (size_t i = 0; i < n; i++) {
        const vec mass = x[i];
        x[i] = vmin(splat(1), below + mass * 0.5f);
        below += mass;
    }
    return x;
}

/* Turns the levels' gradients into the masses'. */
INLINE vec *levels_backward(vec *d, size_t n) {
    vec above = {0};
    for (size_t i = n; i-- > 0;) {
        const vec dlevel = d[i];
        d[i] = above + dlevel * 0.5f;
        above += dlevel;
    }
    return d;
}

static void cosines_forward(const pt_cpu_call *c) {
    const size_t n = c->op->width;
    for (actions a = actions_of(c); next(&a);) put(&a, c->out, levels(get(&a, 0, c->in[0]), n));
    for (float *y = c->out; y < c->out + c->tokens * n; y += n)
        for (size_t i = 0; i < n; i += LANES)
            store_at(y, i, n, vcospi(count_from(i) * load(y + i)));
}

static void cosines_backward(const pt_cpu_call *c) {
    for (actions a = actions_of(c); next(&a);) {
        const vec *level = levels(get(&a, 0, c->in[0]), a.n);
        vec *d = get(&a, 1, c->dout), index = {0};
        for (size_t i = 0; i < a.n; i++, index += 1) /* The cosine is minus the sine. */
            d[i] *= vcospi(mad(index, level[i], splat(0.5f))) * index * (float)M_PI;
        add(&a, c->din[0], levels_backward(d, a.n));
    }
}

const pt_cpu_op PT_NAME(pt_cpu_cosines) = {
    .needs = needs, .forward = cosines_forward, .backward = cosines_backward};

/* rise[i] = softplus(raw[1]) + ... + softplus(raw[i]). The terms come first, because a lone row
 * leaves most lanes idle. */
INLINE vec *rises(const actions *a, size_t array, const float *raw) {
    for (size_t i = 0; i < a->count * a->n; i += LANES)
        store(a->flat + i, softplus(load(raw + a->first * a->n + i)));
    vec *rise = to_lanes(a, array, a->flat), sum = {0};
    rise[0] = sum;
    for (size_t i = 1; i < a->n; i++) rise[i] = sum += rise[i];
    return rise;
}

typedef enum { EXPECTED, LEVELS, QUANTILES } part;

/* Copies the actions' part of the head's output to `flat`, or from there. */
INLINE void move_part(const pt_op *op, const actions *a, float *output, part which,
                      bool to_output) {
    const size_t in_row = op->quantiles.actions, size = which == EXPECTED ? 1 : a->n;
    output += a->first / in_row * op->width + (which ? in_row + (which - 1) * in_row * a->n : 0);
    for (size_t done = 0, skipped = a->first % in_row; done < a->count; output += op->width) {
        const size_t count = smaller(in_row - skipped, a->count - done);
        float *there = output + skipped * size, *here = a->flat + done * size;
        copy_rows(to_output ? there : here, 0, to_output ? here : there, 0, 1, count * size);
        done += count, skipped = 0;
    }
}

INLINE void put_part(const pt_cpu_call *c, const actions *a, part which, const vec *x) {
    if (which == EXPECTED)
        store(a->flat, *x);
    else
        from_lanes(a, a->flat, x);
    move_part(c->op, a, c->out, which, true);
}

INLINE vec *get_part_gradient(const pt_cpu_call *c, const actions *a, part which, size_t array) {
    move_part(c->op, a, c->dout, which, false);
    return which == EXPECTED ? (vec *)a->flat : to_lanes(a, array, a->flat);
}

static void quantiles_forward(const pt_cpu_call *c) {
    const float scale = c->params[c->op->weight];
    for (actions a = actions_of(c); next(&a);) {
        float *firsts = (float *)a.arrays[0];
        for (size_t i = 0; i < a.count; i++) firsts[i] = c->in[0][(a.first + i) * a.n];
        vec *mass = get(&a, 1, c->in[1]), *rise = rises(&a, 2, c->in[0]), mean = {0};
        const vec first = load(firsts), expected = scale * first;
        for (size_t i = 0; i < a.n; i++) mean += mass[i] * rise[i];
        for (size_t i = 0; i < a.n; i++) rise[i] = scale * (rise[i] + (first - mean));
        put_part(c, &a, EXPECTED, &expected);
        put_part(c, &a, LEVELS, levels(mass, a.n));
        put_part(c, &a, QUANTILES, rise);
    }
}

static void quantiles_backward(const pt_cpu_call *c) {
    const float scale = c->params[c->op->weight];
    for (actions a = actions_of(c); next(&a);) {
        const vec *raw = get(&a, 0, c->in[0]), *mass = get(&a, 1, c->in[1]);
        vec *d = get_part_gradient(c, &a, QUANTILES, 2), dshift = {0}, above = {0};
        for (size_t i = 0; i < a.n; i++) dshift += d[i];
        if (c->din[1]) {
            const vec *rise = rises(&a, 3, c->in[0]);
            vec *dmass = levels_backward(get_part_gradient(c, &a, LEVELS, 4), a.n);
            for (size_t i = 0; i < a.n; i++) dmass[i] -= scale * dshift * rise[i];
            add(&a, c->din[1], dmass);
        }
        if (!c->din[0]) continue;
        for (size_t i = a.n; i-- > 1;) {
            above += d[i] - dshift * mass[i];
            d[i] = scale * above * sigmoid(raw[i]);
        }
        d[0] = scale * (*get_part_gradient(c, &a, EXPECTED, 0) + dshift);
        add(&a, c->din[0], d);
    }
}

const pt_cpu_op PT_NAME(pt_cpu_quantiles) = {
    .needs = needs, .forward = quantiles_forward, .backward = quantiles_backward};
