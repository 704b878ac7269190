/* base/number.h: the spellings of numbers, such as $1,234.50, 1.234,5 or 48.39K. */
#pragma once

#include <stdbool.h>

#include "base/charconv.h"

/* Reads a number whose decimal mark is '.' or ',' to the nearest double. The other mark may only
 * group digits properly, so that 1,23 is no number where the mark is '.'. */
bool pt_number_parse(const char *text, char decimal, double *value);
/* Whether it is a number with either mark. */
bool pt_number_is(const char *text);
/* Whether it is empty, or a word such as null that stands for no value. */
bool pt_number_missing(const char *text);
