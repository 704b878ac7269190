/* tests/kernels/support/case.h: a program with random parameters and rows, and its values. */
#pragma once

#include "core/model/model.h"
#include "tests/kernels/support/architectures.h"
#include "tests/kernels/support/devices.h"
#include "tests/kernels/support/reference.h"

typedef struct pt_case pt_case;

/* Fills one row of an input. */
typedef void pt_draw(pt_case *t, const pt_op *input, float *row, size_t count);

struct pt_case {
    const char *architecture;
    pt_model *model;
    uint64_t random;
    pt_program program;
    float *params, *averaged;
    double *exact_params, *exact_averaged;
    pt_draw *draw[PT_BATCH_INPUTS];
    pt_batch batch;
    pt_reference *rows; /* Of the batch. */
};

typedef enum {
    PT_ROWS_ANY,    /* The reference is not run. */
    PT_ROWS_CLEAR,  /* Of near ties. */
    PT_ROWS_SMOOTH, /* Clear of kinks too. */
} pt_rows;

/* The dropout seed of the reference. */
enum { PT_CASE_SEED = 77 };

/* Starts with the model's own program, and with no parameter left at a neutral value. */
pt_case pt_case_new(const char *architecture, uint64_t seed);
/* Takes over a model as it is. */
pt_case pt_case_of(pt_model *model, const char *name);
/* Adds a random graph on the input and the output, with parameters of its own. */
void pt_case_branch(pt_case *t);
/* Fills the batch. False if rows of that kind are too rare. */
bool pt_case_draw(pt_case *t, size_t rows, pt_rows kind);
/* Starts t with the first weights, from that seed on, that have such rows. `prepare`, unless NULL,
 * may change it before the rows are drawn. */
void pt_case_find(pt_case *t, const char *architecture, int seed, void (*prepare)(pt_case *t),
                  size_t rows, pt_rows kind);
/* Starts t as a random model that has such rows. `number` seeds it and picks its family. */
void pt_case_random(pt_case *t, int number, size_t rows, pt_rows kind);
/* Runs the batch on every device, and fails unless each row agrees with the reference. */
void pt_case_check(const pt_case *t);
/* `count` of the batch's rows, from `first`. */
pt_batch pt_case_slice(const pt_case *t, size_t first, size_t count);
/* Names the device and the model, for a failure's message. */
const char *pt_case_label(const pt_case *t, const pt_device *device);
/* Brings the reference's parameters into step with the floats. */
void pt_case_sync(pt_case *t);
void pt_case_free(pt_case *t);

pt_draw pt_draw_normal, pt_draw_ids;
