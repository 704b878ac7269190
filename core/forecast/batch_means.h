/* core/forecast/batch_means.h: the standard error of a mean whose terms depend on their neighbours,
 * as the errors of overlapping forecasts do. Consecutive terms are summed in batches that are long
 * enough to be nearly independent. The batches double in length as the series grows, so it takes
 * fixed memory, and allows for ever longer dependence. */
#pragma once

#include <stddef.h>

enum { PT_MOST_BATCHES = 64, PT_FEWEST_BATCHES = 5 };

/* A plain value. Start it as {.length = L}, with the shortest batch that will do. */
typedef struct {
    size_t length;
    size_t full, left_over; /* Batches, and terms in the one after them. */
    double sums[PT_MOST_BATCHES];
} pt_batch_means;

typedef struct {
    double mean, standard_error; /* The latter is NAN with fewer than PT_FEWEST_BATCHES. */
    size_t degrees;              /* Of freedom. */
} pt_estimate;

void pt_batch_means_add(pt_batch_means *batches, double term);
/* The terms that are left over join the last full batch. */
pt_estimate pt_batch_means_estimate(const pt_batch_means *batches);

/* The chance that Student's t lies further from 0 than this; NAN for NAN. */
double pt_student_p_value(double t, size_t degrees);
