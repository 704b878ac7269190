#include "core/model/architecture_json.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/graph.h"
#include "core/model/limits.h"
#include "core/model/trading.h"

static const pt_setting top_keys[] = {
    {.name = "input", .kind = PT_SETTING_NESTED, .required = true},
    {.name = "layers", .kind = PT_SETTING_NESTED, .required = true},
    {.name = "market", .kind = PT_SETTING_NESTED},
    {0},
};

static const pt_setting input_keys[] = {
    {PT_SETTING("size", UINT, pt_architecture, size), .min = 1, .max = PT_MODEL_MAX_SIZE},
    {PT_SETTING("tokens", UINT, pt_architecture, tokens), .min = 1, .max = PT_MODEL_MAX_TOKENS},
    {0},
};

static pt_code blame_layer(const pt_architecture *a, size_t i, pt_error *err) {
    const pt_layer_kind *kind = a->layers[i].kind;
    return kind ? pt_error_prefix(err, "layer %zu (%s)", i, kind->name)
                : pt_error_prefix(err, "layer %zu", i);
}

static pt_code read_input(pt_architecture *a, pt_error *err) {
    if (pt_fields_read(json_object_get(a->json, "input"), input_keys, a, err) != PT_OK)
        return pt_error_prefix(err, "input");
    if (!a->size == !a->tokens)
        return pt_fail(err, PT_ERR_INVALID, "input: give either \"size\" or \"tokens\"");
    return PT_OK;
}

static pt_code read_layers(pt_architecture *a, pt_error *err) {
    const json_t *list = json_object_get(a->json, "layers");
    a->layer_count = json_array_size(list);
    if (!a->layer_count)
        return pt_fail(err, PT_ERR_INVALID, "\"layers\" must be a list of one layer or more");
    if (a->layer_count > PT_MODEL_MAX_LAYERS)
        return pt_fail(err, PT_ERR_TOO_LARGE, "%zu layers pass the limit of %d", a->layer_count,
                       PT_MODEL_MAX_LAYERS);
    a->layers = calloc(a->layer_count, sizeof *a->layers);
    a->summaries = calloc(a->layer_count, sizeof *a->summaries);
    if (!a->layers || !a->summaries) return pt_fail_memory(err);
    for (size_t i = 0; i < a->layer_count; i++) {
        const json_t *object = json_array_get(list, i);
        if (pt_layer_read(object, &a->layers[i], err) ||
            pt_graph_connect(a, i, json_object_get(object, "from"), err))
            return blame_layer(a, i, err);
        a->summaries[i] = (pt_layer_summary){.type = a->layers[i].kind->name,
                                             .name = a->layers[i].name,
                                             .source = a->layers[i].from[0]};
    }
    return PT_OK;
}

/* Builds the program for inference, and with it the list of tensors. */
static pt_code lay_out(pt_architecture *a, pt_error *err) {
    pt_builder b = {.program = &a->program, .records = true};
    a->program.ragged = a->tokens != 0;
    pt_builder_op(&b, a->tokens ? a->tokens : 1, a->tokens ? 1 : a->size,
                  (pt_op){.kind = PT_OP_INPUT});
    pt_graph_lower(a, &b, &(pt_model_graph){.head = PT_HEADS});
    a->tensors = b.tensors;
    a->tensor_count = b.tensor_count;
    a->program.param_count = b.param_count;
    if (b.error.code != PT_OK) {
        *err = b.error;
        return blame_layer(a, (size_t)b.layer, err);
    }
    for (const pt_tensor *t = a->tensors; t < a->tensors + a->tensor_count; t++)
        if (t->trained) a->summaries[t->layer].trained_count += t->count;
    return a->program.failed ? pt_fail_memory(err) : PT_OK;
}

pt_code pt_architecture_read(pt_architecture *a, const char *text, pt_error *err) {
    a->text = strdup(text);
    if (!a->text) return pt_fail_memory(err);
    a->json = pt_fields_parse(text, strlen(text), "the architecture", err);
    if (!a->json) return err->code;
    if (pt_fields_read(a->json, top_keys, a, err) != PT_OK)
        return pt_error_prefix(err, "architecture");
    if (read_input(a, err) || pt_trading_read_market(a, err) || read_layers(a, err) ||
        pt_trading_find_heads(a, err) || lay_out(a, err))
        return err->code;
    double cost = pt_program_cost(&a->program, a->tokens);
    if (cost > PT_MODEL_MAX_COST)
        return pt_fail(err, PT_ERR_TOO_LARGE,
                       "one row takes %.3g multiply-adds, above the limit of %g", cost,
                       PT_MODEL_MAX_COST);
    return PT_OK;
}

void pt_architecture_free(pt_architecture *a) {
    pt_program_free(&a->program);
    free(a->tensors);
    free(a->summaries);
    free(a->layers);
    pt_features_free(&a->features);
    json_decref(a->json);
    free(a->text);
}

pt_code pt_architecture_set_market(pt_architecture *a, const pt_market *m, pt_error *err) {
    json_t *json = pt_trading_with_market(a, m);
    char *text = json_dumps(json, PT_MODEL_JSON);
    json_decref(json);
    if (!text)
        return pt_fail(err, PT_ERR_INVALID, "market: needs finite numbers and a UTF-8 symbol");
    pt_architecture other = {0};
    pt_code rc = pt_architecture_read(&other, text, err);
    free(text);
    if (rc == PT_OK) { /* The program and the tensors stay, since callers point at them. */
        text = a->text, a->text = other.text, other.text = text;
        json = a->json, a->json = other.json, other.json = json;
        a->market = other.market;
    }
    pt_architecture_free(&other);
    return rc;
}
