/* base/fields.h: a JSON object read into a structure, by a table with a row for each key. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

/* Each names the C type that receives the value. */
typedef enum {
    PT_FIELD_COUNT,  /* uint32_t, from 1 to max */
    PT_FIELD_NUMBER, /* double, from 0 to max */
    PT_FIELD_RATE,   /* double, from 0 to below 1 */
    PT_FIELD_SHARE,  /* double, from above 0 to 1 */
    PT_FIELD_CHOICE, /* int: an index into choices */
    PT_FIELD_FLAG,   /* bool */
    PT_FIELD_TEXT,   /* char[max + 1], without control characters */
    PT_FIELD_NESTED, /* Nothing: the caller reads it. */
} pt_field_type;

/* A table ends with a row that has no name. */
typedef struct {
    const char *name;
    pt_field_type type;
    bool required;
    size_t offset;
    double max;
    const char *const *choices; /* Ends with NULL. */
} pt_field;

/* Refuses an unknown key, a missing one and a bad value. What is absent or null keeps its value. */
pt_code pt_fields_read(const json_t *object, const pt_field *fields, void *into, pt_error *err);
/* Parses JSON text that must be an object with no repeated key; the caller owns the result. */
json_t *pt_fields_parse(const char *text, size_t size, const char *what, pt_error *err);
/* Adds a name to the list that ends err's message. */
void pt_fields_suggest(pt_error *err, bool first, const char *name);
