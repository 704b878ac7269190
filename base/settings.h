/* base/settings.h: a YAML file read into a structure, as a table of rows describes it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef enum {
    PT_SETTING_BOOL,  /* bool */
    PT_SETTING_UINT,  /* uint32_t */
    PT_SETTING_BYTES, /* size_t, written as 4096, 64 KiB, 16 MiB or 1 GiB */
    PT_SETTING_REAL,  /* double */
    PT_SETTING_TEXT,  /* char *, never NULL */
    /* json_t *, from any subtree; NULL unless given. A scalar without quotes that reads as JSON
     * (a number, true, false, null) is that, and any other is a string. */
    PT_SETTING_JSON,
} pt_setting_kind;

typedef struct {
    const char *name; /* With dots between the levels, as in "limits.frame". */
    pt_setting_kind kind;
    bool reloadable;
    size_t offset;
    const char *default_text; /* NULL leaves zero, or empty text. */
    double min, max;          /* Of a number, both inclusive. */
    const char *choices;      /* Of text, as in "auto, cpu, opencl"; NULL for any. */
    pt_code (*check)(const char *text, pt_error *err); /* A further test of the value, or NULL. */
    const char *help;
} pt_setting;

/* A table ends with a row that has no name. Whatever these return, release the structure with
 * pt_settings_free. */

/* Gives every row of a zeroed structure its default. */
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
