/* base/yaml.h: the plain subset of YAML that settings use, as a tree. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

enum { PT_YAML_DEPTH = 16 };

typedef enum { PT_YAML_SCALAR, PT_YAML_MAPPING, PT_YAML_SEQUENCE } pt_yaml_kind;

typedef struct pt_yaml {
    pt_yaml_kind kind;
    size_t line; /* From 1; that of the key, for a member of a mapping. */
    char *key;   /* Of a member of a mapping. */
    char *text;  /* Of a scalar. */
    bool quoted;
    struct pt_yaml *first, *next; /* The first member, and the next one of the parent. */
} pt_yaml;

/* Returns the root, an empty scalar for an empty text, or NULL with "SOURCE:LINE: cause" in err. */
pt_yaml *pt_yaml_parse(const char *source, const char *text, size_t size, pt_error *err);
/* Returns a new reference, or NULL without memory. */
json_t *pt_yaml_to_json(const pt_yaml *node);
/* Accepts NULL. */
void pt_yaml_free(pt_yaml *root);
