/* tests/kernels/support/reference.h: every operation in plain double precision, a row at a time. */
#pragma once

#include "kernels/net.h"

typedef struct pt_reference pt_reference;

struct pt_reference {
    const pt_program *program;
    const double *params, *averaged;
    const float *inputs[PT_BATCH_INPUTS]; /* This row's part of each. */
    uint32_t length;                      /* If the program is ragged. */
    uint32_t seed, row;                   /* For dropout. */
    /* For finite differences: the same row at the point of differentiation. Whatever passes no
     * gradient, and each choice of keys, is taken from there. */
    const pt_reference *base;

    double **values;
    bool near_tie;  /* Rounding to float32 may rightly give other values. */
    bool near_kink; /* It may rightly give another gradient. */
};

/* Computes the values and the two flags. It may be called again after a change. */
void pt_reference_run(pt_reference *r);
void pt_reference_free(pt_reference *r);
size_t pt_reference_size(const pt_reference *r, int value);
double pt_reference_sum(const pt_reference *r, int value);

/* What one operation sees. */
typedef struct {
    pt_reference *reference;
    const pt_op *op;
    int index;
    size_t tokens, width;
    const double *x, *y, *z;
    size_t x_size, z_size;
    const double *held_x; /* x at the point of differentiation. */
    const double *params, *weight, *bias;
    double *out; /* Zeroed. */
} pt_operands;

/* Differences below this share of their terms are within float32's reach. */
#define PT_REFERENCE_MARGIN 5e-6

void pt_reference_softmax(double *out, const double *x, size_t count);
void pt_reference_attend(const pt_operands *o);
void pt_reference_cosines(const pt_operands *o);
void pt_reference_quantiles(const pt_operands *o);
void pt_reference_bellman(const pt_operands *o);
void pt_reference_quantile_loss(const pt_operands *o);
void pt_reference_ladder(const pt_operands *o);
void pt_reference_pinball(const pt_operands *o);
