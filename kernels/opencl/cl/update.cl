/* The end of a training step: whole gradients, their norm, AdamW, and the weights of the next. */
#ifndef CALLS

/* The sum of a value over the work-group, for each of its work-items. scratch has a float for each
 * work-item of the launch. */
static float group_sum(float value, global float *scratch) {
    scratch += get_group_id(0) * get_local_size(0);
    scratch[get_local_id(0)] = value;
    barrier(CLK_GLOBAL_MEM_FENCE);
    float sum = 0;
    for (uint i = 0; i < get_local_size(0); i++) sum += scratch[i];
    return sum;
}

/* Adds up the slices that the stages from `first` to `end` left for each of the `count` trained
 * parameters (an index and a group), and gives each work-group's sum of squares. */
kernel void sum_gradients(uint count, uint first, uint end, global const stage *restrict stages,
                          global const float *restrict partials,
                          global const uint2 *restrict trained, global float *restrict gradient,
                          global float *scratch, global float *restrict squares) {
    float own = 0;
    for (uint k = get_global_id(0); k < count; k += get_global_size(0)) {
        uint i = trained[k].x;
        float sum = 0;
        for (global const stage *s = stages + first; s < stages + end; s++) {
            if (i - s->first >= s->elements) continue;
            global const float *slices = partials + s->partial + (i - s->first);
#pragma unroll 8
            for (uint slice = 0; slice < s->slices; slice++) sum += slices[slice * s->elements];
        }
        gradient[i] = sum;
        own = fma(sum, sum, own);
    }
    float total = group_sum(own, scratch);
    if (get_local_id(0) == 0) squares[get_group_id(0)] = total;
}

/* It has as many work-groups as sum_gradients. The averaged parameters are in params from
 * `averaged` on, and a group's factors are on the rate, the decay and l1. */
kernel void update(pt_cl_update u, uint count, uint averaged, global const uint2 *restrict trained,
                   global const float4 *restrict factors, global const float *restrict gradient,
                   global float *scratch, global const float *restrict squares,
                   global float *restrict params, global float2 *restrict moments) {
    float own = 0;
    for (uint i = get_local_id(0); i < get_num_groups(0); i += get_local_size(0)) own += squares[i];
    float norm = sqrt(group_sum(own, scratch));
    float shrink = u.clip > 0 && norm > u.clip ? u.clip / norm : 1;
    for (uint k = get_global_id(0); k < count; k += get_global_size(0)) {
        uint i = trained[k].x;
        float4 factor = factors[trained[k].y];
        float w = params[i], rate = u.rate * factor.x;
        float g = gradient[i] * shrink + u.l1 * factor.z * sign(w);
        float m = u.beta1 * moments[k].x + (1 - u.beta1) * g;
        float v = u.beta2 * moments[k].y + (1 - u.beta2) * g * g;
        w = w * (1 - rate * u.decay * factor.y) -
            rate * m * u.correction1 / (sqrt(v * u.correction2) + u.epsilon);
        moments[k] = (float2)(m, v);
        params[i] = w;
        params[averaged + i] += u.averaging * (w - params[averaged + i]);
    }
}

/* Each move is a weight and the parameter that it copies. */
kernel void repack(uint count, global const uint2 *restrict moves,
                   global const float *restrict params, global float *restrict weights) {
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        weights[moves[i].x] = params[moves[i].y];
}
#endif
