/* base/fields.h: a JSON object read into a structure, by a table with a row for each key. */
#pragma once

#include <jansson.h>

#include "base/setting.h"

/* Refuses an unknown key, a missing one and a bad value; a whole number above its row's max is
 * PT_ERR_TOO_LARGE. What is absent or null keeps its value. The table ends with a row that has no
 * name. */
pt_code pt_fields_read(const json_t *object, const pt_setting *fields, void *into, pt_error *err);
/* Parses JSON text that must be an object with no repeated key; the caller owns the result. */
json_t *pt_fields_parse(const char *text, size_t size, const char *what, pt_error *err);
/* Adds a name to the list that ends err's message. */
void pt_fields_suggest(pt_error *err, bool first, const char *name);
