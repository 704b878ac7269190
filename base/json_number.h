/* base/json_number.h: a number for JSON, which has neither NaN nor infinity. */
#pragma once

#include <jansson.h>
#include <math.h>

/* Returns a new reference; null stands for what is undefined. */
static inline json_t *pt_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}
