/* Stages that move values or treat each element alone. A backward stage adds to the gradients of
 * its inputs, because a value may feed several operations. */

INLINE void take_input(team t, stage s) {
    foreach (p, t, s, s.width) {
        uint row_start = tokens_before(t, s, min(p.row, t.given - 1)) * s.width;
        p.values[s.out + p.element] = t.input[s.index + row_start + p.element];
    }
}

INLINE void give_output(team t, stage s) {
    foreach (p, t, s, s.width)
        if (p.row < t.given)
            t.output[tokens_before(t, s, p.row) * s.width + p.element] =
                p.values[s.out + p.element];
}

INLINE void clear(team t, stage s) {
    foreach (p, t, s, s.width / 4) store4(p.values + s.out, 4 * p.part, s.width, 0);
}

/* A wrong id must not read outside the table. */
INLINE uint id_of(place p, stage s) {
    return min(convert_uint_sat(p.values[s.x + p.token]), s.count - 1);
}

INLINE void embed(team t, stage s) {
    foreach (p, t, s, s.width) {
        float v = t.weights[s.weight + id_of(p, s) * s.width + p.part];
        if (s.table != PT_CL_ABSENT) v += t.weights[s.table + p.element];
        p.values[s.out + p.element] = v;
    }
}

INLINE void multiply(team t, stage s) {
    foreach (p, t, s, s.width)
        p.values[s.out + p.element] = p.values[s.x + p.element] * p.values[s.y + p.element];
}

INLINE void multiply_backward(team t, stage s) {
    foreach (p, t, s, s.width) {
        SPACE float *v = p.values + p.element;
        if (s.dx != PT_CL_ABSENT) v[s.dx] += v[s.dout] * v[s.y];
        if (s.dy != PT_CL_ABSENT) v[s.dy] += v[s.dout] * v[s.x];
    }
}

/* As pt_dropout_key and pt_dropout_keeps. */
INLINE float dropped(team t, stage s, place p, float v) {
    float rate = as_float(s.factor);
    uint key = t.seed + s.index * PT_MIX_STEP;
    PT_MIX(key);
    key += t.first_row + p.row;
    uint bits = PT_MIX(key) + p.element * PT_MIX_STEP;
    return (float)(PT_MIX(bits) >> 8) >= rate * 0x1p24f ? v / (1 - rate) : 0;
}

INLINE void dropout(team t, stage s) {
    foreach (p, t, s, s.width)
        p.values[s.out + p.element] = dropped(t, s, p, p.values[s.x + p.element]);
}

INLINE void dropout_backward(team t, stage s) {
    foreach (p, t, s, s.width)
        p.values[s.dx + p.element] += dropped(t, s, p, p.values[s.dout + p.element]);
}

INLINE void slice(team t, stage s) {
    foreach (p, t, s, s.width) p.values[s.out + p.element] = p.values[s.x + s.index + p.element];
}

INLINE void slice_backward(team t, stage s) {
    foreach (p, t, s, s.width) p.values[s.dx + s.index + p.element] += p.values[s.dout + p.element];
}

INLINE void concat(team t, stage s) {
    foreach (p, t, s, s.width) {
        uint i = p.element;
        p.values[s.out + i] = p.values[i < s.x_size ? s.x + i : s.y + i - s.x_size];
    }
}

/* One job serves the same element of x and y, which may be one value. */
INLINE void concat_backward(team t, stage s) {
    foreach (p, t, s, s.width) {
        SPACE float *v = p.values + p.element;
        if (s.dx != PT_CL_ABSENT && p.element < s.x_size) v[s.dx] += v[s.dout];
        if (s.dy != PT_CL_ABSENT && p.element < s.width - s.x_size) v[s.dy] += v[s.dout + s.x_size];
    }
}
