/* Training's targets and losses. A loss is one function that returns its value and, where it is
 * given somewhere to put it, adds its gradient. */
#include "kernels/cpu/ops.h"
#include "kernels/cpu/ops/vector.h"

static void bellman_target(const pt_op *op, float *target, const float *move, const float *states,
                           float surprise) {
    const size_t actions = op->quantiles.actions, n = op->quantiles.count;
    const float *expected = states + (size_t)move[PT_MOVE_NEXT] * actions * (1 + 3 * n);
    const float *offset = move + PT_MOVE_SIZE;
    size_t best = 0;
    for (size_t a = 1; a < actions; a++)
        if (expected[a] + offset[a] > expected[best] + offset[best]) best = a;
    const float *quantile = expected + actions + (actions + best) * n;
    const float discount = move[PT_MOVE_DISCOUNT];
    const float gain =
        move[PT_MOVE_REWARD] + move[PT_MOVE_BONUS] * surprise + discount * offset[best];
    target[PT_TARGET_MEAN_WEIGHT] = move[PT_MOVE_MEAN_WEIGHT];
    target[PT_TARGET_SHAPE_WEIGHT] = move[PT_MOVE_SHAPE_WEIGHT];
    target[PT_TARGET_MEAN] = gain + discount * expected[best];
    for (size_t i = 0; i < n; i += LANES)
        store_at(target + PT_TARGET_SIZE, i, n, gain + discount * load(quantile + i));
    memcpy(target + PT_TARGET_SIZE + n, quantile + actions * n, n * sizeof *target);
}

static void bellman_forward(const pt_cpu_call *c) {
    const size_t actions = c->op->quantiles.actions;
    for (size_t t = 0; t < c->tokens; t++) {
        const size_t row = t / actions;
        bellman_target(c->op, c->out + t * c->op->width, c->in[0] + t * (PT_MOVE_SIZE + actions),
                       c->in[1] + row * c->in_size[1], c->in[2] ? c->in[2][row] : 0);
    }
}

const pt_cpu_op PT_NAME(pt_cpu_bellman) = {.forward = bellman_forward};

/* The gradient of input k at an offset, or NULL in the forward pass and where none is wanted. */
static float *gradient_at(const pt_cpu_call *c, int k, size_t offset) {
    return c->dout && c->din[k] ? c->din[k] + offset : NULL;
}

static float mean_loss(const pt_cpu_call *c, size_t row, size_t action, const float *target) {
    const size_t at = row * c->in_size[0] + action;
    const float error = c->in[0][at] - target[PT_TARGET_MEAN], delta = c->op->quantiles.huber_delta;
    const float slope = error > delta ? delta : error < -delta ? -delta : error;
    float *dexpected = gradient_at(c, 0, at);
    if (dexpected) *dexpected += c->dout[row] * target[PT_TARGET_MEAN_WEIGHT] * slope;
    return target[PT_TARGET_MEAN_WEIGHT] * slope * (error - slope / 2);
}

static float shape_loss(const pt_cpu_call *c, size_t row, size_t action, const float *target,
                        size_t atoms) {
    const size_t actions = c->op->quantiles.actions, n = c->op->quantiles.count;
    const size_t quantile_at = row * c->in_size[0] + actions + (actions + action) * n;
    const size_t mass_at = (row * actions + action) * n;
    const float *quantile = c->in[0] + quantile_at, *level = quantile - actions * n;
    const float *atom = target + PT_TARGET_SIZE, weight = target[PT_TARGET_SHAPE_WEIGHT];
    const float pinball_weight = weight / (float)n;
    const float entropy_weight = weight * c->op->quantiles.entropy_weight;
    float *dquantile = gradient_at(c, 0, quantile_at), *dmass = gradient_at(c, 1, mass_at);
    vec loss = {0};
    for (size_t i = 0; weight != 0 && i < n; i += LANES) {
        /* Quantiles are in order, so each is the nearest between the midpoints on either side. */
        const vec q = load(quantile + i), tau = load(level + i), endless = splat(INFINITY);
        const vec low = pick(within(i, 1), -endless, (q + load(quantile + i - 1)) / 2);
        const vec high = pick(within(i, n - 1), (q + load(quantile + i + 1)) / 2, endless);
        vec pinball = {0}, pull = {0}, nearest = {0};
        for (size_t j = 0; j < atoms; j++) {
            const vec outcome = splat(atom[j]), share = splat(atom[atoms + j]);
            const vec slope = share * pick(less(outcome, q), tau - 1, tau);
            pinball = mad(outcome - q, slope, pinball);
            pull += slope;
            nearest += pick(less(high, outcome), splat(0), only(less(low, outcome), share));
        }
        const vec mass = load(c->in[1] + mass_at + i) + 1e-12f;
        nearest *= entropy_weight;
        loss += only(within(i, n), pinball_weight * pinball - nearest * vlog(mass));
        if (dquantile) add_at(dquantile, i, n, -c->dout[row] * pinball_weight * pull);
        if (dmass) add_at(dmass, i, n, -c->dout[row] * nearest / mass);
    }
    return lane_sum(loss);
}

static void quantile_loss(const pt_cpu_call *c) {
    const size_t actions = c->op->quantiles.actions, size = c->in_size[2] / actions;
    for (size_t row = 0; row < c->rows; row++) {
        c->out[row] = 0;
        for (size_t a = 0; a < actions; a++) {
            const float *target = c->in[2] + (row * actions + a) * size;
            c->out[row] += mean_loss(c, row, a, target) +
                           shape_loss(c, row, a, target, (size - PT_TARGET_SIZE) / 2);
        }
    }
}

const pt_cpu_op PT_NAME(pt_cpu_quantile_loss) = {.forward = quantile_loss,
                                                 .backward = quantile_loss};

static void cross_entropy(const pt_cpu_call *c) {
    const size_t n = c->in_size[0] / c->op->tokens;
    for (size_t t = 0; t < c->tokens; t++) {
        c->out[t] = 0;
        if (c->in[1][t] < 0) continue;
        const size_t label = (size_t)c->in[1][t];
        const float *logits = c->in[0] + t * n;
        float highest, *dlogits = gradient_at(c, 0, t * n);
        const float sum = exponentials(logits, n, &highest);
        c->out[t] = logf(sum) + (highest - logits[label]);
        if (!dlogits) continue;
        for (size_t i = 0; i < n; i += LANES)
            add_at(dlogits, i, n, vexp(load(logits + i) - highest) * (c->dout[t] / sum));
        dlogits[label] -= c->dout[t];
    }
}

const pt_cpu_op PT_NAME(pt_cpu_cross_entropy) = {.forward = cross_entropy,
                                                 .backward = cross_entropy};

static void squared_error(const pt_cpu_call *c) {
    const size_t n = c->in_size[0];
    for (size_t row = 0; row < c->rows; row++) {
        float *dx = gradient_at(c, 0, row * n);
        vec sum = {0};
        for (size_t i = 0; i < n; i += LANES) {
            const vec error = load_at(c->in[0] + row * n, i, n) - load_at(c->in[1] + row * n, i, n);
            sum = mad(error, error, sum);
            if (dx) add_at(dx, i, n, error * (2 * c->dout[row] / (float)n));
        }
        c->out[row] = lane_sum(sum) / (float)n;
    }
}

const pt_cpu_op PT_NAME(pt_cpu_squared_error) = {.forward = squared_error,
                                                 .backward = squared_error};

static void pinball(const pt_cpu_call *c) {
    const size_t n = c->in_size[2], tokens = c->in_size[0] / n;
    for (size_t row = 0; row < c->rows; row++) {
        vec sum = {0};
        for (size_t t = row * tokens; t < (row + 1) * tokens; t++) {
            const float outcome = c->in[1][2 * t], weight = c->in[1][2 * t + 1] / (float)n;
            float *dx = gradient_at(c, 0, t * n);
            for (size_t i = 0; weight != 0 && i < n; i += LANES) {
                const vec u = outcome - load(c->in[0] + t * n + i);
                const vec level = load(c->in[2] + row * n + i);
                const vec slope = weight * pick(less(u, splat(0)), level - 1, level);
                sum += only(within(i, n), u * slope);
                if (dx) add_at(dx, i, n, -c->dout[row] * slope);
            }
        }
        c->out[row] = lane_sum(sum);
    }
}

const pt_cpu_op PT_NAME(pt_cpu_pinball) = {.forward = pinball, .backward = pinball};
