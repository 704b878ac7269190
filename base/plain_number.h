/* base/plain_number.h: digits with at most a decimal mark, which nearly every cell is.
 */
#pragma once

#include <endian.h>
#include <float.h>
#include <stdint.h>
#include <string.h>

#include "base/number.h"

enum { PT_WHOLE_DIGITS = 19 }; /* So many fit in 64 bits. */

/* Sets whole / 10^decimals, rounded correctly and many times faster than by strtod. Long numbers
 * are rounded twice, which can go wrong only if the first lands midway between two doubles: then it
 * returns false. */
static inline bool pt_divide_exactly(uint64_t whole, size_t decimals, double *value) {
    if (whole < UINT64_C(1000000000000000)) {
        *value = (double)(int64_t)whole / pt_powers_of_ten[decimals];
        return true;
    }
    long double wide = (long double)whole / pt_powers_of_ten[decimals];
    *value = (double)wide;
    long double beyond = *value + 2 * (wide - *value);
    return LDBL_MANT_DIG >= 64 && (beyond != (double)beyond || wide == *value);
}

/* Appends a run of digits to `whole`, up to eight at a time, and returns their number. The
 * multiplications join all neighbours at once: into pairs, into fours, and into one. */
static inline size_t pt_append_digits(const char *text, uint64_t *whole) {
    static const uint32_t scales[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    for (size_t taken = 0;; taken += 8) {
        uint64_t bytes;
        memcpy(&bytes, text + taken, sizeof bytes);
        uint64_t digits = le64toh(bytes) ^ 0x3030303030303030;
        uint64_t others = (digits | (digits + 0x7676767676767676)) & 0x8080808080808080;
        size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
        if (count == 0) return taken;
        uint64_t pairs = (digits << (64 - 8 * count)) * (10 << 8 | 1) >> 8 & 0x00ff00ff00ff00ff;
        uint64_t fours = pairs * (100 << 16 | 1) >> 16 & 0x0000ffff0000ffff;
        *whole = *whole * scales[count] + (fours * (UINT64_C(10000) << 32 | 1) >> 32);
        if (others) return taken + count;
    }
}

/* As pt_number_parse, but faster, for a cell that may be read up to seven bytes past its NUL. */
static inline bool pt_number_parse_cell(const char *cell, char decimal, double *value) {
    uint64_t whole = 0;
    size_t digits = pt_append_digits(cell, &whole), decimals = 0;
    const char *at = cell + digits;
    if (*at == decimal) {
        decimals = pt_append_digits(++at, &whole);
        at += decimals;
    }
    if (!*at && digits > 0 && digits + decimals <= PT_WHOLE_DIGITS &&
        pt_divide_exactly(whole, decimals, value))
        return true;
    return *cell && pt_number_parse(cell, decimal, value);
}
