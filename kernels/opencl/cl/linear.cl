/* Products with a weight matrix, which is laid out [window][width in quads] so that neighbouring
 * work-items read neighbouring quads. A work-item keeps the sums of one column of quads for a tile
 * of tokens in registers, and so uses each weight that it loads `tile` times. */

INLINE float4 activate(stage s, float4 v) {
    switch (s.activation) {
    case PT_ACT_RELU: return v < 0.0f ? (float4)(0) : v;
    case PT_ACT_LEAKY_RELU: return v < 0.0f ? v * PT_LEAKY_SLOPE : v;
    case PT_ACT_TANH: return tanh(v);
    case PT_ACT_SIGMOID: return 1.0f / (1.0f + exp(-v));
    default: return v;
    }
}

/* The activation's slope where its result is y. */
INLINE float slope(stage s, float y) {
    switch (s.activation) {
    case PT_ACT_RELU: return y > 0 ? 1 : 0;
    case PT_ACT_LEAKY_RELU: return y > 0 ? 1 : PT_LEAKY_SLOPE;
    case PT_ACT_TANH: return 1 - y * y;
    case PT_ACT_SIGMOID: return y * (1 - y);
    default: return 1;
    }
}

/* The floats of x that a token's window covers. */
typedef struct {
    const SPACE float *x;
    uint count; /* Zeros follow, up to the window's size. */
} window;

INLINE bool overhangs(stage s) { return (s.tokens - 1) * s.step + s.window > s.x_size; }

INLINE window window_of(place p, stage s) {
    uint start = p.token * s.step, count = s.window;
    if (overhangs(s)) count = min(count, sub_sat(s.x_size, start));
    return (window){p.values + s.x + (count ? start : 0), count};
}

/* The quad of a window from k on. It is `whole` if it is known to lie within the count. */
INLINE float4 window4(stage s, window w, uint k, bool whole) {
    bool aligned = s.step % 4 == 0 || s.tokens == 1;
    return whole && aligned ? *(const SPACE float4 *)(w.x + k) : gather4(w.x, k, w.count);
}

/* Adds a round of terms from k on, which lie within every window, in order, to the sums of a tile.
 */
INLINE void add_round(stage s, float4 *sums, const window *windows, global const float4 *column,
                      uint k) {
    float4 w[PT_CL_DEPTH];
    column += k * quads(s.width);
    unrolled (d, s.round, PT_CL_DEPTH) w[d] = column[d * quads(s.width)];
    unrolled (q, s.round / 4, PT_CL_DEPTH / 4) {
        unrolled (m, s.tile, PT_CL_TILE) {
            float4 x = window4(s, windows[m], k + 4 * q, true);
            sums[m] = fma((float4)(x.x), w[4 * q], sums[m]);
            sums[m] = fma((float4)(x.y), w[4 * q + 1], sums[m]);
            sums[m] = fma((float4)(x.z), w[4 * q + 2], sums[m]);
            sums[m] = fma((float4)(x.w), w[4 * q + 3], sums[m]);
        }
    }
}

/* Whole rounds, and then single terms. Every slice but the last is a whole number of rounds. */
INLINE void add_slice(stage s, float4 *sums, const window *windows, global const float4 *column,
                      uint slice) {
    uint k = slice * s.depth, end = min(k + s.depth, s.window), covered = end;
    unrolled (m, s.tile, PT_CL_TILE) covered = min(covered, windows[m].count);
#pragma unroll 1 /* Unrolled, it would load more weights ahead than registers hold. */
    for (; k + s.round <= covered; k += s.round) add_round(s, sums, windows, column, k);
    if (!overhangs(s) && s.window % s.round == 0) return;
    for (; k < end; k++) {
        float4 w = column[k * quads(s.width)];
        unrolled (m, s.tile, PT_CL_TILE) {
            float x = !overhangs(s) || k < windows[m].count ? windows[m].x[k] : 0;
            sums[m] = fma((float4)(x), w, sums[m]);
        }
    }
}

INLINE SPACE float4 *slice_sum(place p, stage s, uint slice, uint column) {
    return (SPACE float4 *)(p.values + s.aux) + (p.token * s.slices + slice) * quads(s.width) +
           column;
}

INLINE void finish(stage s, place p, uint column, float4 sum) {
    store4(token_of(p, s, s.out), 4 * column, s.width, activate(s, sum));
}

INLINE place place_at(team t, stage s, uint row, uint token) {
    return (place){
        .row = row, .token = token, .length = s.tokens, .values = t.arena + row * s.stride};
}

/* A tile takes tokens that are far apart, so that neighbouring work-items touch neighbouring ones.
 * In ragged rows it takes a run of them instead, so that whole tiles of padding are skipped.
 * Where they can lie at constant distances, one register finds them all. */
INLINE place tile_member(team t, stage s, uint tile, uint tiles, uint m) {
    if (!s.ragged && s.tokens % s.tile == 0) {
        uint apart = s.tokens / s.tile;
        return place_at(t, s, tile / apart, tile % apart + m * apart);
    }
#ifdef GROUP_ROWS
    if (!s.ragged && GROUP_ROWS % s.tile == 0)
        return place_at(t, s, tile / s.tokens + m * (GROUP_ROWS / s.tile), tile % s.tokens);
#endif
    uint item = s.ragged ? tile * s.tile + m : m * tiles + tile, items = jobs_of(t, s, 1);
    bool beyond = items % s.tile != 0 && item >= items;
    place p = locate(t, s, beyond ? 0 : item, 1);
    if (beyond) p.length = 0;
    return p;
}

INLINE void multiply_tile(team t, stage s, uint tile, uint tiles, uint column, uint slice) {
    float4 bias = slice == 0 && s.bias != PT_CL_ABSENT ? weight4(t, s.bias + 4 * column) : 0;
    float4 sums[PT_CL_TILE];
    window windows[PT_CL_TILE];
    bool needed = false;
    unrolled (m, s.tile, PT_CL_TILE) {
        place p = tile_member(t, s, tile, tiles, m);
        needed |= is_real(s, p);
        if (!is_real(s, p)) p.token = 0; /* Computed and dropped, to spare the loop a test. */
        windows[m] = window_of(p, s);
        sums[m] = bias;
    }
    if (!needed) return;
    add_slice(s, sums, windows, (global const float4 *)(t.weights + s.weight) + column, slice);
    unrolled (m, s.tile, PT_CL_TILE) {
        place p = tile_member(t, s, tile, tiles, m);
        if (!is_real(s, p)) continue;
        if (s.slices == 1)
            finish(s, p, column, sums[m]);
        else
            *slice_sum(p, s, slice, column) = sums[m];
    }
}

INLINE void linear(team t, stage s) {
    uint columns = quads(s.width), tiles = (jobs_of(t, s, 1) + s.tile - 1) / s.tile;
    for (uint job = t.id; job < columns * tiles * s.slices; job += t.size) {
        uint rest = job / columns, slice = s.slices == 1 ? 0 : rest / tiles;
        multiply_tile(t, s, rest - slice * tiles, tiles, job % columns, slice);
    }
}

/* Follows a product that was cut into slices. */
INLINE void linear_sum(team t, stage s) {
    foreach (p, t, s, quads(s.width)) {
        float4 sum = *slice_sum(p, s, 0, p.part);
        for (uint slice = 1; slice < s.slices; slice++) sum += *slice_sum(p, s, slice, p.part);
        finish(s, p, p.part, sum);
    }
}

/* Turns dout, in place, into the gradient before the activation. Its product with the transposed
 * weights is another `linear` stage, which yields the gradient of each window. */
INLINE void activation_backward(team t, stage s) {
    foreach (p, t, s, s.width)
        p.values[s.dout + p.element] *= slope(s, p.values[s.out + p.element]);
}

/* Adds to each element of dx its gradients in the windows that cover it, which are at aux. */
INLINE void fold_windows(team t, stage s) {
    stage flat = s;
    if (!s.ragged) flat.tokens = 1;
    foreach (p, t, flat, s.x_size / flat.tokens) {
        uint i = p.element, first = i < s.window ? 0 : (i - s.window) / s.step + 1;
        float sum = 0;
        for (uint token = first; token <= min(i / s.step, s.tokens - 1); token++)
            sum += p.values[s.aux + token * s.window + (i - token * s.step)];
        p.values[s.dx + i] += sum;
    }
}
