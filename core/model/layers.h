/* core/model/layers.h: the layer types: their keys, their tensors and their operations. */
#pragma once

#include "base/fields.h"
#include "core/model/builder.h"

enum { PT_LAYER_MOST_SOURCES = 8 };

typedef struct pt_layer pt_layer;

typedef struct {
    const char *name;
    const pt_setting *fields;
    bool per_token; /* It can run on a sequence of any length. */
    /* Declares the layer's tensors and appends its operations on x. */
    pt_value (*lower)(const pt_layer *layer, pt_builder *b, pt_value x);
} pt_layer_kind;

/* The keys of every type; those that are absent are 0 or their default. */
struct pt_layer {
    const pt_layer_kind *kind;
    char name[PT_NAME_BYTES];
    int from[PT_LAYER_MOST_SOURCES]; /* See core/model/graph.h. */
    size_t from_count;
    uint32_t horizons[PT_MOST_HORIZONS];
    size_t horizon_count;
    uint32_t size, width, window, step, vocabulary, hidden, heads, head_size, span;
    uint32_t actions, quantiles;
    int activation, output_activation, positions, scores, pattern;
    bool causal;
    double keep, dropout;
};

pt_code pt_layer_read(const json_t *object, pt_layer *layer, pt_error *err);
/* Checks that the layer can read x, and lowers it. */
pt_value pt_layer_lower(const pt_layer *layer, pt_builder *b, pt_value x);
