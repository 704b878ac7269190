#include "core/model/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "core/model/architecture_json.h"
#include "core/model/graph.h"
#include "core/model/internal.h"
#include "core/model/trading.h"

pt_model *pt_model_declare(const char *architecture_json, pt_error *err) {
    pt_model *model = calloc(1, sizeof *model);
    pt_code rc = model ? pt_architecture_read(&model->architecture, architecture_json, err)
                       : pt_fail_memory(err);
    if (model) model->format = PT_MODEL_FORMAT;
    if (rc == PT_OK) return model;
    pt_model_free(model);
    return NULL;
}

pt_code pt_model_allocate(pt_model *model, pt_error *err) {
    model->params = calloc(model->architecture.program.param_count, sizeof *model->params);
    return model->params ? PT_OK : pt_fail_memory(err);
}

static float initial_value(const pt_tensor *tensor, uint64_t *random) {
    size_t fan_in = 1;
    switch (tensor->role) {
    case PT_TENSOR_MATRIX: fan_in = tensor->shape[1]; break;
    case PT_TENSOR_BIAS: fan_in = tensor[-1].shape[1]; break;
    case PT_TENSOR_TABLE: break;
    case PT_TENSOR_SHIFT:
    case PT_TENSOR_MEAN: return 0;
    default: return 1;
    }
    return (float)((2 * pt_random_uniform(random) - 1) / sqrt((double)fan_in));
}

pt_model *pt_model_new(const char *architecture_json, uint64_t seed, pt_error *err) {
    pt_model *model = pt_model_declare(architecture_json, err);
    if (!model || pt_model_allocate(model, err) != PT_OK) {
        pt_model_free(model);
        return NULL;
    }
    const pt_architecture *a = &model->architecture;
    for (const pt_tensor *t = a->tensors; t < a->tensors + a->tensor_count; t++)
        for (size_t i = 0; i < t->count; i++)
            model->params[t->offset + i] = initial_value(t, &seed);
    return model;
}

pt_model *pt_model_compose(const json_t *architecture, uint64_t seed, pt_error *err) {
    json_t *complete = json_deep_copy(architecture);
    pt_code rc = complete ? pt_trading_complete(complete, err) : pt_fail_memory(err);
    char *text = rc ? NULL : json_dumps(complete, PT_MODEL_JSON);
    if (!rc && !text) pt_fail_memory(err);
    pt_model *model = text ? pt_model_new(text, seed, err) : NULL;
    free(text);
    json_decref(complete);
    return model;
}

pt_model *pt_model_copy(const pt_model *model, pt_error *err) {
    pt_model *copy = pt_model_declare(model->architecture.text, err);
    if (!copy || pt_model_allocate(copy, err) != PT_OK) {
        pt_model_free(copy);
        return NULL;
    }
    memcpy(copy->params, model->params, model->architecture.program.param_count * sizeof(float));
    memcpy(copy->version, model->version, sizeof copy->version);
    pt_model_set_training(copy, model->training);
    return copy;
}

void pt_model_free(pt_model *model) {
    if (!model) return;
    json_decref(model->training);
    free(model->params);
    pt_architecture_free(&model->architecture);
    free(model);
}

const char *pt_model_version(const pt_model *model) { return model->version; }

int pt_model_format(const pt_model *model) { return model->format; }

const json_t *pt_model_architecture(const pt_model *model) { return model->architecture.json; }

const pt_layer_summary *pt_model_layers(const pt_model *model, size_t *count) {
    *count = model->architecture.layer_count;
    return model->architecture.summaries;
}

const pt_market *pt_model_market(const pt_model *model) {
    return model->architecture.market.history ? &model->architecture.market : NULL;
}

const pt_features *pt_model_features(const pt_model *model) {
    return pt_model_market(model) ? &model->architecture.features : NULL;
}

int pt_model_layer_named(const pt_model *model, const char *name) {
    for (size_t i = 0; *name && i < model->architecture.layer_count; i++)
        if (!strcmp(model->architecture.layers[i].name, name)) return (int)i;
    return PT_NONE;
}

int pt_model_head(const pt_model *model, pt_head head) { return model->architecture.heads[head]; }

pt_code pt_model_set_market(pt_model *model, const pt_market *market, pt_error *err) {
    return pt_architecture_set_market(&model->architecture, market, err);
}

const json_t *pt_model_training(const pt_model *model) { return model->training; }

void pt_model_set_training(pt_model *model, json_t *training) {
    json_incref(training);
    json_decref(model->training);
    model->training = training;
}

const pt_program *pt_model_program(const pt_model *model) { return &model->architecture.program; }

static size_t row_size(const pt_program *program, int value) {
    return program->ragged ? program->ops[value].width : pt_op_size(&program->ops[value]);
}

size_t pt_model_input_size(const pt_model *model) { return row_size(pt_model_program(model), 0); }

size_t pt_model_output_size(const pt_model *model) {
    const pt_program *program = pt_model_program(model);
    return row_size(program, program->count - 1);
}

uint32_t pt_model_max_tokens(const pt_model *model) { return model->architecture.tokens; }

uint32_t pt_model_vocabulary(const pt_model *model) {
    return model->architecture.layers[0].vocabulary;
}

float *pt_model_params(const pt_model *model) { return model->params; }

const pt_tensor *pt_model_tensors(const pt_model *model, size_t *count) {
    *count = model->architecture.tensor_count;
    return model->architecture.tensors;
}

const pt_tensor *pt_model_tensor(const pt_model *model, int layer, const char *name) {
    const pt_architecture *a = &model->architecture;
    char full[sizeof a->tensors->name];
    snprintf(full, sizeof full, "layers.%d.%s", layer, name);
    for (const pt_tensor *t = a->tensors; t < a->tensors + a->tensor_count; t++)
        if (!strcmp(t->name, full)) return t;
    return NULL;
}

pt_input_norm pt_model_input_norm(const pt_model *model, pt_head head, size_t input) {
    size_t first;
    int layer = pt_graph_norm_of(&model->architecture, head, input, &first);
    if (layer == PT_NONE) return (pt_input_norm){.layer = PT_NONE};
    float *at = model->params + (input - first);
    return (pt_input_norm){at + pt_model_tensor(model, layer, "running_mean")->offset,
                           at + pt_model_tensor(model, layer, "running_var")->offset,
                           at + pt_model_tensor(model, layer, "weight")->offset,
                           at + pt_model_tensor(model, layer, "bias")->offset, layer};
}

pt_model_values pt_model_append(const pt_model *model, pt_program *program, pt_model_graph *graph) {
    const pt_architecture *a = &model->architecture;
    program->ragged = a->program.ragged;
    if (program->param_count < a->program.param_count)
        program->param_count = a->program.param_count;
    return pt_graph_lower(a, &(pt_builder){.program = program}, graph);
}

double pt_model_shift_hours(const pt_model *model) {
    const json_t *record = pt_model_training(model), *market;
    double shift = json_number_value(json_object_get(record, "shift_hours"));
    const char *name;
    json_object_foreach(json_object_get(record, "markets"), name, market) {
        if (shift == 0) shift = json_number_value(json_object_get(market, "shift_hours"));
    }
    return shift;
}
