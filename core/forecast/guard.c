#include "core/forecast/guard.h"

#include <math.h>

enum { NEWEST_BARS = 2 };

pt_guard pt_guard_of(const pt_model *model) {
    const pt_features *features = pt_model_features(model);
    pt_guard guard = {0};
    for (size_t i = 0; i < features->group_count; i++) {
        const pt_feature_group *group = &features->groups[i];
        pt_input_norm norm = pt_model_input_norm(model, PT_HEAD_OUTLOOKS, group->offset);
        if (norm.mean) guard.groups[guard.count++] = (struct pt_guarded){group, norm};
    }
    return guard;
}

static bool is_extreme(const pt_input_norm *norm, const float *x, size_t i) {
    float distance = x[i] - norm->mean[i];
    return (norm->variance[i] > 0) &
           (distance * distance >= PT_NORMALIZE_LIMIT * PT_NORMALIZE_LIMIT * norm->variance[i]);
}

/* Nearly every row has none, so this loop is the one that must be quick: it vectorises. */
static size_t count_extreme(const pt_input_norm *norm, const float *x, size_t first, size_t end) {
    enum { BLOCK = 8 };
    unsigned lanes[BLOCK] = {0};
    size_t i = first, count = 0;
    for (; i + BLOCK <= end; i += BLOCK)
        for (size_t k = 0; k < BLOCK; k++) lanes[k] += is_extreme(norm, x, i + k);
    for (; i < end; i++) count += is_extreme(norm, x, i);
    for (size_t k = 0; k < BLOCK; k++) count += lanes[k];
    return count;
}

static bool column_is_wrong(const struct pt_guarded *g, const float *x, size_t column) {
    size_t used = 0, extreme = 0;
    for (size_t i = column; i < pt_feature_group_size(g->group); i += g->group->width) {
        if (g->norm.weight[i] == 0 || g->norm.variance[i] == 0) continue;
        used++;
        extreme += is_extreme(&g->norm, x, i);
    }
    return extreme && 2 * extreme >= used;
}

/* A size cannot fall below 0, which is seldom far from its mean, so it is judged by its logarithm:
 * as if log-normal, it lies 5 standard deviations low, and is under a fifth of the mean. */
static bool is_tiny(float x, float mean, float variance) {
    if (!(5 * x < mean)) return false;
    const float log_variance = log1pf(variance / (mean * mean));
    return x < mean * expf(-log_variance / 2 - 5 * sqrtf(log_variance));
}

/* The size of the prices counts even if the model does not use it, as other features share its
 * unit. */
static bool size_is_wrong(const struct pt_guarded *g, const float *x, const pt_feature *feature) {
    const pt_feature_kind *kind = feature->kind;
    if (feature->relative || !(kind->sizes_prices || kind->sizes_volume)) return false;
    bool used = false;
    for (size_t i = feature->column; i < pt_feature_group_size(g->group); i += g->group->width) {
        if (g->norm.variance[i] == 0) continue;
        if (!is_tiny(x[i], g->norm.mean[i], g->norm.variance[i])) return false;
        used |= kind->sizes_prices || g->norm.weight[i] != 0;
    }
    return used;
}

static bool group_out_of_range(const struct pt_guarded *g, const float *x) {
    size_t width = g->group->width, size = pt_feature_group_size(g->group);
    for (size_t i = 0; i < g->group->count; i++)
        if (size_is_wrong(g, x, &g->group->features[i])) return true;
    size_t extreme = count_extreme(&g->norm, x, 0, size);
    if (!extreme) return false;
    /* A user's inputs are never extreme, and must not water the others down. */
    size_t judged = width;
    for (size_t i = 0; i < g->group->count; i++)
        judged -= g->group->features[i].kind == &pt_feature_input;
    if (10 * extreme > judged * g->group->history) return true;
    for (size_t age = 0; age < NEWEST_BARS && age < g->group->history; age++)
        if (10 * count_extreme(&g->norm, x, age * width, (age + 1) * width) > judged) return true;
    for (size_t column = 0; column < width; column++)
        if (column_is_wrong(g, x, column)) return true;
    return false;
}

bool pt_guard_out_of_range(const pt_guard *guard, const float *row) {
    for (const struct pt_guarded *g = guard->groups; g < guard->groups + guard->count; g++)
        if (group_out_of_range(g, row + g->group->offset)) return true;
    return false;
}
