#include "core/model/layers.h"

#include <stddef.h>
#include <string.h>

#include "core/model/limits.h"

/* In the order of pt_act and pt_pattern. */
static const char *const activations[] = {"none", "relu", "leaky_relu", "tanh", "sigmoid", NULL};
static const char *const patterns[] = {"all", "local", "strided", "fixed", NULL};
/* The second of each pair turns a flag on. */
static const char *const positions[] = {"none", "sinusoidal", NULL};
static const char *const scores[] = {"scaled", "row_max", NULL};

enum { UNSET = -1 };

static size_t size_of(pt_value x) { return x.tokens * x.width; }

static pt_act activation_or(int chosen, pt_act fallback) {
    return chosen == UNSET ? fallback : (pt_act)chosen;
}

static pt_value as_flat(pt_value x) { return (pt_value){x.id, 1, size_of(x)}; }

/* Reads x as tokens of another width; 0 makes it one token. */
static pt_value as_tokens(pt_builder *b, pt_value x, size_t width) {
    if (b->program->ragged && width != x.width)
        pt_builder_refuse(b, "a token model works per token, so \"width\" must be %zu", x.width);
    if (!width) return as_flat(x);
    if (size_of(x) % width)
        pt_builder_refuse(b, "\"width\" %zu does not divide the %zu values that come in", width,
                          size_of(x));
    return (pt_value){x.id, size_of(x) / width, width};
}

/* x's tokens are windows that start `step` apart. */
static pt_value slide(pt_builder *b, const char *part, pt_value x, size_t step, size_t width,
                      pt_act activation) {
    pt_op op = {.kind = PT_OP_LINEAR,
                .in = {x.id},
                .linear = {(uint32_t)x.width, (uint32_t)step, activation}};
    op.weight = pt_builder_tensor(b, part, "weight", PT_TENSOR_MATRIX, width, x.width);
    op.bias = pt_builder_tensor(b, part, "bias", PT_TENSOR_BIAS, width, 0);
    return pt_builder_op(b, x.tokens, width, op);
}

static pt_value linear(pt_builder *b, const char *part, pt_value x, size_t width,
                       pt_act activation) {
    return slide(b, part, x, x.width, width, activation);
}

/* An operation that yields x's shape. */
static pt_value map(pt_builder *b, pt_value x, pt_op op) {
    op.in[0] = x.id;
    return pt_builder_op(b, x.tokens, x.width, op);
}

static pt_value dropout(pt_builder *b, pt_value x, double rate) {
    if (rate == 0 || b->pass == PT_PASS_INFER || b->pass == PT_PASS_TARGET) return x;
    return map(b, x, (pt_op){.kind = PT_OP_DROPOUT, .dropout = {(float)rate}});
}

static pt_op norm(pt_builder *b, pt_op_kind kind, const char *part, size_t width) {
    pt_op op = {.kind = kind};
    op.weight = pt_builder_tensor(b, part, "weight", PT_TENSOR_GAIN, width, 0);
    op.bias = pt_builder_tensor(b, part, "bias", PT_TENSOR_SHIFT, width, 0);
    return op;
}

static pt_value add_norm(pt_builder *b, const char *part, pt_value x, pt_value branch) {
    pt_op op = norm(b, PT_OP_ADD_NORM, part, x.width);
    op.in[1] = branch.id;
    return map(b, x, op);
}

static pt_value lower_batch_norm(const pt_layer *l, pt_builder *b, pt_value x) {
    (void)l;
    size_t n = size_of(x);
    pt_op op = norm(b, PT_OP_NORMALIZE, NULL, n);
    op.normalize.mean = pt_builder_tensor(b, NULL, "running_mean", PT_TENSOR_MEAN, n, 0);
    op.normalize.variance = pt_builder_tensor(b, NULL, "running_var", PT_TENSOR_VARIANCE, n, 0);
    return (pt_value){map(b, as_flat(x), op).id, x.tokens, x.width};
}

static pt_value lower_conv(const pt_layer *l, pt_builder *b, pt_value x) {
    size_t n = size_of(x), window = l->window ? l->window : x.width;
    size_t step = l->step ? l->step : x.width;
    if (!l->window != !l->step)
        pt_builder_refuse(b, "\"%s\" is missing", l->window ? "step" : "window");
    if (window > n) {
        pt_builder_refuse(b, "\"window\" %zu exceeds the %zu values that come in", window, n);
        return x;
    }
    pt_value windows = {x.id, (n - window + step - 1) / step + 1, window};
    return slide(b, NULL, windows, step, l->size, activation_or(l->activation, PT_ACT_NONE));
}

static pt_value lower_dense(const pt_layer *l, pt_builder *b, pt_value x) {
    x = as_tokens(b, x, l->width);
    return linear(b, NULL, x, l->size, activation_or(l->activation, PT_ACT_NONE));
}

static pt_value lower_embedding(const pt_layer *l, pt_builder *b, pt_value x) {
    pt_op op = {.kind = PT_OP_EMBED, .in = {x.id}, .embed = {l->vocabulary, l->positions != 0}};
    op.weight = pt_builder_tensor(b, NULL, "weight", PT_TENSOR_TABLE, l->vocabulary, l->width);
    return dropout(b, pt_builder_op(b, x.tokens, l->width, op), l->dropout);
}

static pt_value lower_attention(const pt_layer *l, pt_builder *b, pt_value x) {
    if (l->pattern != PT_PATTERN_ALL && !l->span)
        pt_builder_refuse(b, "the pattern %s needs a \"span\"", patterns[l->pattern]);
    x = as_tokens(b, x, l->width);
    size_t inner = (size_t)l->heads * l->head_size;
    pt_value qkv = linear(b, "qkv", x, 3 * inner, PT_ACT_NONE);
    pt_op attend = {.kind = PT_OP_ATTEND,
                    .in = {qkv.id},
                    .attend = {l->heads, l->head_size, l->span, (pt_pattern)l->pattern, l->causal,
                               l->scores != 0, .keep = l->keep}};
    pt_value out =
        linear(b, "out", pt_builder_op(b, x.tokens, inner, attend), x.width, PT_ACT_NONE);
    pt_value y = add_norm(b, "norm1", x, dropout(b, out, l->dropout));
    pt_value hidden = linear(b, "ff1", y, l->hidden, activation_or(l->activation, PT_ACT_RELU));
    out = linear(b, "ff2", hidden, x.width, (pt_act)l->output_activation);
    return add_norm(b, "norm2", y, dropout(b, out, l->dropout));
}

static pt_value lower_fqf(const pt_layer *l, pt_builder *b, pt_value x) {
    x = as_flat(x);
    size_t all = (size_t)l->actions * l->quantiles;
    pt_value fraction = linear(b, "fraction", x, all, PT_ACT_NONE);
    pt_value masses = map(b, as_tokens(b, fraction, l->quantiles), (pt_op){.kind = PT_OP_SOFTMAX});
    pt_value cosines = map(b, masses, (pt_op){.kind = PT_OP_COSINES});
    pt_value embed = linear(b, "embed", as_flat(cosines), x.width, PT_ACT_LEAKY_RELU);
    pt_value gated = map(b, x, (pt_op){.kind = PT_OP_MULTIPLY, .in[1] = embed.id});
    pt_value hidden = linear(b, "hidden", gated, 4 * all, PT_ACT_LEAKY_RELU);
    pt_value raw = linear(b, "value", hidden, all, PT_ACT_NONE);
    pt_op op = {.kind = PT_OP_QUANTILES,
                .in = {raw.id, masses.id},
                .weight = pt_builder_tensor(b, NULL, "scale", PT_TENSOR_SCALE, 1, 0),
                .quantiles = {.actions = l->actions, .count = l->quantiles}};
    b->masses = masses.id;
    return pt_builder_op(b, 1, l->actions + 2 * all, op);
}

static pt_value lower_forecast(const pt_layer *l, pt_builder *b, pt_value x) {
    size_t ladders = l->horizon_count * PT_HEAD_PRICES;
    pt_value raw = linear(b, NULL, as_flat(x), ladders * (PT_HEAD_LEVELS + 1), PT_ACT_NONE);
    return pt_builder_op(b, ladders, PT_HEAD_LEVELS, (pt_op){.kind = PT_OP_LADDER, .in = {raw.id}});
}

/* clang-format off */
#define NESTED(key) {.name = #key, .kind = PT_SETTING_NESTED}
#define COMMON NESTED(type), {PT_SETTING("name", CHARS, pt_layer, name), .max = PT_NAME_BYTES - 1}, NESTED(from)
#define FLAG(key) {PT_SETTING(#key, FLAG, pt_layer, key)}
#define RATE(key) {PT_SETTING(#key, NUMBER, pt_layer, key), .max = 1, .below_max = true}
#define SHARE(key) {PT_SETTING(#key, NUMBER, pt_layer, key), .max = 1, .above_min = true}
#define CHOICE(key, names) {PT_SETTING(#key, CHOICE, pt_layer, key), .choices = (names)}
#define COUNT(name, member, needed) \
    {PT_SETTING(name, UINT, pt_layer, member), .min = 1, .max = PT_MODEL_MAX_SIZE, \
     .required = (needed)}
#define SIZE(key) COUNT(#key, key, true)

static const pt_setting batch_norm_keys[] = {COMMON, {0}};
static const pt_setting conv_keys[] = {
    COMMON, COUNT("window", window, false), COUNT("step", step, false),
    COUNT("filters", size, true), CHOICE(activation, activations), {0}};
static const pt_setting dense_keys[] = {
    COMMON, SIZE(size), COUNT("width", width, false), CHOICE(activation, activations), {0}};
static const pt_setting embedding_keys[] = {
    COMMON, SIZE(vocabulary), SIZE(width), CHOICE(positions, positions), RATE(dropout), {0}};
static const pt_setting attention_keys[] = {
    COMMON, SIZE(width), SIZE(heads), SIZE(head_size), SIZE(hidden), SHARE(keep),
    CHOICE(scores, scores), FLAG(causal), CHOICE(pattern, patterns),
    COUNT("span", span, false), CHOICE(activation, activations),
    CHOICE(output_activation, activations), RATE(dropout), {0}};
static const pt_setting fqf_keys[] = {COMMON, SIZE(actions), SIZE(quantiles), {0}};
static const pt_setting forecast_keys[] = {COMMON, NESTED(horizons), {0}};
/* clang-format on */

static const pt_layer_kind kinds[] = {
    {"batch_norm", batch_norm_keys, false, lower_batch_norm},
    {"conv", conv_keys, false, lower_conv},
    {"dense", dense_keys, true, lower_dense},
    {"embedding", embedding_keys, true, lower_embedding},
    {"attention", attention_keys, true, lower_attention},
    {"fqf", fqf_keys, false, lower_fqf},
    {"forecast", forecast_keys, false, lower_forecast},
    {0},
};

static pt_code read_horizons(const json_t *list, pt_layer *layer, pt_error *err) {
    layer->horizon_count = json_array_size(list);
    bool ok = layer->horizon_count >= 1 && layer->horizon_count <= PT_MOST_HORIZONS;
    for (size_t i = 0; ok && i < layer->horizon_count; i++) {
        json_int_t bars = json_integer_value(json_array_get(list, i));
        ok = bars > (i ? layer->horizons[i - 1] : 0) && bars <= PT_MOST_HORIZON_BARS;
        layer->horizons[i] = (uint32_t)bars;
    }
    if (ok) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "\"horizons\" must be 1 to %d rising numbers of bars, from 1 to %d",
                   PT_MOST_HORIZONS, PT_MOST_HORIZON_BARS);
}

pt_code pt_layer_read(const json_t *object, pt_layer *layer, pt_error *err) {
    *layer = (pt_layer){.activation = UNSET, .keep = 1};
    const char *type = json_string_value(json_object_get(object, "type"));
    if (!type) return pt_fail(err, PT_ERR_INVALID, "must be a JSON object with a \"type\"");
    for (const pt_layer_kind *kind = kinds; kind->name; kind++) {
        if (strcmp(kind->name, type) != 0) continue;
        layer->kind = kind;
        if (pt_fields_read(object, kind->fields, layer, err)) return err->code;
        if (kind->fields != forecast_keys) return PT_OK;
        return read_horizons(json_object_get(object, "horizons"), layer, err);
    }
    pt_fail(err, PT_ERR_INVALID, "unknown layer type \"%.64s\"", type);
    for (const pt_layer_kind *kind = kinds; kind->name; kind++)
        pt_fields_suggest(err, kind == kinds, kind->name);
    return err->code;
}

pt_value pt_layer_lower(const pt_layer *layer, pt_builder *b, pt_value x) {
    bool reads_ids = layer->kind->lower == lower_embedding;
    bool has_ids = b->program->ragged && b->layer == 0;
    if (has_ids && !reads_ids) pt_builder_refuse(b, "a token model must start with embedding");
    if (reads_ids && !has_ids)
        pt_builder_refuse(b, "it must be the first layer, after an input of \"tokens\"");
    if (b->program->ragged && !layer->kind->per_token)
        pt_builder_refuse(b, "it needs rows of one size, so a token model cannot have it");
    b->masses = PT_NONE;
    return layer->kind->lower(layer, b, x);
}
