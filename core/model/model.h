/* core/model/model.h: an architecture with its parameters, and its file. */
#pragma once

#include <jansson.h>

#include "core/model/layout.h"

typedef struct pt_model pt_model;

/* These return a checked model that the caller owns, or NULL with the cause in err. */
pt_model *pt_model_load(const char *path, pt_error *err);
pt_model *pt_model_parse(const void *bytes, size_t size, pt_error *err);
/* With seeded random weights (uniform in +-1 / sqrt(fan-in)); norms start as the identity. */
pt_model *pt_model_new(const char *architecture_json, uint64_t seed, pt_error *err);
/* The same from JSON, where a trading model may leave out the sizes that its features give. */
pt_model *pt_model_compose(const json_t *architecture, uint64_t seed, pt_error *err);
/* With the same parameters and training record. */
pt_model *pt_model_copy(const pt_model *model, pt_error *err);
/* Accepts NULL. */
void pt_model_free(pt_model *model);

/* Checks the parameters, updates the version, and replaces path atomically. */
pt_code pt_model_save(pt_model *model, const char *path, pt_error *err);
/* The same, but returns the file's bytes, which the caller frees; or NULL with err set. */
char *pt_model_pack(pt_model *model, size_t *size, pt_error *err);

/* The checksum in hex, as of the last load, save or update. */
const char *pt_model_version(const pt_model *model);
pt_code pt_model_update_version(pt_model *model, pt_error *err);
/* The format of the file that it came from, or else the one that it will be saved in. */
int pt_model_format(const pt_model *model);
const json_t *pt_model_architecture(const pt_model *model);
const pt_layer_summary *pt_model_layers(const pt_model *model, size_t *count);
/* The number of the layer with this name, or PT_NONE. */
int pt_model_layer_named(const pt_model *model, const char *name);
/* The number of a head's layer, or PT_NONE. */
int pt_model_head(const pt_model *model, pt_head head);
/* Both are NULL unless it is a trading model. */
const pt_market *pt_model_market(const pt_model *model);
const pt_features *pt_model_features(const pt_model *model);
/* Rewrites a trading model's market, but for its history and what follows from its features. */
pt_code pt_model_set_market(pt_model *model, const pt_market *market, pt_error *err);
/* The pareto.training record, or NULL. The setter takes a reference of its own. */
const json_t *pt_model_training(const pt_model *model);
/* What was added to the times of its training bars; of a basket, to any market's. */
double pt_model_shift_hours(const pt_model *model);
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

/* A batch_norm's parameters, each from some input on. */
typedef struct {
    float *mean, *variance, *weight, *bias;
    int layer;
} pt_input_norm;

/* Of the batch_norm through which a head reads this input; all NULL if there is none. */
pt_input_norm pt_model_input_norm(const pt_model *model, pt_head head, size_t input);

/* Appends operations to a program whose parameters begin with the model's; raises its param_count
 * to cover them and sets `ragged` for a token model. In training the forecasts, whatever the
 * outlooks depend on too is appended as PT_PASS_TARGET. */
pt_model_values pt_model_append(const pt_model *model, pt_program *program, pt_model_graph *graph);
