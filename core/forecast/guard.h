/* core/forecast/guard.h: whether an input row is unlike anything that a model was trained on. */
#pragma once

#include "core/model/model.h"

/* The groups that the outlooks depend on, each with its normalisation. It borrows from the model.
 */
typedef struct {
    struct pt_guarded {
        const pt_feature_group *group;
        pt_input_norm norm;
    } groups[PT_MOST_GROUPS];
    size_t count;
} pt_guard;

pt_guard pt_guard_of(const pt_model *model);
/* A value is extreme where the normalisation clamps it. A row is out of range if that holds for
 * more than a tenth of a group's values, or of those of one of its newest bars, or for half of the
 * bars on which the model uses some feature; or if the ranges or volumes of all its bars are far
 * too small. */
bool pt_guard_out_of_range(const pt_guard *guard, const float *row);
