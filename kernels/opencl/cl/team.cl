/* How work-items share a stage. A team is a work-group, or a whole launch, with some rows. Each row
 * has its values in an arena, in the address space SPACE.
 *
 * A row gets the same bits from any team: one work-item makes each sum, in an order that depends on
 * the shapes alone, and multiply-adds are fused exactly where the source says fma. */
#pragma OPENCL FP_CONTRACT OFF
#pragma clang diagnostic ignored "-Wpass-failed" /* Partial unrolling is only a hint. */

#define INLINE static inline __attribute__((always_inline))

/* Runs a statement for each i below count, which is at most the literal `most`. An array that is
 * indexed by i stays in registers only if the loop unrolls fully, and a compiler may decide that
 * before it has inlined enough to know the count. */
#ifdef SPECIALISED
#define unrolled(i, count, most)                                                                   \
    _Pragma("unroll") for (uint i = 0; i < (most); i++) if (i < (count))
#else
#define unrolled(i, count, most) for (uint i = 0; i < min((uint)(count), (uint)(most)); i++)
#endif

typedef pt_cl_stage stage;

typedef struct {
    uint id, size;
    uint first_row, rows, longest;
    uint given; /* Rows in the batch from first_row on. Any others are computed and dropped. */
    SPACE float *arena; /* Of the first row. */
    global const float *weights, *input;
    global const uint *starts; /* The tokens before each ragged row of the batch. */
    global float *output, *partials;
    uint seed;
    float loss_scale;
} team;

/* One job: a part of a token of a row. */
typedef struct {
    uint job, row, token, part;
    uint element; /* token * parts + part */
    uint length;  /* The tokens of this row. */
    SPACE float *values;
} place;

/* The tokens of the longest row. Shorter rows skip their jobs beyond their own length. */
INLINE uint tokens_of(team t, stage s) { return s.ragged ? t.longest : s.tokens; }

/* How many tokens the batch holds before this row. */
INLINE uint tokens_before(team t, stage s, uint row) {
    return s.ragged ? t.starts[t.first_row + row] : (t.first_row + row) * s.tokens;
}

INLINE uint jobs_of(team t, stage s, uint parts) { return t.rows * tokens_of(t, s) * parts; }

INLINE place locate(team t, stage s, uint job, uint parts) {
    uint tokens = tokens_of(t, s), row = job / (tokens * parts);
#if GROUP_ROWS == 1
    row = 0;
#endif
    uint element = job - row * tokens * parts, token = tokens == 1 ? 0 : element / parts;
    place p = {job, row, token, element - token * parts, element, tokens, t.arena + row * s.stride};
    if (s.ragged && job < jobs_of(t, s, parts))
        p.length = tokens_before(t, s, row + 1) - tokens_before(t, s, row);
    return p;
}

/* False in the padding after a short row. */
INLINE bool is_real(stage s, place p) { return s.ragged ? p.token < p.length : p.length > 0; }

/* Runs a statement for this work-item's share of the jobs, with `parts` jobs for each token. */
#define foreach(p, t, s, parts)                                                                    \
    for (place p = locate(t, s, (t).id, parts); p.job < jobs_of(t, s, parts);                      \
         p = locate(t, s, p.job + (t).size, parts))                                                \
        if (is_real(s, p))

/* The token of a place, in a value of the stage's width. */
INLINE SPACE float *token_of(place p, stage s, uint value) {
    return p.values + value + p.token * s.width;
}

/* A quad is four neighbouring floats. */
INLINE uint quads(uint count) { return (count + 3) / 4; }

INLINE float sum4(float4 v) { return (v.x + v.y) + (v.z + v.w); }

/* v, read from `at` on, with `fill` in the lanes from `count` on. */
INLINE float4 within(float4 v, uint at, uint count, float fill) {
    return (uint4)(at) + (uint4)(0, 1, 2, 3) < (uint4)(count) ? v : (float4)(fill);
}

/* Four floats at any alignment, with zeros from `count` on. */
INLINE float4 gather4(const SPACE float *p, uint at, uint count) {
    return (float4)(at < count ? p[at] : 0, at + 1 < count ? p[at + 1] : 0,
                    at + 2 < count ? p[at + 2] : 0, at + 3 < count ? p[at + 3] : 0);
}

/* These two take one of a value's runs of `count` floats, which are aligned if 4 divides count. */
INLINE float4 load4(const SPACE float *p, uint at, uint count) {
    return count % 4 ? gather4(p, at, count) : *(const SPACE float4 *)(p + at);
}

INLINE void store4(SPACE float *p, uint at, uint count, float4 v) {
    if (count % 4 == 0) {
        *(SPACE float4 *)(p + at) = v;
        return;
    }
    p[at] = v.x;
    if (at + 1 < count) p[at + 1] = v.y;
    if (at + 2 < count) p[at + 2] = v.z;
    if (at + 3 < count) p[at + 3] = v.w;
}

INLINE void add4(SPACE float *p, uint at, uint count, float4 v) {
    store4(p, at, count, load4(p, at, count) + v);
}

/* Weights are padded with zeros to whole quads. */
INLINE float4 weight4(team t, uint at) { return *(global const float4 *)(t.weights + at); }

INLINE float dot_product(const SPACE float *a, const SPACE float *b, uint count) {
    float4 sum = 0;
    for (uint at = 0; at < count; at += 4) sum = fma(load4(a, at, count), load4(b, at, count), sum);
    return sum4(sum);
}

/* Unlike clamp, it keeps a NaN. */
INLINE float limit(float v, float bound) { return v < -bound ? -bound : v > bound ? bound : v; }
