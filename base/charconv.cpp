#include "base/charconv.h"

#include <charconv>
#include <cmath>

const char *pt_number_scan(const char *text, const char *end, double *value) {
    auto [rest, error] = std::from_chars(text, end, *value);
    return error == std::errc() ? rest : nullptr;
}

template <typename Real> static char *format(char *text, Real value) {
    char *end = text + PT_NUMBER_BYTES;
    /* Volumes and spreads are mostly whole, which is much quicker. It also turns -0 into 0. */
    if (std::fabs(value) < 1 << 24 && value == static_cast<Real>(static_cast<int>(value)))
        return std::to_chars(text, end, static_cast<int>(value)).ptr;
    auto [rest, error] = std::to_chars(text, end, value, std::chars_format::fixed);
    return error == std::errc() ? rest : std::to_chars(text, end, value).ptr;
}

char *pt_number_format(char *text, double value) { return format(text, value); }
char *pt_number_format_float(char *text, float value) { return format(text, value); }
