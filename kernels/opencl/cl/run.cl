/* The kernels that run stages. A SPECIALISED text has either CALLS or GRADIENT_CALLS: stages of one
 * program, with their shapes as constants, and perhaps GROUP_SIZE and GROUP_ROWS too. Otherwise the
 * stages are read from a buffer, and one build serves every program. */

#define FENCE (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define PARAMETERS                                                                                 \
    pt_cl_launch launch, SPACE float4 *arena, global const stage *restrict stages,                 \
        global const float4 *restrict weights, global const float *restrict input,                 \
        global const uint *restrict starts, global float *restrict output,                         \
        global float *restrict partials

/* All work-items along the launch's first dimension, with all rows. */
#define WHOLE_LAUNCH                                                                               \
    {                                                                                              \
        .id = get_global_id(0), .size = get_global_size(0), .rows = launch.rows,                   \
        .given = launch.rows, .longest = launch.longest, .arena = (SPACE float *)arena,            \
        .weights = (global const float *)weights, .input = input, .starts = starts,                \
        .output = output, .partials = partials, .seed = launch.seed,                               \
        .loss_scale = launch.loss_scale                                                            \
    }

#ifndef SPECIALISED
#define CASE(function)                                                                             \
    case PT_CL_STAGE_##function: function(t, s); break;

/* If inlined in the loop below, it sends PoCL 3.1's compiler into endless recursion. */
__attribute__((noinline)) static void run_stage(team t, stage s) {
#if TRAINING
    switch (s.function) { PT_CL_STAGES(CASE) }
#else
    switch (s.function) { PT_CL_INFERENCE_STAGES(CASE) }
#endif
}
#endif

INLINE void narrow_to_group(team *t, pt_cl_launch launch, uint zero) {
    t->id = (uint)get_local_id(0) + zero;
    t->size = get_local_size(0);
    t->first_row = get_group_id(0) * launch.group_rows + zero;
    t->given = launch.rows - t->first_row;
    t->rows = min(launch.group_rows, t->given);
    if (!ARENA_IS_LOCAL) t->arena += t->first_row * launch.stride;
#ifdef GROUP_SIZE
    t->size = GROUP_SIZE;
    t->id %= GROUP_SIZE; /* This tells the compiler its range. */
#endif
#ifdef GROUP_ROWS
    t->rows = GROUP_ROWS;
#endif
}

/* Every work-item reaches every barrier, whichever stages are asked for. */
#ifdef GROUP_SIZE
#define EXACT __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
/* All are asked for. Each gets a zero of its own: a compiler that saw the same team in each stage
 * would keep all that it derives from that in registers, to the last stage. */
#define CALL(number, function, fields)                                                             \
    {                                                                                              \
        team group = t;                                                                            \
        narrow_to_group(&group, launch, launch.zero *(2 * number + 1) >> 16);                      \
        function(group, fields);                                                                   \
    }                                                                                              \
    barrier(FENCE);
#else
#define EXACT
#define CALL(number, function, fields)                                                             \
    if (number - launch.first < launch.count) function(t, fields);                                 \
    barrier(FENCE);
#endif

#ifndef GRADIENT_CALLS
/* No barrier spans work-groups. So a launch either gives each work-group its own rows, or runs a
 * single stage. */
kernel EXACT void run(PARAMETERS) {
    team t = WHOLE_LAUNCH;
#ifndef GROUP_SIZE
    if (launch.group_rows) narrow_to_group(&t, launch, 0);
#endif
#ifdef CALLS
    CALLS
#else
    for (uint i = launch.first; i < launch.first + launch.count; i++) {
        run_stage(t, stages[i]);
        barrier(FENCE);
    }
#endif
}
#endif

#if TRAINING && !defined CALLS
#define GRADIENT_CALL(number, function, fields)                                                    \
    case number: function(t, fields); break;

/* These stages do not depend on each other, so they run side by side along the second dimension. */
kernel void run_gradients(PARAMETERS) {
    team t = WHOLE_LAUNCH;
    uint number = launch.first + get_group_id(1);
#ifdef GRADIENT_CALLS
    switch (number) { GRADIENT_CALLS }
#else
    run_stage(t, stages[number]);
#endif
}
#endif
