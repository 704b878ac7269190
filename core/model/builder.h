/* core/model/builder.h: appends operations to a program and lays out their parameters.
 *
 * Sizes come from untrusted files. The first failure sticks and later calls change nothing, so a
 * layer is written straight through and its caller checks once. */
#pragma once

#include "core/model/layout.h"

/* A value of the program with its shape. */
typedef struct {
    int id;
    size_t tokens, width;
} pt_value;

typedef struct {
    pt_program *program;
    pt_pass pass;
    int layer;
    int masses;         /* Of the latest layer, if that is fqf. */
    size_t param_count; /* The offset of the next tensor. */
    bool records;       /* Whether to list the tensors; then the caller frees the list. */
    pt_tensor *tensors;
    size_t tensor_count;
    double activations;
    pt_error error;
} pt_builder;

/* Declares layers.N.PART.NAME, or layers.N.NAME without a part, and returns its offset. It has one
 * dimension if columns is 0. */
size_t pt_builder_tensor(pt_builder *b, const char *part, const char *name, pt_tensor_role role,
                         size_t rows, size_t columns);
/* Appends op with the given shape. */
pt_value pt_builder_op(pt_builder *b, size_t tokens, size_t width, pt_op op);
/* Records that the sizes do not fit together, unless something failed before. */
#define pt_builder_refuse(b, ...)                                                                  \
    ((b)->error.code == PT_OK ? pt_fail(&(b)->error, PT_ERR_INVALID, __VA_ARGS__) : (b)->error.code)
