#include "core/model/graph.h"

#include <string.h>

/* A source is an earlier layer's number, or one of these. */
enum { WHOLE_ROW = -1, ACCOUNT = -2, FIRST_GROUP = -3 };

static const pt_feature_group *group_of(const pt_architecture *a, int source) {
    return &a->features.groups[FIRST_GROUP - source];
}

static bool find_source(const pt_architecture *a, size_t before, const char *name, int *source) {
    const pt_feature_group *group = pt_features_group(&a->features, name);
    if (group) return *source = FIRST_GROUP - (int)(group - a->features.groups), true;
    if (a->market.history && !strcmp(name, "account")) return *source = ACCOUNT, true;
    if (!strcmp(name, "input")) return *source = WHOLE_ROW, true;
    for (*source = 0; (size_t)*source < before; ++*source)
        if (*name && !strcmp(a->layers[*source].name, name)) return true;
    return false;
}

pt_code pt_graph_connect(pt_architecture *a, size_t i, const json_t *from, pt_error *err) {
    pt_layer *layer = &a->layers[i];
    int taken;
    if (find_source(a, i, layer->name, &taken))
        return pt_fail(err, PT_ERR_INVALID, "the name \"%s\" is taken", layer->name);
    layer->from[0] = (int)i - 1;
    layer->from_count = json_is_array(from) ? json_array_size(from) : 1;
    if (!from || json_is_null(from)) return PT_OK;
    if (a->tokens)
        return pt_fail(err, PT_ERR_INVALID, "a token model's layers cannot have a \"from\"");
    if (layer->from_count < 1 || layer->from_count > PT_LAYER_MOST_SOURCES)
        return pt_fail(err, PT_ERR_INVALID, "\"from\" must have 1 to %d names",
                       PT_LAYER_MOST_SOURCES);
    for (size_t k = 0; k < layer->from_count; k++) {
        const char *name = json_string_value(json_is_array(from) ? json_array_get(from, k) : from);
        if (!name) return pt_fail(err, PT_ERR_INVALID, "\"from\" must be a name or a list of them");
        if (!find_source(a, i, name, &layer->from[k]))
            return pt_fail(err, PT_ERR_INVALID,
                           "\"from\": no earlier layer or group of features is named \"%.64s\"",
                           name);
    }
    return PT_OK;
}

void pt_graph_mark(pt_architecture *a) {
    pt_layer_summary *s = a->summaries;
    for (size_t i = 0; i < a->layer_count; i++)
        for (size_t k = 0; k < a->layers[i].from_count; k++) {
            int source = a->layers[i].from[k];
            s[i].reads_account |= source >= 0 ? s[source].reads_account : source >= ACCOUNT;
        }
    for (pt_head head = 0; head < PT_HEADS; head++) {
        if (a->heads[head] != PT_NONE) s[a->heads[head]].feeds[head] = true;
        for (size_t i = a->layer_count; i-- > 0;)
            for (size_t k = 0; s[i].feeds[head] && k < a->layers[i].from_count; k++)
                if (a->layers[i].from[k] >= 0) s[a->layers[i].from[k]].feeds[head] = true;
    }
}

static pt_value slice(pt_builder *b, int x, size_t first, size_t tokens, size_t width) {
    return pt_builder_op(b, tokens, width,
                         (pt_op){.kind = PT_OP_SLICE, .in = {x}, .slice = {(uint32_t)first}});
}

static pt_value join(pt_builder *b, pt_value x, pt_value y) {
    size_t size = x.tokens * x.width + y.tokens * y.width;
    pt_value both = pt_builder_op(b, 1, size, (pt_op){.kind = PT_OP_CONCAT, .in = {x.id, y.id}});
    return x.width == y.width ? (pt_value){both.id, x.tokens + y.tokens, x.width} : both;
}

static pt_value value_of(const pt_architecture *a, pt_builder *b, const pt_model_graph *g,
                         int source) {
    const pt_features *f = &a->features;
    const pt_value account = {g->account, 1, f->account_size};
    if (source >= 0)
        return (pt_value){g->values[source], a->summaries[source].tokens,
                          a->summaries[source].width};
    if (source <= FIRST_GROUP) {
        const pt_feature_group *group = group_of(a, source);
        return slice(b, g->input, group->offset, group->history, group->width);
    }
    if (source == ACCOUNT)
        return g->account ? account : slice(b, g->input, f->account_offset, 1, f->account_size);
    if (g->account) return join(b, (pt_value){g->input, 1, f->account_offset}, account);
    return a->tokens ? (pt_value){g->input, a->tokens, 1} : (pt_value){g->input, 1, a->size};
}

static pt_value read_sources(const pt_architecture *a, pt_builder *b, const pt_model_graph *g) {
    const pt_layer *layer = &a->layers[b->layer];
    pt_value x = value_of(a, b, g, layer->from[0]);
    for (size_t k = 1; k < layer->from_count; k++)
        x = join(b, x, value_of(a, b, g, layer->from[k]));
    return x;
}

static bool is_wanted(const pt_layer_summary *s, const pt_model_graph *g, int layer) {
    if (g->head != PT_HEADS && !s->feeds[g->head]) return false;
    return !g->values[layer] || s->reads_account;
}

pt_model_values pt_graph_lower(const pt_architecture *a, pt_builder *b, pt_model_graph *g) {
    int last = g->head == PT_HEADS ? (int)a->layer_count - 1 : a->heads[g->head];
    pt_model_values result = {0};
    for (b->layer = 0; b->layer <= last; b->layer++) {
        pt_layer_summary *s = &a->summaries[b->layer];
        if (!is_wanted(s, g, b->layer)) continue;
        if (b->records) s->first_param = b->param_count;
        b->param_count = s->first_param;
        /* Training the forecasts must not move the outlooks. */
        bool frozen =
            g->head == PT_HEAD_FORECASTS && g->pass == PT_PASS_TRAIN && s->feeds[PT_HEAD_OUTLOOKS];
        b->pass = frozen ? PT_PASS_TARGET : g->pass;
        pt_value x = read_sources(a, b, g);
        if (b->layer == last && g->pass == PT_PASS_ENCODE)
            return (pt_model_values){x.id, x.id, PT_NONE};
        pt_value y = pt_layer_lower(&a->layers[b->layer], b, x);
        if (b->error.code != PT_OK) return result;
        if (b->records) s->tokens = y.tokens, s->width = y.width;
        g->values[b->layer] = y.id;
        result = (pt_model_values){y.id, x.id, b->masses};
    }
    b->layer = last;
    if (g->head == PT_HEADS && a->heads[PT_HEAD_OUTLOOKS] != PT_NONE &&
        a->heads[PT_HEAD_FORECASTS] != PT_NONE)
        result.output = join(b, value_of(a, b, g, a->heads[PT_HEAD_OUTLOOKS]),
                             value_of(a, b, g, a->heads[PT_HEAD_FORECASTS]))
                            .id;
    return result;
}

int pt_graph_norm_of(const pt_architecture *a, pt_head head, size_t input, size_t *first) {
    for (size_t i = 0; i < a->layer_count; i++) {
        const pt_layer *layer = &a->layers[i];
        int source = layer->from[0];
        if (!a->summaries[i].feeds[head] || source >= 0 || layer->from_count > 1 ||
            strcmp(layer->kind->name, "batch_norm") != 0)
            continue;
        *first = source == WHOLE_ROW ? 0
                 : source == ACCOUNT ? a->features.account_offset
                                     : group_of(a, source)->offset;
        if (input >= *first && input - *first < a->summaries[i].tokens * a->summaries[i].width)
            return (int)i;
    }
    return PT_NONE;
}
