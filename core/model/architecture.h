/* core/model/architecture.h: a model's description, once it is checked and laid out. */
#pragma once

#include "core/model/layers.h"

typedef struct {
    char *text; /* Exactly as given, since the checksum covers it. */
    json_t *json;
    uint32_t size, tokens; /* Of the input; one of them is 0. */
    pt_market market;      /* Its history is 0 unless this is a trading model. */
    pt_features features;
    int heads[PT_HEADS]; /* Layers, or PT_NONE. */
    pt_layer *layers;
    pt_layer_summary *summaries;
    size_t layer_count;
    pt_tensor *tensors;
    size_t tensor_count;
    pt_program program; /* For inference. */
} pt_architecture;
