/* Numbers as text, for files in which printf would take most of the time. */
#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"

const double pt_powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* One digit in each byte, the first in the lowest: the value is halved into fours, pairs and single
 * digits, with multiplications that stand for dividing every part by 100 and by 10 at once. */
static inline uint64_t eight_digits(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t leading = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t pairs = leading | (fours - leading * 100) << 16;
    leading = pairs * 103 >> 10 & 0x000f000f000f000f;
    return leading | (pairs - leading * 10) << 8;
}

static char *put_digits(char *text, uint64_t digits, int count) {
    digits = htole64(digits | 0x3030303030303030);
    memcpy(text, &digits, sizeof digits);
    return text + count;
}

/* Up to 24 digits, of which the last `decimals` follow the point. */
static char *put_fixed(char *text, uint64_t whole, int decimals) {
    enum { DIGITS = 24, EIGHT = 100000000 };
    char digits[DIGITS];
    put_digits(digits, eight_digits((uint32_t)(whole / EIGHT / EIGHT)), 8);
    put_digits(digits + 8, eight_digits((uint32_t)(whole / EIGHT % EIGHT)), 8);
    put_digits(digits + 16, eight_digits((uint32_t)(whole % EIGHT)), 8);
    int first = 0, point = DIGITS - decimals;
    while (first < point - 1 && digits[first] == '0') first++;
    text = mempcpy(text, digits + first, (size_t)(point - first));
    if (decimals > 0) *text++ = '.';
    return mempcpy(text, digits + point, (size_t)decimals);
}

/* Tries more and more decimals until they read back as the value, as 17 digits always do. */
static char *put_shortest(char *text, double value, bool single) {
    double size = fabs(value);
    *text = '-';
    for (int decimals = 0; size < 1e15 && decimals <= PT_EXACT_POWERS; decimals++) {
        double power = pt_powers_of_ten[decimals], scaled = size * power;
        if (scaled > 1e16 && LDBL_MANT_DIG >= 64)
            return put_fixed(text + (value < 0), (uint64_t)llrintl((long double)size * power),
                             decimals);
        if (scaled >= 0x1p53) continue;
        int64_t whole = (int64_t)(scaled + 0.5);
        double read = (double)whole / power;
        if ((single ? (float)read : read) == size)
            return put_fixed(text + (value < 0), (uint64_t)whole, decimals);
    }
    return text + snprintf(text, PT_NUMBER_BYTES, "%.*g", single ? 9 : 17, value);
}

static inline char *put_whole(char *text, uint32_t value) {
    if (value < 10) return put_digits(text, value, 1);
    uint64_t digits = eight_digits(value);
    int zeros = __builtin_ctzll(digits) / 8;
    return put_digits(text, digits >> 8 * zeros, 8 - zeros);
}

/* Prices have at most eight decimals as a rule, and are written without a loop. */
char *pt_number_format(char *text, double value) {
    if (!(value >= 0 && value < 1e7)) return put_shortest(text, value, false);
    uint32_t whole = (uint32_t)value;
    if (whole == value) return put_whole(text, whole);
    int64_t scaled = (int64_t)(value * 1e8 + 0.5);
    if ((double)scaled / 1e8 != value) return put_shortest(text, value, false);
    uint64_t fraction = eight_digits((uint32_t)(scaled - whole * INT64_C(100000000)));
    text = put_whole(text, whole);
    *text = '.';
    return put_digits(text + 1, fraction, 8 - __builtin_clzll(fraction) / 8);
}

char *pt_number_format_float(char *text, float value) { return put_shortest(text, value, true); }
