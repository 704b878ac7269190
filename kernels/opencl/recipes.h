/* kernels/opencl/recipes.h: the stages that each operation takes, forward and backward. */
#pragma once

#include "kernels/opencl/planner.h"

/* How an operation is planned. `forward` also completes the fields that the others get. */
typedef struct {
    void (*forward)(pt_cl_planner *p, const pt_op *op, pt_cl_stage *s);
    void (*backward)(pt_cl_planner *p, const pt_op *op, pt_cl_stage s);
    void (*parameters)(pt_cl_planner *p, const pt_op *op, pt_cl_stage s);
    /* The stage that stands in for a missing function, where one is all that it takes. */
    uint32_t forward_stage, backward_stage;
} pt_cl_recipe;

extern const pt_cl_recipe pt_cl_recipes[PT_OP_KINDS];

/* Whether a value is a part of its x where that lies, and so takes neither a place nor a stage. */
bool pt_cl_is_view(const pt_cl_planner *p, int value);
