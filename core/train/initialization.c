#include "core/train/initialization.h"

#include <string.h>

#include "base/random.h"
#include "core/forecast/policy.h"
#include "core/market/state.h"

static float *values_of(const pt_model *model, int layer, const char *name) {
    return pt_model_params(model) + pt_model_tensor(model, layer, name)->offset;
}

/* A tensor of the fqf layer. */
static const pt_tensor *of_head(const pt_model *model, const char *name) {
    size_t layers;
    pt_model_layers(model, &layers);
    return pt_model_tensor(model, (int)layers - 1, name);
}

static size_t bar_inputs(const pt_model *model) {
    return pt_model_input_size(model) - PT_ACCOUNT_FEATURES;
}

/* Welford's running mean, and sum of squared deviations. A constant gives exactly 0. */
typedef struct {
    double mean, squares;
} moments;

static void observe(moments *m, const float *values, size_t width, size_t earlier) {
    for (size_t i = 0; i < width; i++) {
        double deviation = values[i] - m[i].mean;
        m[i].mean += deviation / (double)(earlier + 1);
        m[i].squares += deviation * (values[i] - m[i].mean);
    }
}

/* A feature has the same statistics at every lag. A variance of 0 hides an input for good. */
static void normalise(pt_model *model, const pt_history *history, bool whole_account,
                      uint64_t seed) {
    const pt_part *part = &history->parts.training;
    moments bar[PT_BAR_FEATURES] = {0}, account[PT_ACCOUNT_FEATURES] = {0};
    for (size_t t = part->first; t < part->end; t++) {
        pt_position position = pt_history_position(history, t, &seed);
        pt_account held = pt_sim_account(history->sim, &position, t);
        float values[PT_ACCOUNT_FEATURES];
        pt_state_account(values, &held);
        observe(account, values, PT_ACCOUNT_FEATURES, t - part->first);
        observe(bar, pt_history_bar(history, t), PT_BAR_FEATURES, t - part->first);
    }
    for (size_t i = 0; i < PT_ACCOUNT_FEATURES && !whole_account; i++)
        if (i != PT_STATE_LONG_ORDERS && i != PT_STATE_SHORT_ORDERS) account[i] = (moments){0};
    float *mean = values_of(model, 0, "running_mean");
    float *variance = values_of(model, 0, "running_var");
    for (size_t i = 0, bars = bar_inputs(model); i < bars + PT_ACCOUNT_FEATURES; i++) {
        moments m = i < bars ? bar[i % PT_BAR_FEATURES] : account[i - bars];
        mean[i] = (float)m.mean;
        variance[i] = (float)(m.squares / (double)pt_part_size(part));
    }
}

/* The matrix of the dense layer that joins one token for each bar, and the account's; or NULL. */
static const pt_tensor *joining_matrix(const pt_model *model, size_t *token_width) {
    size_t count;
    const pt_layer_summary *layers = pt_model_layers(model, &count);
    for (size_t i = 2; i < count; i++) {
        if (layers[i - 1].tokens != pt_model_market(model)->history + 1) return NULL;
        *token_width = layers[i - 1].width;
        if (layers[i].tokens == 1 && !strcmp(layers[i].type, "dense"))
            return pt_model_tensor(model, (int)i, "weight");
    }
    return NULL;
}

/* A bar with no open input yields an almost constant token. Thousands of constant inputs act as
 * one bias with thousands of times the learning rate, so the joining layer must not read them. */
static bool is_idle(const pt_model *model, const bool *open, size_t token) {
    return token < pt_model_market(model)->history &&
           !memchr(open + token * PT_BAR_FEATURES, true, PT_BAR_FEATURES);
}

static void ignore_idle_bars(pt_model *model, const bool *open) {
    size_t width, read = 0;
    const pt_tensor *matrix = joining_matrix(model, &width);
    if (!matrix) return;
    size_t tokens = matrix->shape[1] / width;
    for (size_t token = 0; token < tokens; token++) read += !is_idle(model, open, token);
    float *weights = pt_model_params(model) + matrix->offset;
    float gain = sqrtf((float)tokens / (float)read);
    for (size_t i = 0; i < matrix->count; i++)
        weights[i] *= is_idle(model, open, i % matrix->shape[1] / width) ? 0 : gain;
}

/* Attention starts as almost the identity, and the head as almost the same for every state. */
static void shrink(pt_model *model) {
    static const char *const parts[] = {"out.weight",     "out.bias",     "ff2.weight",
                                        "ff2.bias",       "embed.weight", "value.weight",
                                        "fraction.weight"};
    size_t layers;
    pt_model_layers(model, &layers);
    for (int layer = 0; layer < (int)layers; layer++) {
        for (size_t p = 0; p < sizeof parts / sizeof *parts; p++) {
            const pt_tensor *tensor = pt_model_tensor(model, layer, parts[p]);
            for (size_t i = 0; tensor && i < tensor->count; i++)
                pt_model_params(model)[tensor->offset + i] *= 0.1f;
        }
    }
}

/* A logistic distribution whose deviation is about `width` scales, with more levels in the tails.
 */
static void shape_action(float *fraction, float *value, size_t count, double width) {
    double below = 0;
    for (size_t i = 0; i < count; i++) {
        double from = cos(M_PI * (double)i / (double)count);
        double to = cos(M_PI * (double)(i + 1) / (double)count);
        double level = 0.5 - (from + to) / 4, quantile = width / 2 * log(level / (1 - level));
        fraction[i] = (float)log(from - to);
        value[i] = i ? (float)log(expm1(quantile - below)) : 0; /* The inverse of softplus. */
        below = quantile;
    }
}

static void shape_head(pt_model *model, double typical_return_bp) {
    float *params = pt_model_params(model);
    params[of_head(model, "scale")->offset] = (float)typical_return_bp;
    const pt_tensor *embed = of_head(model, "embed.bias");
    for (size_t i = 0; i < embed->count; i++) params[embed->offset + i] = 1;
    for (size_t a = 0, count = pt_policy_of(model).quantiles; a < PT_ACTIONS; a++)
        shape_action(params + of_head(model, "fraction.bias")->offset + a * count,
                     params + of_head(model, "value.bias")->offset + a * count, count,
                     a == PT_CLOSE ? 0.04 : 1);
}

void pt_start_fresh(pt_model *model, const pt_history *history, const pt_preset *preset,
                    const bool *open, uint64_t seed) {
    normalise(model, history, preset->whole_account, seed);
    float *gate = values_of(model, 0, "weight"), *shift = values_of(model, 0, "bias");
    for (size_t i = 0; i < bar_inputs(model); i++) {
        gate[i] = open[i];
        /* All that tells attention where a bar stands. */
        shift[i] = (float)(0.2 * pt_random_normal(&seed));
    }
    ignore_idle_bars(model, open);
    shrink(model);
    shape_head(model, history->typical_return_bp);
}

void pt_start_resumed(pt_model *model, bool *open) {
    float *gate = values_of(model, 0, "weight");
    for (size_t i = 0; i < bar_inputs(model); i++) {
        if (open[i] && gate[i] == 0) gate[i] = 0.1f;
        open[i] = gate[i] != 0;
    }
}

void pt_start_roles(const pt_model *model, const bool *open, pt_role gate_role, pt_role *roles) {
    pt_loop_roles(roles, model);
    /* Little holds the levels in place: at the full rate they drift until a tail has none. */
    const pt_tensor *fraction = of_head(model, "fraction.weight");
    for (size_t i = 0; i < fraction->count; i++) roles[fraction->offset + i] = PT_ROLE_SLOW;
    size_t inputs = bar_inputs(model), width;
    pt_role *gates = roles + pt_model_tensor(model, 0, "weight")->offset;
    for (size_t i = 0; i < inputs; i++) gates[i] = open[i] ? gate_role : PT_ROLE_FROZEN;
    const pt_tensor *matrix = joining_matrix(model, &width);
    for (size_t i = 0; matrix && i < matrix->count; i++)
        if (is_idle(model, open, i % matrix->shape[1] / width))
            roles[matrix->offset + i] = PT_ROLE_FROZEN;
}
