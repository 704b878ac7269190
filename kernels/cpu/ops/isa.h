/* kernels/cpu/ops/isa.h: the vector type and all that differs between instruction sets. */
#pragma once

#include <stdint.h>
#include <string.h>

#define PT_PASTE_(name, isa) name##_##isa
#define PT_PASTE(name, isa) PT_PASTE_(name, isa)
#define PT_NAME(name) PT_PASTE(name, PT_ISA)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define REGISTERS 32
#define X86(name) _mm512_##name
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define REGISTERS 16
#define X86(name) _mm256_##name
#else
#define LANES 4
#define REGISTERS 16
#ifdef __SSE2__
#include <emmintrin.h>
#define X86(name) _mm_##name
#endif
#endif

/* GCC and Clang let a vector alias its element type, and nothing else needs to. */
typedef float vec __attribute__((vector_size(4 * LANES)));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef float quad __attribute__((vector_size(16), aligned(4)));
typedef float loose_vec __attribute__((vector_size(4 * LANES), aligned(4)));
typedef union {
    vec whole;
    quad quads[LANES / 4];
} split_vec;

INLINE vec load(const float *p) { return *(const loose_vec *)p; }
INLINE void store(float *p, vec v) { *(loose_vec *)p = v; }
INLINE vec splat(float x) { return x - (vec){0}; }

#if LANES == 16

typedef __mmask16 mask;
INLINE mask less(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE vec pick(mask m, vec yes, vec no) { return _mm512_mask_blend_ps(m, no, yes); }
INLINE uint32_t lane_bits(mask m) { return m; }
/* Stores the first n lanes, for n from 1 to LANES. */
INLINE void store_first(float *p, vec v, size_t n) {
    _mm512_mask_storeu_ps(p, (mask)(0xffffU >> (LANES - n)), v);
}

#else

typedef ivec mask;
INLINE mask less(vec a, vec b) { return a < b; }
INLINE vec pick(mask m, vec yes, vec no) { return (vec)((m & (ivec)yes) | (~m & (ivec)no)); }
#ifdef X86
INLINE uint32_t lane_bits(mask m) { return (uint32_t)X86(movemask_ps)((vec)m); }
#else
INLINE uint32_t lane_bits(mask m) { return (m[0] & 1) | (m[1] & 2) | (m[2] & 4) | (m[3] & 8); }
#endif
/* In pieces, because AVX2's masked store is microcoded on AMD processors. */
INLINE void store_first(float *p, vec v, size_t n) {
    if (n == LANES) {
        store(p, v);
        return;
    }
    const split_vec halves = {v};
    quad rest = halves.quads[0];
    if (n & 4) {
        *(quad *)p = rest;
        rest = halves.quads[LANES / 4 - 1];
        p += 4;
    }
    if (n & 2) {
        p[0] = rest[0], p[1] = rest[1];
        rest[0] = rest[2];
        p += 2;
    }
    if (n & 1) p[0] = rest[0];
}

#endif

/* A vector from its quads, and from one quad in all of them. */
#if LANES == 16
INLINE vec join(const quad *q) {
    const vec half = _mm512_insertf32x4(_mm512_castps128_ps512(q[0]), q[1], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(half, q[2], 2), q[3], 3);
}
INLINE vec splat_quad(quad q) { return _mm512_broadcast_f32x4(q); }
#elif LANES == 8
INLINE vec join(const quad *q) { return _mm256_set_m128(q[1], q[0]); }
INLINE vec splat_quad(quad q) { return _mm256_set_m128(q, q); }
#else
INLINE vec join(const quad *q) { return q[0]; }
INLINE vec splat_quad(quad q) { return q; }
#endif

/* In each quad, the lower or the upper two floats of a and b, in turns. */
#ifdef X86
INLINE vec zip_low(vec a, vec b) { return X86(unpacklo_ps)(a, b); }
INLINE vec zip_high(vec a, vec b) { return X86(unpackhi_ps)(a, b); }
#else
INLINE vec zip_low(vec a, vec b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); }
INLINE vec zip_high(vec a, vec b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); }
#endif

/* vmin and vmax return b if either is NaN. */
#ifdef X86
INLINE vec vmin(vec a, vec b) { return X86(min_ps)(a, b); }
INLINE vec vmax(vec a, vec b) { return X86(max_ps)(a, b); }
INLINE vec vsqrt(vec x) { return X86(sqrt_ps)(x); }
#else
INLINE vec vmin(vec a, vec b) { return pick(less(a, b), a, b); }
INLINE vec vmax(vec a, vec b) { return pick(less(b, a), a, b); }
INLINE vec vsqrt(vec x) {
    for (int i = 0; i < LANES; i++) x[i] = __builtin_sqrtf(x[i]);
    return x;
}
#endif

#ifdef __FMA__
INLINE vec mad(vec a, vec b, vec c) { return X86(fmadd_ps)(a, b, c); }
#else
INLINE vec mad(vec a, vec b, vec c) { return a * b + c; }
#endif

/* Adding this rounds to a whole number, which is then in the low bits of the sum. */
#define ROUNDER 0x1.8p23f

/* With n the whole number nearest to x: x - n, and y * 2^n. x is at most 127. */
#if LANES == 16
INLINE vec fraction(vec x) { return _mm512_reduce_ps(x, _MM_FROUND_TO_NEAREST_INT); }
INLINE vec times_power(vec y, vec x) { return _mm512_scalef_ps(y, x - fraction(x)); }
#else
INLINE vec biased(vec x) { return vmax(splat(-127), x) + (ROUNDER + 127); }
INLINE vec fraction(vec x) { return vmax(splat(-127), x) - (biased(x) - (ROUNDER + 127)); }
INLINE vec times_power(vec y, vec x) { return y * (vec)((uvec)biased(x) << 23); }
#endif
