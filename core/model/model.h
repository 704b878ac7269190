/* core/model/model.h: an architecture with its parameters, and its file. */
#pragma once

#include <jansson.h>

#include "core/market/market.h"
#include "kernels/program.h"

typedef struct pt_model pt_model;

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

typedef struct {
    const char *type;
    size_t tokens, width; /* Of its output. */
    size_t trained_count;
} pt_layer_summary;

/* These return a checked model that the caller owns, or NULL with the cause in err. */
pt_model *pt_model_load(const char *path, pt_error *err);
pt_model *pt_model_parse(const void *bytes, size_t size, pt_error *err);
/* With seeded random weights (uniform in +-1 / sqrt(fan-in)); norms start as the identity. */
pt_model *pt_model_new(const char *architecture_json, uint64_t seed, pt_error *err);
/* Accepts NULL. */
void pt_model_free(pt_model *model);

/* Checks the parameters, updates the version, and replaces path atomically. */
pt_code pt_model_save(pt_model *model, const char *path, pt_error *err);

/* The checksum in hex, as of the last load or save. */
const char *pt_model_version(const pt_model *model);
const json_t *pt_model_architecture(const pt_model *model);
const pt_layer_summary *pt_model_layers(const pt_model *model, size_t *count);
/* NULL unless it is a trading model. */
const pt_market *pt_model_market(const pt_model *model);
/* Rewrites a trading model's market; the history must stay as it is. */
pt_code pt_model_set_market(pt_model *model, const pt_market *market, pt_error *err);
/* The pareto.training record, or NULL. The setter takes a reference of its own. */
const json_t *pt_model_training(const pt_model *model);
void pt_model_set_training(pt_model *model, json_t *training);

/* For inference. ops[0] is the input, and is one token wide for each id of a token model. */
const pt_program *pt_model_program(const pt_model *model);
/* Floats in one input or output row; for a token model, per token. */
size_t pt_model_input_size(const pt_model *model);
size_t pt_model_output_size(const pt_model *model);
/* Both are 0 unless the input is token ids. */
uint32_t pt_model_max_tokens(const pt_model *model);
uint32_t pt_model_vocabulary(const pt_model *model);

/* The program's param_count floats, which a trainer may change. */
float *pt_model_params(const pt_model *model);
/* Frees them, once a net has its own. The model then only describes itself. */
void pt_model_drop_params(pt_model *model);
const pt_tensor *pt_model_tensors(const pt_model *model, size_t *count);
/* Finds "layers.LAYER.NAME", or returns NULL. */
const pt_tensor *pt_model_tensor(const pt_model *model, int layer, const char *name);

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

/* Appends the model's operations on the value `input` to a program whose parameters begin with the
 * model's; raises its param_count to cover them and sets `ragged` for a token model. */
pt_model_values pt_model_append(const pt_model *model, pt_program *program, int input,
                                pt_pass pass);
