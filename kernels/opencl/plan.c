#include "kernels/opencl/plan.h"

#include <stdlib.h>

void pt_cl_plan_pack(pt_cl_plan *plan, const float *params) {
    for (size_t i = 0; i < plan->weight_count; i++)
        if (plan->sources[i] != PT_CL_ABSENT) plan->weights[i] = params[plan->sources[i]];
}

void pt_cl_plan_free(pt_cl_plan *plan) {
    free(plan->stages);
    free(plan->weights);
    free(plan->sources);
    *plan = (pt_cl_plan){0};
}
