/* base/lines.h: text with a row of numbers on each line, as people and programs save it. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Ends the line at *rest, whether with LF, CR LF or CR, and moves on to the next. */
char *pt_lines_take(char **rest);

typedef pt_code pt_lines_sink(void *context, double value, pt_error *err);

/* Passes on each number of a line, which it writes into. They are separated by commas, semicolons,
 * tabs or spaces. Where a title may stand, a line with words and no number is passed over. */
pt_code pt_lines_numbers(char *line, bool may_be_title, pt_lines_sink *sink, void *context,
                         pt_error *err);
