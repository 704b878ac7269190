/* base/correlation.h: Pearson's correlation of two series whose values are not far from 0. */
#pragma once

#include <math.h>

/* Start from zeros. */
typedef struct {
    double count, x, y, xx, yy, xy;
} pt_correlation;

static inline void pt_correlation_add(pt_correlation *c, double x, double y) {
    c->count++;
    c->x += x;
    c->y += y;
    c->xx += x * x;
    c->yy += y * y;
    c->xy += x * y;
}

/* 0 if either never varies. */
static inline double pt_correlation_of(const pt_correlation *c) {
    const double of_x = c->count * c->xx - c->x * c->x, of_y = c->count * c->yy - c->y * c->y;
    return of_x > 0 && of_y > 0 ? (c->count * c->xy - c->x * c->y) / sqrt(of_x * of_y) : 0;
}
