#include "core/train/input_rates.h"

#include <stdlib.h>
#include <string.h>

#include "base/correlation.h"

enum { MOST_SAMPLES = 100000 };

/* In standard errors. */
static const double significant = 4;

/* Of one value. */
typedef struct {
    pt_correlation with_move, with_size, magnitude_with_size;
} evidence;

static bool tells(const evidence *e) {
    const double r = fmax(fabs(pt_correlation_of(&e->with_move)),
                          fmax(fabs(pt_correlation_of(&e->with_size)),
                               fabs(pt_correlation_of(&e->magnitude_with_size))));
    return r * sqrt(e->with_move.count) >= significant;
}

/* Of the dense layer whose last source is the group; NULL if there is none. */
static const pt_tensor *find_matrix(const pt_model *model) {
    const json_t *layers = json_object_get(pt_model_architecture(model), "layers");
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *from = json_object_get(json_array_get(layers, i), "from");
        const char *last = json_string_value(json_array_get(from, json_array_size(from) - 1));
        if (last && !strcmp(last, PT_INPUTS_GROUP)) return pt_model_tensor(model, (int)i, "weight");
    }
    return NULL;
}

pt_code pt_input_rates_set(pt_role *roles, const pt_model *model, pt_input_sample *sample,
                           const void *context, size_t samples, pt_error *err) {
    const pt_feature_group *group = pt_features_group(pt_model_features(model), PT_INPUTS_GROUP);
    const pt_tensor *matrix = group ? find_matrix(model) : NULL;
    if (!matrix || matrix->rank != 2 || matrix->shape[1] < pt_feature_group_size(group))
        return PT_OK;
    const size_t values = pt_feature_group_size(group), columns = matrix->shape[1];
    const size_t count = samples < MOST_SAMPLES ? samples : MOST_SAMPLES;
    evidence *all = calloc(values, sizeof *all);
    float *row = calloc(pt_model_input_size(model), sizeof *row);
    for (size_t k = 0; all && row && k < count; k++) {
        double move, size;
        sample(context, k * samples / count, row, &move, &size);
        for (size_t i = 0; i < values; i++) {
            const float x = row[group->offset + i];
            pt_correlation_add(&all[i].with_move, x, move);
            pt_correlation_add(&all[i].with_size, x, size);
            pt_correlation_add(&all[i].magnitude_with_size, fabsf(x), size);
        }
    }
    for (size_t i = 0; all && row && i < values; i++)
        for (size_t unit = 1; unit <= matrix->shape[0] && tells(&all[i]); unit++) {
            pt_role *role = &roles[matrix->offset + unit * columns - values + i];
            if (*role != PT_ROLE_FROZEN) *role = PT_ROLE_FAST;
        }
    const pt_code rc = all && row ? PT_OK : pt_fail_memory(err);
    free(row);
    free(all);
    return rc;
}
