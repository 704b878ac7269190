/* The quantile heads, their targets and losses. An fqf head's row is expected, levels, quantiles.
 */
#include <math.h>

#include "tests/kernels/support/reference.h"

static double level(const double *masses, size_t i) {
    double sum = masses[i] / 2;
    for (size_t k = 0; k < i; k++) sum += masses[k];
    return sum;
}

static size_t levels_at(const pt_op *op, size_t action) {
    return op->quantiles.actions + action * op->quantiles.count;
}

static size_t quantiles_at(const pt_op *op, size_t action) {
    return levels_at(op, op->quantiles.actions + action);
}

void pt_reference_cosines(const pt_operands *o) {
    for (size_t t = 0; t < o->tokens; t++)
        for (size_t i = 0; i < o->width; i++)
            o->out[t * o->width + i] = cos((double)i * M_PI * level(o->x + t * o->width, i));
}

static double softplus(double x) { return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x)); }

void pt_reference_quantiles(const pt_operands *o) {
    size_t n = o->op->quantiles.count;
    double scale = o->weight[0];
    for (size_t a = 0; a < o->op->quantiles.actions; a++) {
        const double *r = o->x + a * n, *p = o->y + a * n;
        double *c = o->out + quantiles_at(o->op, a), mean = 0;
        for (size_t i = 1; i < n; i++) c[i] = c[i - 1] + softplus(r[i]);
        for (size_t i = 0; i < n; i++) mean += p[i] * c[i];
        for (size_t i = 0; i < n; i++) {
            o->out[levels_at(o->op, a) + i] = level(p, i);
            c[i] = scale * (r[0] + c[i] - mean);
        }
        o->out[a] = scale * r[0];
    }
}

static size_t best_action(const pt_operands *o, const double *expected, const double *offset) {
    size_t best = 0;
    for (size_t b = 1; b < o->op->quantiles.actions; b++) {
        double lead = expected[b] + offset[b] - (expected[best] + offset[best]);
        if (fabs(lead) < 1e-3 && offset[b] > -1e20) o->reference->near_tie = true;
        if (lead > 0) best = b;
    }
    return best;
}

void pt_reference_bellman(const pt_operands *o) {
    size_t actions = o->op->quantiles.actions, n = o->op->quantiles.count;
    size_t head_size = quantiles_at(o->op, actions);
    for (size_t a = 0; a < actions; a++) {
        const double *move = o->x + a * (PT_MOVE_SIZE + actions);
        const double *next = o->y + (size_t)move[PT_MOVE_NEXT] * (head_size + actions * n);
        size_t b = best_action(o, next, move + PT_MOVE_SIZE);
        double gain = move[PT_MOVE_REWARD] + move[PT_MOVE_BONUS] * (o->z ? o->z[0] : 0);
        double discount = move[PT_MOVE_DISCOUNT], *target = o->out + a * o->width;
        target[PT_TARGET_MEAN_WEIGHT] = move[PT_MOVE_MEAN_WEIGHT];
        target[PT_TARGET_SHAPE_WEIGHT] = move[PT_MOVE_SHAPE_WEIGHT];
        double offset = move[PT_MOVE_SIZE + b];
        target[PT_TARGET_MEAN] = gain + discount * (next[b] + offset);
        for (size_t j = 0; j < n; j++) {
            target[PT_TARGET_SIZE + j] =
                gain + discount * (next[quantiles_at(o->op, b) + j] + offset);
            target[PT_TARGET_SIZE + n + j] = next[head_size + b * n + j];
        }
    }
}

static double huber(double difference, double delta) {
    double d = fabs(difference);
    return d <= delta ? d * d / 2 : delta * (d - delta / 2);
}

static size_t nearest(const pt_operands *o, const double *quantiles, double atom) {
    size_t best = 0;
    double margin = 4 * PT_REFERENCE_MARGIN * fmax(1, fabs(atom));
    for (size_t i = 0; i < o->op->quantiles.count; i++) {
        double distance = fabs(atom - quantiles[i]), least = fabs(atom - quantiles[best]);
        if (distance < margin) o->reference->near_kink = true;
        if (i && fabs(distance - least) < margin) o->reference->near_tie = true;
        if (distance < least) best = i;
    }
    return best;
}

static double atom_loss(const pt_operands *o, size_t action, double atom) {
    size_t n = o->op->quantiles.count, quantiles = quantiles_at(o->op, action);
    double pinball = 0;
    for (size_t i = 0; i < n; i++) {
        double u = atom - o->x[quantiles + i];
        pinball += u * (o->held_x[levels_at(o->op, action) + i] - (u < 0)) / (double)n;
    }
    double mass = o->y[action * n + nearest(o, o->held_x + quantiles, atom)];
    return pinball - o->op->quantiles.entropy_weight * log(mass + 1e-12);
}

void pt_reference_quantile_loss(const pt_operands *o) {
    size_t size = o->z_size / o->op->quantiles.actions, atoms = (size - PT_TARGET_SIZE) / 2;
    for (size_t a = 0; a < o->op->quantiles.actions; a++) {
        const double *target = o->z + a * size, *atom = target + PT_TARGET_SIZE;
        o->out[0] += target[PT_TARGET_MEAN_WEIGHT] *
                     huber(o->x[a] - target[PT_TARGET_MEAN], o->op->quantiles.huber_delta);
        for (size_t j = 0; j < atoms; j++)
            o->out[0] +=
                target[PT_TARGET_SHAPE_WEIGHT] * atom[atoms + j] * atom_loss(o, a, atom[j]);
    }
}

static double clamped_exp(const pt_operands *o, double exponent) {
    if (fabs(fabs(exponent) / 20 - 1) < PT_REFERENCE_MARGIN) o->reference->near_kink = true;
    return exp(fabs(exponent) > 20 ? copysign(20, exponent) : exponent);
}

void pt_reference_ladder(const pt_operands *o) {
    size_t n = o->width, m = n / 2;
    for (size_t t = 0; t < o->tokens; t++) {
        const double *x = o->x + t * (n + 1);
        double *r = o->out + t * n;
        r[m] = 0.25 * x[1];
        for (size_t i = m + 1; i < n; i++) r[i] = r[i - 1] + clamped_exp(o, 0.25 * x[2 + i - 1]);
        for (size_t i = m; i-- > 0;) r[i] = r[i + 1] - clamped_exp(o, 0.25 * x[2 + i]);
        for (size_t i = 0; i < n; i++) r[i] *= clamped_exp(o, x[0]);
    }
}

void pt_reference_pinball(const pt_operands *o) {
    size_t n = o->z_size;
    for (size_t t = 0; t < o->x_size / n; t++) {
        double outcome = o->y[2 * t], weight = o->y[2 * t + 1];
        for (size_t i = 0; weight != 0 && i < n; i++) {
            double u = outcome - o->x[t * n + i];
            if (fabs(u) < 4 * PT_REFERENCE_MARGIN * fmax(1, fabs(outcome)))
                o->reference->near_kink = true;
            o->out[0] += weight * u * (o->z[i] - (u < 0)) / (double)n;
        }
    }
}
