/* Targets and losses. */

#define MASS_FLOOR 1e-12f

INLINE void bellman(team t, stage s) {
    uint masses = s.actions * (1 + 2 * s.count), state_size = masses + s.actions * s.count;
    foreach (p, t, s, s.count) {
        const SPACE float *move = p.values + s.x + p.token * (PT_MOVE_SIZE + s.actions);
        const SPACE float *offsets = move + PT_MOVE_SIZE;
        uint state = min(convert_uint_sat(move[PT_MOVE_NEXT]), s.y_size / state_size - 1), best = 0;
        SPACE float *next = p.values + s.y + state * state_size, *out = token_of(p, s, s.out);
        for (uint b = 1; b < s.actions; b++)
            if (next[b] + offsets[b] > next[best] + offsets[best]) best = b;
        forecast f = forecast_of(s, next, best);
        float surprise = s.z == PT_CL_ABSENT ? 0 : p.values[s.z];
        float gain = fma(move[PT_MOVE_BONUS], surprise, move[PT_MOVE_REWARD]);
        gain = fma(move[PT_MOVE_DISCOUNT], offsets[best], gain);
        out[PT_TARGET_SIZE + p.part] = fma(move[PT_MOVE_DISCOUNT], f.quantiles[p.part], gain);
        out[PT_TARGET_SIZE + s.count + p.part] = next[masses + best * s.count + p.part];
        if (p.part > 0) continue;
        out[PT_TARGET_MEAN_WEIGHT] = move[PT_MOVE_MEAN_WEIGHT];
        out[PT_TARGET_SHAPE_WEIGHT] = move[PT_MOVE_SHAPE_WEIGHT];
        out[PT_TARGET_MEAN] = fma(move[PT_MOVE_DISCOUNT], *f.expected, gain);
    }
}

INLINE const SPACE float *target_of(place p, stage s, uint action) {
    return p.values + s.z + action * (PT_TARGET_SIZE + 2 * s.atoms);
}

/* At aux, for each action and atom: its part of the loss, and the quantile nearest to it. */
INLINE SPACE float2 *atoms_of(place p, stage s, uint action) {
    return (SPACE float2 *)(p.values + s.aux) + action * s.atoms;
}

INLINE void atom_losses(team t, stage s) {
    foreach (p, t, s, s.actions * s.atoms) {
        uint action = p.part / s.atoms, j = p.part % s.atoms, nearest = 0;
        const SPACE float *target = target_of(p, s, action), *atoms = target + PT_TARGET_SIZE;
        forecast f = forecast_of(s, p.values + s.x, action);
        float sum = 0, least = INFINITY;
        for (uint i = 0; i < s.count; i++) {
            float u = atoms[j] - f.quantiles[i];
            sum = fma(u, f.levels[i] - (u < 0), sum);
            if (fabs(u) < least) least = fabs(u), nearest = i;
        }
        float surprise = -log(p.values[s.y + action * s.count + nearest] + MASS_FLOOR);
        float loss = fma(as_float(s.factor), surprise, sum / s.count);
        float weight = target[PT_TARGET_SHAPE_WEIGHT] * atoms[s.atoms + j];
        atoms_of(p, s, action)[j] = (float2)(weight * loss, (float)nearest);
    }
}

INLINE void quantile_loss(team t, stage s) {
    foreach (p, t, s, 1) {
        float sum = 0;
        for (uint action = 0; action < s.actions; action++) {
            const SPACE float *target = target_of(p, s, action);
            float miss = p.values[s.x + action] - target[PT_TARGET_MEAN];
            float pull = limit(miss, as_float(s.delta));
            sum = fma(target[PT_TARGET_MEAN_WEIGHT], pull * (miss - pull / 2), sum);
            for (uint j = 0; j < s.atoms; j++) sum += atoms_of(p, s, action)[j].x;
        }
        p.values[s.out] = sum;
    }
}

INLINE void quantile_loss_backward(team t, stage s) {
    foreach (p, t, s, s.actions * s.count) {
        uint action = p.part / s.count, i = p.part % s.count;
        const SPACE float *target = target_of(p, s, action), *atoms = target + PT_TARGET_SIZE;
        forecast f = forecast_of(s, p.values + s.x, action);
        float dloss = p.values[s.dout], dshape = dloss * target[PT_TARGET_SHAPE_WEIGHT];
        float pull = 0, nearest_mass = 0;
        for (uint j = 0; j < s.atoms; j++) {
            float mass = atoms[s.atoms + j];
            pull = fma(mass, (atoms[j] < f.quantiles[i]) - f.levels[i], pull);
            if (atoms_of(p, s, action)[j].y == i) nearest_mass += mass;
        }
        if (s.dy != PT_CL_ABSENT)
            p.values[s.dy + p.part] -=
                dshape * as_float(s.factor) * nearest_mass / (p.values[s.y + p.part] + MASS_FLOOR);
        if (s.dx == PT_CL_ABSENT) continue;
        forecast d = forecast_of(s, p.values + s.dx, action);
        float miss = limit(*f.expected - target[PT_TARGET_MEAN], as_float(s.delta));
        d.quantiles[i] += dshape * pull / s.count;
        if (i == 0) *d.expected += dloss * target[PT_TARGET_MEAN_WEIGHT] * miss;
    }
}

/* Each token's softmax_terms stay at aux. */
INLINE void cross_entropy(team t, stage s) {
    foreach (p, t, s, 1) {
        const SPACE float *logits = p.values + s.x + p.token * s.count;
        float label = p.values[s.y + p.token], loss = 0;
        if (label >= 0) {
            float2 terms = softmax_terms(logits, s.count);
            loss = terms.x - logits[min(convert_uint_sat(label), s.count - 1)] + log(terms.y);
            *terms_of(p, s) = terms;
        }
        p.values[s.out + p.token] = loss;
    }
}

INLINE void cross_entropy_backward(team t, stage s) {
    foreach (p, t, s, s.count) {
        float label = p.values[s.y + p.token];
        if (!(label >= 0)) continue;
        float2 terms = *terms_of(p, s);
        float chance = exp(p.values[s.x + p.element] - terms.x) / terms.y;
        p.values[s.dx + p.element] += p.values[s.dout + p.token] * (chance - (label == p.part));
    }
}

INLINE void squared_error(team t, stage s) {
    foreach (p, t, s, 1) {
        float4 sum = 0;
        for (uint at = 0; at < s.x_size; at += 4) {
            float4 miss = load4(p.values + s.x, at, s.x_size) - load4(p.values + s.y, at, s.x_size);
            sum = fma(miss, miss, sum);
        }
        p.values[s.out] = sum4(sum) / s.x_size;
    }
}

INLINE void squared_error_backward(team t, stage s) {
    foreach (p, t, s, s.x_size) {
        SPACE float *v = p.values + p.part;
        v[s.dx] += p.values[s.dout] * 2 * (v[s.x] - v[s.y]) / s.x_size;
    }
}

/* The miss of quantile i, and the loss's slope in that miss. */
INLINE float2 pinball_term(place p, stage s, uint i) {
    const SPACE float *outcome = p.values + s.y + 2 * (i / s.count);
    float u = outcome[1] == 0 ? 0 : outcome[0] - p.values[s.x + i];
    return (float2)(u, outcome[1] / s.count * (p.values[s.z + i % s.count] - (u < 0)));
}

INLINE void pinball(team t, stage s) {
    foreach (p, t, s, 1) {
        float sum = 0;
        for (uint i = 0; i < s.x_size; i++) {
            float2 term = pinball_term(p, s, i);
            sum = fma(term.x, term.y, sum);
        }
        p.values[s.out] = sum;
    }
}

INLINE void pinball_backward(team t, stage s) {
    foreach (p, t, s, s.x_size)
        p.values[s.dx + p.part] -= p.values[s.dout] * pinball_term(p, s, p.part).y;
}

/* Reports each row's sum of a value that counts as a loss, and starts that value's gradient. */
INLINE void give_loss(team t, stage s) {
    float gradient = as_float(s.factor) * t.loss_scale;
    foreach (p, t, s, s.width) {
        if (s.dout != PT_CL_ABSENT) p.values[s.dout + p.element] = gradient;
        if (p.element > 0) continue;
        float sum = 0;
        for (uint i = 0; i < p.length * s.width; i++) sum += p.values[s.out + i];
        t.output[(t.first_row + p.row) * s.count + s.index] = sum;
    }
}
