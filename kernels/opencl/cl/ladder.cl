/* Quantiles built in order. Each job walks from the median to its own quantile, through the same
 * sums as its neighbours, so that rounding never lets one fall. */

INLINE const SPACE float *rungs_of(place p, stage s) {
    return p.values + s.x + p.token * (s.width + 1);
}

INLINE float power_of(float exponent) { return exp(limit(exponent, PT_LADDER_LIMIT)); }

INLINE void ladder(team t, stage s) {
    foreach (p, t, s, s.width) {
        const SPACE float *x = rungs_of(p, s);
        uint middle = s.width / 2;
        bool above = p.part > middle;
        float height = fma(PT_LADDER_GAIN, x[1], 0.0f); /* Leaves no product to be fused. */
        for (uint k = 0; k < (above ? p.part - middle : middle - p.part); k++) {
            float step = power_of(PT_LADDER_GAIN * x[2 + (above ? middle + k : middle - 1 - k)]);
            height = fma(above ? 1.0f : -1.0f, step, height);
        }
        p.values[s.out + p.element] = power_of(x[0]) * height;
    }
}

/* A step moves every quantile beyond it. */
INLINE void ladder_backward(team t, stage s) {
    foreach (p, t, s, s.width + 1) {
        const SPACE float *x = rungs_of(p, s), *dout = token_of(p, s, s.dout);
        float exponent = p.part ? PT_LADDER_GAIN * x[p.part] : x[0], sum = 0;
        if (p.part != 1 && fabs(exponent) >= PT_LADDER_LIMIT) continue;
        bool step = p.part >= 2, above = step && p.part - 2 >= s.width / 2;
        for (uint i = above ? p.part - 1 : 0; i < (step && !above ? p.part - 1 : s.width); i++)
            sum = fma(dout[i], p.part ? 1 : token_of(p, s, s.out)[i], sum);
        if (p.part) sum *= PT_LADDER_GAIN * power_of(x[0]);
        if (step) sum *= above ? power_of(exponent) : -power_of(exponent);
        p.values[s.dx + p.element] += sum;
    }
}
