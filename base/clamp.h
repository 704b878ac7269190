/* base/clamp.h: keeping an index within bounds. */
#pragma once

#include <stddef.h>

/* low must not be above high. */
static inline size_t pt_clamp(size_t value, size_t low, size_t high) {
    return value < low ? low : value > high ? high : value;
}
