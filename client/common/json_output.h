/* client/common/json_output.h: a result for programs, as one line. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Writes and releases value, with the nine digits that tell any two floats apart. NULL, which
 * jansson's constructors pass upward, is an error. */
pt_code pt_json_write(FILE *out, json_t *value, pt_error *err);
/* The same on standard output. */
pt_code pt_json_print(json_t *value, pt_error *err);
/* Appends and takes item; if either is NULL it releases the other and returns NULL. */
json_t *pt_json_append(json_t *array, json_t *item);
/* An array of numbers, or NULL. */
json_t *pt_json_floats(const float *values, size_t count);
