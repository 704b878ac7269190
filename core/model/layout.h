/* core/model/layout.h: the plain values that describe a model's tensors, layers and passes. */
#pragma once

#include "core/features/features.h"
#include "core/model/limits.h"
#include "kernels/program.h"

/* Flags for json_dumps under which 0.3 stays 0.3. */
#define PT_MODEL_JSON (JSON_COMPACT | JSON_REAL_PRECISION(15))

typedef enum {
    PT_TENSOR_MATRIX, /* [out, in] */
    PT_TENSOR_BIAS,   /* It follows its matrix. */
    PT_TENSOR_TABLE,  /* An embedding. */
    PT_TENSOR_GAIN,   /* A norm's weight and bias. */
    PT_TENSOR_SHIFT,
    PT_TENSOR_MEAN, /* From here on they are not trained. */
    PT_TENSOR_VARIANCE,
    PT_TENSOR_SCALE,
} pt_tensor_role;

typedef struct {
    char name[48]; /* layers.N.NAME */
    int layer;
    int rank;
    size_t shape[2];
    size_t offset, count; /* Within the parameters. */
    pt_tensor_role role;
    bool trained; /* False for running_mean, running_var and scale. */
} pt_tensor;

/* A trading model has one of these or both, and its output row is theirs in this order. */
typedef enum {
    PT_HEAD_OUTLOOKS,  /* The last fqf layer. */
    PT_HEAD_FORECASTS, /* The last forecast layer: [horizon][PT_HEAD_PRICES][PT_HEAD_LEVELS]. */
    PT_HEADS
} pt_head;

enum { PT_HEAD_PRICES = 3, PT_HEAD_LEVELS = 11 };

typedef struct {
    const char *type, *name;
    int source;           /* The first layer that it reads; negative for a part of the input. */
    size_t tokens, width; /* Of its output. */
    size_t first_param, trained_count;
    bool feeds[PT_HEADS], reads_account; /* Directly or through other layers. */
} pt_layer_summary;

typedef enum {
    PT_PASS_INFER,
    PT_PASS_TRAIN,  /* With dropout. */
    PT_PASS_TARGET, /* On the averaged parameters, without a gradient. */
    PT_PASS_ENCODE, /* As PT_PASS_TRAIN, but stops before the last layer. */
} pt_pass;

typedef struct {
    int output;
    int encoded; /* What the last layer reads. */
    int masses;  /* Of a last layer that is fqf, else PT_NONE. */
} pt_model_values;

/* Which operations to append, and on what. Start with the rest as zeros. */
typedef struct {
    pt_head head; /* Only the layers that it depends on; PT_HEADS for all. */
    pt_pass pass;
    /* The value of the input row. With an `account` other than 0, the row stops before the account.
     * Appending again with another account reuses every layer that does not depend on it. */
    int input, account;
    int values[PT_MODEL_MAX_LAYERS];
} pt_model_graph;
