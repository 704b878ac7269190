#include "core/train/initialization.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "core/train/normalization.h"

/* The deviation of the gates' random biases. They are the positional encoding: all that tells
 * attention where a bar stands. They are small beside the inputs, whose deviation is 1. */
static const double position_deviation = 0.2;
/* The factor on the last matrix of each branch. Attention then starts as almost the identity, and
 * the head as almost the same for every row, so the first steps do not have to undo noise. */
static const float branch_gain = 0.1f;
/* The gate of an input that a trained model gains: enough for a gradient, too little to upset it.
 */
static const float new_gate = 0.1f;
/* The width of close's distribution beside the other actions': it leaves nothing open. */
static const double closed_width = 0.04;

static float *values_of(const pt_model *model, int layer, const char *name) {
    return pt_model_params(model) + pt_model_tensor(model, layer, name)->offset;
}

static pt_input_norm gates_of(const pt_model *model, const pt_corpus *corpus) {
    return pt_model_input_norm(model, PT_HEAD_OUTLOOKS, pt_corpus_group(corpus)->offset);
}

static void normalize_account(pt_model *model, const pt_corpus *corpus, bool whole, uint64_t seed) {
    const pt_features *features = pt_model_features(model);
    pt_moments moments[PT_ACCOUNT_MOST_VALUES] = {0};
    for (size_t i = 0, t; i < corpus->samples; i++) {
        const pt_dataset *market = pt_corpus_sample(corpus, i, &t);
        pt_position position = pt_dataset_position(market, t, &seed);
        pt_account account = pt_sim_account(&market->sim, &position, t);
        float values[PT_ACCOUNT_MOST_VALUES];
        pt_forecaster_account(&market->forecaster, market->table, t, &account, 0, values);
        pt_moments_add(moments, values, PT_ACCOUNT_VALUES);
    }
    for (size_t i = 0; i < PT_ACCOUNT_VALUES && !whole; i++)
        if (i != PT_ACCOUNT_LONG_ORDERS && i != PT_ACCOUNT_SHORT_ORDERS)
            moments[i] = (pt_moments){0};
    /* The cost is between -1 and 1 already. Stretching the little that it varies in training would
     * make a cost that was never seen an extreme input. */
    moments[PT_ACCOUNT_COST] = (pt_moments){.count = 1, .squares = 1};
    pt_moments_write(moments, features->account_size,
                     pt_model_input_norm(model, PT_HEAD_OUTLOOKS, features->account_offset),
                     features->account_size);
}

/* The dense layer that joins one token for each bar, and perhaps the account's. */
typedef struct {
    const pt_tensor *matrix; /* NULL if there is none. */
    size_t token_width;
} joining_layer;

static joining_layer find_joining_layer(const pt_model *model, const pt_corpus *corpus) {
    size_t count, history = pt_corpus_group(corpus)->history;
    const pt_layer_summary *layers = pt_model_layers(model, &count);
    int norm = gates_of(model, corpus).layer, last = norm;
    size_t tokens = history + layers[norm].reads_account;
    for (int i = norm + 1; (size_t)i < count; i++) {
        if (layers[i].source != last) continue;
        if (last != norm && layers[i].tokens == 1 && !strcmp(layers[i].type, "dense"))
            return (joining_layer){pt_model_tensor(model, i, "weight"), layers[last].width};
        if (layers[i].tokens != tokens) break;
        last = i;
    }
    return (joining_layer){0};
}

/* A bar with no selected input yields an almost constant token. Thousands of constant inputs act as
 * one bias with thousands of times the learning rate, so the joining layer must not read them. */
static bool is_idle(const pt_feature_group *group, const bool *selected, size_t token) {
    return token < group->history && !memchr(selected + token * group->width, true, group->width);
}

static void ignore_idle_bars(pt_model *model, const pt_corpus *corpus, const bool *selected) {
    const pt_feature_group *group = pt_corpus_group(corpus);
    joining_layer join = find_joining_layer(model, corpus);
    if (!join.matrix) return;
    size_t columns = join.matrix->shape[1], tokens = columns / join.token_width, read = 0;
    for (size_t token = 0; token < tokens; token++) read += !is_idle(group, selected, token);
    float *weights = pt_model_params(model) + join.matrix->offset;
    float gain = read ? sqrtf((float)tokens / (float)read) : 0; /* Keeps the output's variance. */
    for (size_t i = 0; i < join.matrix->count; i++)
        weights[i] *= is_idle(group, selected, i % columns / join.token_width) ? 0 : gain;
}

static void shrink_branches(pt_model *model) {
    static const char *const parts[] = {"out.weight",     "out.bias",     "ff2.weight",
                                        "ff2.bias",       "embed.weight", "value.weight",
                                        "fraction.weight"};
    size_t count;
    const pt_layer_summary *layers = pt_model_layers(model, &count);
    for (int layer = 0; layer < (int)count; layer++) {
        for (size_t p = 0;
             layers[layer].feeds[PT_HEAD_OUTLOOKS] && p < sizeof parts / sizeof *parts; p++) {
            const pt_tensor *tensor = pt_model_tensor(model, layer, parts[p]);
            for (size_t i = 0; tensor && i < tensor->count; i++)
                pt_model_params(model)[tensor->offset + i] *= branch_gain;
        }
    }
}

/* A logistic distribution whose deviation is about `width` scales. The levels follow a cosine, as
 * Chebyshev nodes do, which puts more of them in the tails. */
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

static void shape_head(pt_model *model, const pt_corpus *corpus) {
    int head = pt_model_head(model, PT_HEAD_OUTLOOKS);
    *values_of(model, head, "scale") = (float)corpus->typical_return;
    /* The levels' embedding multiplies the row, so 1 lets the row through. */
    const pt_tensor *embed = pt_model_tensor(model, head, "embed.bias");
    for (size_t i = 0; i < embed->count; i++) pt_model_params(model)[embed->offset + i] = 1;
    for (size_t a = 0, count = corpus->markets->forecaster.quantiles; a < PT_ACTIONS; a++)
        shape_action(values_of(model, head, "fraction.bias") + a * count,
                     values_of(model, head, "value.bias") + a * count, count,
                     a == PT_CLOSE ? closed_width : 1);
}

static pt_code normalize_bars(pt_model *model, const pt_corpus *corpus, pt_error *err) {
    pt_table_range *ranges = calloc(corpus->count, sizeof *ranges);
    if (!ranges) return pt_fail_memory(err);
    for (size_t m = 0; m < corpus->count; m++) {
        const pt_dataset *market = &corpus->markets[m];
        ranges[m] = (pt_table_range){market->table, market->parts.training.first,
                                     market->parts.training.end};
    }
    pt_code rc = pt_normalize_groups(model, PT_HEAD_OUTLOOKS, ranges, corpus->count, err);
    free(ranges);
    return rc;
}

pt_code pt_initialize_outlooks(pt_model *model, const pt_corpus *corpus, bool whole_account,
                               const bool *selected, uint64_t seed, pt_error *err) {
    if (normalize_bars(model, corpus, err)) return err->code;
    normalize_account(model, corpus, whole_account, seed);
    pt_input_norm gates = gates_of(model, corpus);
    for (size_t i = 0; i < pt_feature_group_size(pt_corpus_group(corpus)); i++) {
        gates.weight[i] = selected[i];
        gates.bias[i] = (float)(position_deviation * pt_random_normal(&seed));
    }
    ignore_idle_bars(model, corpus, selected);
    shrink_branches(model);
    shape_head(model, corpus);
    return PT_OK;
}

void pt_initialize_roles(pt_model *model, const pt_corpus *corpus, bool resumed, bool *selected,
                         pt_role *roles) {
    const pt_feature_group *group = pt_corpus_group(corpus);
    pt_loop_roles(roles, model, PT_HEAD_OUTLOOKS);
    /* Little holds the levels in place: at the full rate they drift until a tail has none. */
    const pt_tensor *fraction =
        pt_model_tensor(model, pt_model_head(model, PT_HEAD_OUTLOOKS), "fraction.weight");
    for (size_t i = 0; i < fraction->count; i++) roles[fraction->offset + i] = PT_ROLE_SLOW;
    float *gates = gates_of(model, corpus).weight;
    pt_role *gate_roles = roles + (gates - pt_model_params(model));
    for (size_t i = 0; i < pt_feature_group_size(group); i++) {
        /* The penalty must not take away what a resumed model has come to use. */
        if (resumed && gates[i] != 0) {
            selected[i] = true;
            continue;
        }
        if (resumed && selected[i]) gates[i] = new_gate;
        gate_roles[i] = selected[i] ? PT_ROLE_GATE : PT_ROLE_FROZEN;
    }
    joining_layer join = find_joining_layer(model, corpus);
    for (size_t i = 0; join.matrix && i < join.matrix->count; i++)
        if (is_idle(group, selected, i % join.matrix->shape[1] / join.token_width))
            roles[join.matrix->offset + i] = PT_ROLE_FROZEN;
}
