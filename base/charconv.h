/* base/charconv.h: C++'s conversions between numbers and text, which are exact, ignore the locale,
 * and are several times faster than strtod and printf. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { PT_NUMBER_BYTES = 32 };

/* Reads the nearest double to a text such as -1.5e3, and returns where it ends; NULL if there is no
 * number, or one out of range. */
const char *pt_number_scan(const char *text, const char *end, double *value);

/* Both write the shortest text that reads back as the same value, without an exponent where that
 * fits, and return its end. They need room for PT_NUMBER_BYTES, and add no NUL. */
char *pt_number_format(char *text, double value);
char *pt_number_format_float(char *text, float value);

#ifdef __cplusplus
}
#endif
