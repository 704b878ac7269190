/* base/settings.h: a YAML file read into a structure, as a table of rows describes it. */
#pragma once

#include "base/setting.h"

/* A table ends with a row that has no name. Whatever these return, release the structure with
 * pt_settings_free. */

/* Gives every row of a zeroed structure its default_text. Text is never NULL. */
pt_code pt_settings_init(const pt_setting *table, void *values, pt_error *err);
/* Sets one row from text, as a flag does. The error does not repeat the name. */
pt_code pt_settings_set(const pt_setting *table, void *values, const char *name, const char *text,
                        pt_error *err);
/* Sets the rows that a YAML text names. An error reads "SOURCE:LINE: KEY: cause". Unknown and
 * repeated keys, aliases, tags, deep nesting, NUL and a second document are refused. */
pt_code pt_settings_parse(const pt_setting *table, void *values, const char *source,
                          const char *text, size_t size, pt_error *err);
/* The same, from a file of at most 1 MiB. */
pt_code pt_settings_load(const pt_setting *table, void *values, const char *path, pt_error *err);
/* Whether two structures agree on one row. */
bool pt_setting_equal(const pt_setting *row, const void *a, const void *b);
void pt_settings_free(const pt_setting *table, void *values);
