#include "kernels/opencl/shape.h"

#include <stdio.h>

enum {
    RESIDENT_GROUPS = 2, /* Usual work-groups that a unit runs at once. */
    SHARING_ROWS = 2 * PT_CL_TILE,
    /* A compiler's time and its spills grow faster than a kernel's stages. */
    PART_STAGES = 128,
    /* Small tiles aim at these, with which twice as many work-items fit in a unit. */
    LEAN_REGISTERS = PT_CL_REGISTERS / 2,
    /* A launch's share of a workspace, unless one row takes more. */
    ARENA_FLOATS = 8 << 20,
    COPIED_FLOATS = 2 << 20,
};

size_t pt_cl_few_rows(const pt_cl_device *device) { return RESIDENT_GROUPS * device->units; }
size_t pt_cl_many_rows(const pt_cl_device *device) { return SHARING_ROWS * pt_cl_few_rows(device); }

size_t pt_cl_group_rows(const pt_cl_shape *shape, const pt_cl_device *device, size_t rows) {
    if (shape->local_rows) return shape->local_rows;
    return shape->lone ? 1 : pt_cl_ceil(rows, pt_cl_few_rows(device));
}

/* The least length at which one work-group would be slower than a launch for each stage. */
static uint32_t find_spread_from(const pt_cl_device *device, const pt_cl_plan *plan,
                                 const pt_program *program) {
    double passes = plan->training ? 2 : 1;
    double budget = (double)device->launch_cost * plan->row_stages / passes;
    uint32_t low = 1, high = plan->longest + 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (pt_program_cost(program, middle) > budget)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

pt_cl_shape pt_cl_training_shape(const pt_cl_device *device, const pt_cl_plan *plan,
                                 const pt_program *program, size_t rows) {
    size_t parts = pt_cl_ceil(plan->row_stages, PART_STAGES);
    return (pt_cl_shape){.rows = rows,
                         .group_size = device->group_size,
                         .registers = PT_CL_REGISTERS,
                         .spread_from = find_spread_from(device, plan, program),
                         .parts = device->specialise && parts <= PT_CL_MOST_PARTS ? parts : 0};
}

static size_t rows_within(const pt_cl_device *device, size_t floats, size_t row_floats,
                          size_t rows) {
    return pt_cl_clamp(pt_cl_clamp(device->most_floats, 1, floats) / row_floats, 1, rows);
}

/* The most rows, a power of two, that fit in local memory, which lasts for only one launch. */
static size_t rows_in_local(const pt_cl_device *device, const pt_cl_plan *plan,
                            const pt_cl_shape *shape) {
    if (shape->spread_from <= plan->longest || shape->parts > 1) return 0;
    size_t rows = shape->lone ? 1 : SHARING_ROWS;
    while (rows * plan->stride * sizeof(float) > device->local_bytes) rows /= 2;
    return rows;
}

static pt_cl_shape variant(pt_cl_shape shape, size_t groups, unsigned registers,
                           size_t local_rows) {
    shape.group_size *= groups;
    shape.registers = registers;
    shape.local_rows = local_rows;
    shape.exact = true;
    return shape;
}

/* A lone row waits for one unit, so it takes most of that unit's registers. Many rows trade the
 * traffic of values in global memory against that of weights, which fewer rows share in local. */
static size_t list_variants(pt_cl_shape *shapes, pt_cl_shape usual, size_t local_rows) {
    size_t count = 0;
    if (usual.lone) {
        shapes[count++] = variant(usual, 2, PT_CL_REGISTERS, local_rows);
        shapes[count++] = variant(usual, 1, PT_CL_REGISTERS, local_rows);
        shapes[count++] = variant(usual, 4, LEAN_REGISTERS, local_rows);
        return count;
    }
    if (local_rows < 2) shapes[count++] = variant(usual, 1, PT_CL_REGISTERS, 0);
    shapes[count++] = variant(usual, 1, LEAN_REGISTERS, local_rows);
    shapes[count++] = variant(usual, 2, LEAN_REGISTERS, local_rows);
    if (local_rows >= 2) shapes[count++] = variant(usual, 1, PT_CL_REGISTERS, 0);
    return count;
}

size_t pt_cl_shapes(pt_cl_shape shapes[PT_CL_MOST_SHAPES], const pt_cl_device *device,
                    const pt_cl_plan *plan, const pt_program *program, bool many) {
    size_t rows = pt_cl_many_rows(device), count = 0;
    rows = rows_within(device, COPIED_FLOATS, plan->longest * plan->inputs[0].size, rows);
    rows = rows_within(device, COPIED_FLOATS, plan->longest * plan->output_size, rows);
    pt_cl_shape usual = pt_cl_training_shape(device, plan, program, rows);
    usual.lone = !many;
    size_t local_rows = rows_in_local(device, plan, &usual);
    if (usual.parts && usual.spread_from <= plan->longest) {
        shapes[count++] = usual; /* Its work-groups come in two sizes. */
    } else if (usual.parts) {
        for (size_t i = 0, variants = list_variants(shapes, usual, local_rows); i < variants; i++)
            if (shapes[i].group_size <= device->largest_group) shapes[count++] = shapes[i];
    }
    usual.parts = 0;
    usual.local_rows = many && local_rows < 2 ? 0 : local_rows;
    shapes[count++] = usual;
    for (pt_cl_shape *s = shapes; s < shapes + count; s++) {
        if (s->local_rows) continue;
        s->rows =
            rows_within(device, ARENA_FLOATS, plan->stride, many ? rows : pt_cl_few_rows(device));
        if (s->rows > rows) s->rows = rows;
    }
    return count;
}

/* A product gets the largest tile that leaves a job for most work-items, and that registers hold.
 * What the tile leaves of them takes weights. */
void pt_cl_shape_stages(const pt_cl_shape *shape, const pt_cl_device *device,
                        const pt_cl_plan *plan, pt_cl_stage *stages) {
    bool spreads = shape->spread_from <= plan->longest, lean = shape->registers == LEAN_REGISTERS;
    size_t rows = shape->lone ? 1 : shape->rows, items = shape->group_size;
    if (spreads)
        items = items * device->units / RESIDENT_GROUPS;
    else
        rows = pt_cl_group_rows(shape, device, rows);
    for (pt_cl_stage *s = stages; s < stages + plan->stage_count; s++) {
        if (s->function != PT_CL_STAGE_linear) continue;
        size_t tokens = rows * s->tokens, jobs = tokens * pt_cl_ceil(s->width, 4) * s->slices;
        s->tile = lean ? PT_CL_TILE / 2 : PT_CL_TILE;
        while (s->tile > 1 && (s->tile > tokens || 4 * jobs < 3 * items * s->tile)) s->tile /= 2;
        s->round = s->tile > 2 || lean ? 4 : PT_CL_DEPTH;
        if (s->round > s->window) s->round = pt_cl_clamp(s->window / 4 * 4, 4, s->round);
    }
}

pt_cl_shape_name pt_cl_shape_describe(const pt_cl_shape *shape) {
    pt_cl_shape_name name;
    char rows[32] = "rows";
    if (shape->lone || shape->local_rows == 1)
        snprintf(rows, sizeof rows, "a row");
    else if (shape->local_rows)
        snprintf(rows, sizeof rows, "%zu rows", shape->local_rows);
    snprintf(name.text, sizeof name.text, "%zu work-items on %s in %s memory%s%s",
             shape->group_size, rows, shape->local_rows ? "local" : "global",
             shape->registers == LEAN_REGISTERS ? " with small tiles" : "",
             shape->parts ? "" : " (general kernel)");
    return name;
}
