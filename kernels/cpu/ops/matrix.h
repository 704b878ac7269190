/* kernels/cpu/ops/matrix.h: the one matrix product behind every layer, forward and backward. */
#pragma once

#include <stdbool.h>

#include "kernels/cpu/ops/vector.h"

/* C[m][n] = A[m][k] B[k][n], with strides in floats. Each element is one chain of multiply-adds in
 * the order of k, so its bits do not depend on m, n or its place. */
typedef struct {
    struct {
        size_t m, n, k;
    } size;
    struct {
        const float *at;
        size_t row, step;
        /* With 2 or 4, an element is that many floats, which take turns along a row of B. That is
         * as many products in one, each in its own lanes. Then n is whole vectors, and there is
         * no panel, bias or rectifier. */
        size_t group;
    } a; /* A[i][j] is at[i * row + j * step]. */
    /* With a panel, B is repacked as [n / LANES][k][LANES] with that stride between its parts. The
     * last part's rows are not padded: a lone row's time is the time to read the weights. */
    struct {
        const float *at;
        size_t row, panel;
    } b;
    struct {
        float *at;
        size_t row;
    } c;
    const float *bias; /* Starts each row, if not NULL. */
    bool add;          /* Adds to C. */
    bool rectify;      /* Multiplies negative results by slope. */
    float slope;
} pt_product;

#define pt_multiply PT_NAME(pt_cpu_matrix_multiply)
void pt_multiply(const pt_product *product);
