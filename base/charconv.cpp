#include "base/charconv.h"

#include <charconv>

const char *pt_number_scan(const char *text, const char *end, double *value) {
    auto [rest, error] = std::from_chars(text, end, *value);
    return error == std::errc() ? rest : nullptr;
}

template <typename Real> static char *format(char *text, Real value) {
    char *end = text + PT_NUMBER_BYTES;
    if (value == 0) value = 0; /* Not -0. */
    auto [rest, error] = std::to_chars(text, end, value, std::chars_format::fixed);
    return error == std::errc() ? rest : std::to_chars(text, end, value).ptr;
}

char *pt_number_format(char *text, double value) { return format(text, value); }
char *pt_number_format_float(char *text, float value) { return format(text, value); }
