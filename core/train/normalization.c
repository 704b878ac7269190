#include "core/train/normalization.h"

#include <stdlib.h>

void pt_moments_add(pt_moments *m, const float *values, size_t width) {
    for (size_t i = 0; i < width; i++) {
        double deviation = values[i] - m[i].mean;
        m[i].mean += deviation / ++m[i].count;
        m[i].squares += deviation * (values[i] - m[i].mean);
    }
}

void pt_moments_write(const pt_moments *moments, size_t width, pt_input_norm norm, size_t count) {
    for (size_t i = 0; norm.mean && i < count; i++) {
        const pt_moments *m = &moments[i % width];
        norm.mean[i] = (float)m->mean;
        norm.variance[i] = m->count > 0 ? (float)(m->squares / m->count) : 0;
    }
}

/* A user's input is scaled already. Stretched further, a rare flag would be an extreme value. */
static void spare_rare_inputs(pt_moments *moments, const pt_feature_group *group) {
    const double least = 2.05 * PT_INPUT_LIMIT / PT_NORMALIZE_LIMIT;
    for (const pt_feature *x = group->features; x < group->features + group->count; x++) {
        pt_moments *m = &moments[x->column];
        if (x->kind == &pt_feature_input && m->squares > 0)
            m->squares = fmax(m->squares, least * least * m->count);
    }
}

pt_code pt_normalize_groups(pt_model *model, pt_head head, const pt_table_range *ranges,
                            size_t count, pt_error *err) {
    const pt_features *features = pt_model_features(model);
    for (size_t i = 0; i < features->group_count; i++) {
        const pt_feature_group *group = &features->groups[i];
        pt_input_norm norm = pt_model_input_norm(model, head, group->offset);
        if (!norm.mean) continue;
        pt_moments *moments = calloc(group->width, sizeof *moments);
        if (!moments) return pt_fail_memory(err);
        for (const pt_table_range *r = ranges; r < ranges + count; r++)
            for (size_t t = r->first; t < r->end; t++)
                pt_moments_add(moments, pt_table_values(r->table, i, t), group->width);
        spare_rare_inputs(moments, group);
        pt_moments_write(moments, group->width, norm, pt_feature_group_size(group));
        free(moments);
    }
    return PT_OK;
}
