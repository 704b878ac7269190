/* kernels/opencl/shape.h: the ways to share a batch out among work-groups. A shape changes who
 * makes each sum and where it lies, never its order, so all give the same bits. */
#pragma once

#include "kernels/opencl/plan.h"
#include "kernels/opencl/runtime.h"

enum {
    PT_CL_MOST_SHAPES = 4,
    PT_CL_MOST_PARTS = 16,
    PT_CL_REGISTERS = 128, /* Of a work-item, unless a shape has fewer. */
};

typedef struct {
    size_t rows;        /* The most in one launch. */
    size_t group_size;  /* Compiled in if `exact`, and else only the most. */
    size_t local_rows;  /* That a work-group holds in local memory; 0: all are in global memory. */
    unsigned registers; /* That its tiles aim at. A compiler may take more. */
    uint32_t spread_from; /* A row of this length is worth a launch for each stage. */
    size_t parts;         /* Kernels that the stages are compiled into; 0: the general kernel. */
    bool exact;
    bool lone; /* It is meant for one row, not for `rows`. */
} pt_cl_shape;

/* Up to so many rows, each gets a work-group of its own. */
size_t pt_cl_few_rows(const pt_cl_device *device);
/* So many rows keep the device busy, with each weight shared by many. */
size_t pt_cl_many_rows(const pt_cl_device *device);

/* Lists the shapes for inference on few rows or on many, the likeliest first, and returns their
 * number. The last has the general kernel. */
size_t pt_cl_shapes(pt_cl_shape shapes[PT_CL_MOST_SHAPES], const pt_cl_device *device,
                    const pt_cl_plan *plan, const pt_program *program, bool many);
pt_cl_shape pt_cl_training_shape(const pt_cl_device *device, const pt_cl_plan *plan,
                                 const pt_program *program, size_t rows);

/* The rows that one work-group takes of a launch. */
size_t pt_cl_group_rows(const pt_cl_shape *shape, const pt_cl_device *device, size_t rows);
/* Sets each product's tile and round, in a copy of the plan's stages. */
void pt_cl_shape_stages(const pt_cl_shape *shape, const pt_cl_device *device,
                        const pt_cl_plan *plan, pt_cl_stage *stages);

typedef struct {
    char text[96];
} pt_cl_shape_name;

/* Such as "256 work-items on 4 rows in local memory". */
pt_cl_shape_name pt_cl_shape_describe(const pt_cl_shape *shape);
