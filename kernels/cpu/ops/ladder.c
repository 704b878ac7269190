/* PT_OP_LADDER. Each quantile is its neighbour's plus or minus a step, from the median outwards, so
 * that rounding never lets one fall. */
#include "kernels/cpu/ops.h"
#include "kernels/cpu/ops/transpose.h"

static pt_cpu_needs needs(const pt_op *op) {
    return (pt_cpu_needs){.scratch = (2 * (size_t)op->width + 2) * LANES};
}

INLINE vec power(vec exponent) { return vexp(clamp(exponent, -PT_LADDER_LIMIT, PT_LADDER_LIMIT)); }

/* The exponents of a token's floats from i on, before the clamp. */
INLINE vec exponents(const float *x, size_t i) {
    return pick(within(i, 1), load(x + i), load(x + i) * PT_LADDER_GAIN);
}

/* The scale, a float that is not used, and the n - 1 steps. */
INLINE void find_powers(float *powers, const float *x, size_t n) {
    for (size_t i = 0; i <= n; i += LANES) store(powers + i, power(exponents(x, i)));
}

/* A token in each lane. */
static void forward(const pt_cpu_call *c) {
    const size_t n = c->op->width, middle = n / 2;
    vec *x = (vec *)c->scratch, *y = x + n + 1, *step = x + 2;
    for (size_t t = 0; t < c->tokens; t += LANES) {
        const size_t count = smaller(LANES, c->tokens - t);
        pt_to_columns((float *)x, LANES, c->in[0] + t * (n + 1),
                      &(pt_rows){count, n + 1, 1, n + 1});
        const vec scale = power(x[0]);
        vec above = PT_LADDER_GAIN * x[1], below = above;
        y[middle] = scale * above;
        for (size_t k = 1; k <= middle; k++) {
            y[middle + k] = scale * (above += power(step[middle + k - 1] * PT_LADDER_GAIN));
            y[middle - k] = scale * (below -= power(step[middle - k] * PT_LADDER_GAIN));
        }
        pt_to_rows(c->out + t * n, &(pt_rows){count, n, 1, n}, (float *)y, LANES);
    }
}

static void backward(const pt_cpu_call *c) {
    const size_t n = c->op->width, middle = n / 2;
    float *powers = c->scratch, *slopes = powers + padded(n + 1);
    for (size_t t = 0; t < c->tokens; t++) {
        const float *x = c->in[0] + t * (n + 1), *dy = c->dout + t * n;
        find_powers(powers, x, n);
        const float gain = PT_LADDER_GAIN * powers[0];
        float *dx = c->din[0] + t * (n + 1), above = 0, below = 0;
        for (size_t j = 0; j < middle; j++) { /* A step moves every quantile beyond it. */
            slopes[2 + j] = gain * powers[2 + j] * -(below += dy[j]);
            slopes[n - j] = gain * powers[n - j] * (above += dy[n - 1 - j]);
        }
        slopes[0] = dot(dy, c->out + t * n, n);
        slopes[1] = 0;
        for (size_t i = 0; i <= n; i += LANES)
            add_at(dx, i, n + 1,
                   only(less(vabs(exponents(x, i)), splat(PT_LADDER_LIMIT)), load(slopes + i)));
        dx[1] += gain * (below + dy[middle] + above);
    }
}

const pt_cpu_op PT_NAME(pt_cpu_ladder) = {.needs = needs, .forward = forward, .backward = backward};
