/* client/package/keywords.h: the command line's options as Python's keyword arguments. */
#pragma once

#include "base/command/options.h"

/* The row for a keyword such as shift_hours; or NULL, and err lists the keywords that there are. */
const pt_setting *pt_keyword_find(const pt_option_list *list, const char *keyword, pt_error *err);
/* Returns the text with each PT_NAMED spelled as a keyword, which the caller frees; NULL without
 * memory. */
char *pt_keyword_spell(const char *text);
