/* kernels/cpu/ops/vector.h: partial vectors, reductions and elementary functions. Each function
 * passes a NaN on. */
#pragma once

#include <math.h>

#include "kernels/cpu/ops/isa.h"

INLINE size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
INLINE size_t vectors_in(size_t n) { return (n + LANES - 1) / LANES; }
INLINE size_t padded(size_t n) { return vectors_in(n) * LANES; }

/* The 1, 2 or 4 floats at p, over and over. */
INLINE vec splat_group(const float *p, size_t group) {
    typedef uint64_t pairs __attribute__((vector_size(sizeof(vec))));
    if (group == 1) return splat(*p);
    if (group == 4) return splat_quad(*(const quad *)p);
    uint64_t pair;
    memcpy(&pair, p, sizeof pair);
    return (vec)(pair + (pairs){0});
}

/* first, first + 1, ... */
INLINE vec count_from(size_t first) {
    static const float lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(lanes) + (float)(int32_t)first;
}

/* The lanes of the vector at index i that lie within an array of n. */
INLINE mask within(size_t i, size_t n) { return less(count_from(i), splat((float)(int32_t)n)); }
INLINE vec only(mask m, vec v) { return pick(m, v, splat(0)); }

/* These access the vector at index i of an array of n, and change nothing past its end. */
INLINE vec load_at(const float *p, size_t i, size_t n) { return only(within(i, n), load(p + i)); }
INLINE void store_at(float *p, size_t i, size_t n, vec v) {
    if (i + LANES <= n)
        store(p + i, v);
    else
        store_first(p + i, v, n - i);
}
INLINE void add_at(float *p, size_t i, size_t n, vec v) { store_at(p, i, n, load(p + i) + v); }

INLINE quad quad_sum(vec v) {
    const split_vec parts = {v};
    quad sum = parts.quads[0];
    UNROLLED for (int i = 1; i < LANES / 4; i++) sum += parts.quads[i];
    return sum;
}

/* The sums of the lanes of four vectors, for little more than the cost of one. */
INLINE quad lane_sums(const vec *v) {
    const vec even = zip_low(v[0], v[2]) + zip_high(v[0], v[2]);
    const vec odd = zip_low(v[1], v[3]) + zip_high(v[1], v[3]);
    return quad_sum(zip_low(even, odd) + zip_high(even, odd));
}

INLINE float lane_sum(vec v) {
    quad sum = quad_sum(v);
    sum += __builtin_shufflevector(sum, sum, 2, 3, 2, 3);
    return sum[0] + sum[1];
}

INLINE float dot(const float *a, const float *b, size_t n) {
    vec sum = {0};
    for (size_t i = 0; i < n; i += LANES) sum += only(within(i, n), load(a + i) * load(b + i));
    return lane_sum(sum);
}

/* Copies rows of n floats, and changes nothing between those that it writes. */
INLINE void copy_rows(float *to, size_t to_row, const float *from, size_t from_row, size_t rows,
                      size_t n) {
    for (size_t row = 0; row < rows; row++, to += to_row, from += from_row)
        for (size_t i = 0; i < n; i += LANES) store_at(to, i, n, load(from + i));
}

/* y += a * x */
INLINE void add_scaled(float *y, float a, const float *x, size_t n) {
    for (size_t i = 0; i < n; i += LANES) add_at(y, i, n, a * load(x + i));
}

INLINE vec vabs(vec x) { return (vec)((uvec)x & 0x7fffffffU); }
INLINE vec clamp(vec x, float low, float high) { return vmin(splat(high), vmax(splat(low), x)); }

/* c[0] + c[1] * x + ... */
#define POLYNOMIAL(x, ...)                                                                         \
    horner((x), (const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))
INLINE vec horner(vec x, const float *c, size_t n) {
    vec sum = splat(c[n - 1]);
    UNROLLED for (size_t i = 2; i <= n; i++) sum = mad(sum, x, splat(c[n - i]));
    return sum;
}

/* 2^x for x up to 127, within 2e-7 of it; 0 below -126.5. Up to 4 vectors go in step, because the
 * processor does not look far enough ahead to overlap such long chains itself. */
INLINE void vexp2_each(vec *x, int count) {
    static const float c[] = {0.00132647271f, 0.00967151276f, 0.0555073374f,
                              0.240222421f,   0.693146978f,   1};
    vec rest[4], sum[4];
    UNROLLED for (int i = 0; i < count; i++) rest[i] = fraction(x[i]), sum[i] = splat(c[0]);
    UNROLLED for (size_t k = 1; k < sizeof c / sizeof *c; k++) {
        UNROLLED for (int i = 0; i < count; i++) sum[i] = mad(sum[i], rest[i], splat(c[k]));
    }
    UNROLLED for (int i = 0; i < count; i++) x[i] = times_power(sum[i], x[i]);
}

INLINE vec vexp2(vec x) {
    vexp2_each(&x, 1);
    return x;
}

INLINE vec vexp(vec x) { return vexp2(vmin(splat(127), x * (float)M_LOG2E)); }
INLINE vec sigmoid(vec x) { return 1 / (1 + vexp(-x)); }

INLINE vec vtanh(vec x) {
    vec square = x * x; /* Near 0 the series keeps the digits that the subtraction loses. */
    vec series = x * POLYNOMIAL(square, 1, -1.f / 3, 2.f / 15, -17.f / 315, 62.f / 2835);
    return pick(less(square, splat(0.1f)), series, 2 * sigmoid(x + x) - 1);
}

/* log(1 + x) for x from 0 to 1, as 2 * atanh(x / (2 + x)). */
INLINE vec vlog1p(vec x) {
    vec s = x / (2 + x);
    return s * POLYNOMIAL(s * s, 2, 2.f / 3, 2.f / 5, 2.f / 7, 2.f / 9, 2.f / 11, 2.f / 13);
}

/* For a positive normal x. */
INLINE vec vlog(vec x) {
    vec exponent = __builtin_convertvector(((ivec)x >> 23) - 127, vec);
    vec mantissa = (vec)(((uvec)x & 0x007fffffU) | 0x3f800000U);
    return mad(exponent, splat((float)M_LN2), vlog1p(mantissa - 1));
}

INLINE vec softplus(vec x) { return vmax(splat(0), x) + vlog1p(vexp(-vabs(x))); }

/* cos(pi * x) for |x| below 2^22. */
INLINE vec vcospi(vec x) {
    vec whole = x + ROUNDER;
    vec angle = (x - (whole - ROUNDER)) * (float)M_PI;
    vec cosine = POLYNOMIAL(angle * angle, 1, -1.f / 2, 1.f / 24, -1.f / 720, 1.f / 40320,
                            -1.f / 3628800, 1.f / 479001600);
    return (vec)((uvec)cosine ^ ((uvec)whole << 31));
}

/* Returns the sum of exp(x - highest). */
INLINE float exponentials(const float *x, size_t n, float *highest) {
    vec tops = splat(x[0]), sum = {0};
    for (size_t i = 0; i < n; i += LANES) tops = vmax(tops, pick(within(i, n), load(x + i), tops));
    UNROLLED for (int i = 1; i < LANES / 4; i++) {
        tops = vmax(tops, splat_quad((split_vec){tops}.quads[i]));
    }
    tops = vmax(zip_low(tops, tops), zip_high(tops, tops));
    const float top = vmax(zip_low(tops, tops), zip_high(tops, tops))[0];
    for (size_t i = 0; i < n; i += LANES) sum += only(within(i, n), vexp(load(x + i) - top));
    *highest = top;
    return lane_sum(sum);
}
