#include "core/model/architecture.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/limits.h"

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

static const pt_setting market_keys[] = {
    {PT_SETTING("history", UINT, pt_market, history), .min = 1, .max = PT_MODEL_MAX_TOKENS,
     .required = true},
    {PT_SETTING("timeframe", UINT, pt_market, timeframe_seconds), .min = 1, .max = INT32_MAX,
     .required = true},
    {PT_SETTING("symbol", CHARS, pt_market, symbol), .max = sizeof(pt_market){0}.symbol - 1},
    {PT_SETTING("max_orders", UINT, pt_market, max_orders), .min = 1, .max = PT_MODEL_MAX_SIZE},
    {PT_SETTING("discount", NUMBER, pt_market, discount), .max = 1},
    {PT_SETTING("min_edge", NUMBER, pt_market, min_edge_bp), .max = 1e38},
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
    for (size_t i = 0; i < a->layer_count; i++)
        if (pt_layer_read(json_array_get(list, i), &a->layers[i], err) != PT_OK)
            return blame_layer(a, i, err);
    return PT_OK;
}

static pt_code read_market(pt_architecture *a, pt_error *err) {
    const json_t *object = json_object_get(a->json, "market");
    if (!object || json_is_null(object)) return PT_OK;
    a->market.max_orders = 1;
    if (pt_fields_read(object, market_keys, &a->market, err) != PT_OK)
        return pt_error_prefix(err, "market");
    uint32_t size = PT_BAR_FEATURES * a->market.history + PT_ACCOUNT_FEATURES;
    if (a->size != size)
        return pt_fail(err, PT_ERR_INVALID,
                       "a trading model with a history of %u bars needs an input of size %u",
                       a->market.history, size);
    if (strcmp(a->layers[0].kind->name, "batch_norm") != 0)
        return pt_fail(err, PT_ERR_INVALID, "a trading model must start with batch_norm");
    if (a->layers[a->layer_count - 1].actions != PT_ACTIONS)
        return pt_fail(err, PT_ERR_INVALID, "a trading model must end in fqf with %d actions",
                       PT_ACTIONS);
    return PT_OK;
}

static pt_value input_value(const pt_architecture *a, int id) {
    return a->tokens ? (pt_value){id, a->tokens, 1} : (pt_value){id, 1, a->size};
}

/* Builds the program for inference, and with it the list of tensors. */
static pt_code lay_out(pt_architecture *a, pt_error *err) {
    pt_builder b = {.program = &a->program, .records = true};
    a->program.ragged = a->tokens != 0;
    pt_value x = input_value(a, 0);
    x = pt_builder_op(&b, x.tokens, x.width, (pt_op){.kind = PT_OP_INPUT});
    for (; (size_t)b.layer < a->layer_count && b.error.code == PT_OK; b.layer++) {
        x = pt_layer_lower(&a->layers[b.layer], &b, x);
        a->summaries[b.layer] =
            (pt_layer_summary){a->layers[b.layer].kind->name, x.tokens, x.width, 0};
    }
    a->tensors = b.tensors;
    a->tensor_count = b.tensor_count;
    a->program.param_count = b.param_count;
    if (b.error.code != PT_OK) {
        *err = b.error;
        return blame_layer(a, (size_t)b.layer - 1, err);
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
    if (read_input(a, err) || read_layers(a, err) || read_market(a, err) || lay_out(a, err))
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
    json_decref(a->json);
    free(a->text);
}

pt_code pt_architecture_set_market(pt_architecture *a, const pt_market *m, pt_error *err) {
    json_t *json = json_pack(
        "{sO s{sI sI ss* sI sf sf} sO}", "input", json_object_get(a->json, "input"), "market",
        "history", (json_int_t)m->history, "timeframe", (json_int_t)m->timeframe_seconds, "symbol",
        *m->symbol ? m->symbol : NULL, "max_orders", (json_int_t)m->max_orders, "discount",
        m->discount, "min_edge", m->min_edge_bp, "layers", json_object_get(a->json, "layers"));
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

pt_model_values pt_architecture_append(const pt_architecture *a, pt_program *program, int input,
                                       pt_pass pass) {
    pt_builder b = {.program = program, .pass = pass};
    program->ragged = a->program.ragged;
    if (program->param_count < a->program.param_count)
        program->param_count = a->program.param_count;
    pt_value x = input_value(a, input);
    for (; (size_t)b.layer < a->layer_count - 1; b.layer++)
        x = pt_layer_lower(&a->layers[b.layer], &b, x);
    if (pass == PT_PASS_ENCODE) return (pt_model_values){x.id, x.id, PT_NONE};
    pt_value y = pt_layer_lower(&a->layers[b.layer], &b, x);
    return (pt_model_values){y.id, x.id, b.masses};
}
