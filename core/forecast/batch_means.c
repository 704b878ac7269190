#include "core/forecast/batch_means.h"

#include <math.h>

void pt_batch_means_add(pt_batch_means *b, double term) {
    b->sums[b->full] += term;
    if (++b->left_over < b->length) return;
    b->left_over = 0;
    if (++b->full < PT_MOST_BATCHES) return;
    b->full /= 2;
    b->length *= 2;
    for (size_t i = 0; i < PT_MOST_BATCHES; i++)
        b->sums[i] = i < b->full ? b->sums[2 * i] + b->sums[2 * i + 1] : 0;
}

pt_estimate pt_batch_means_estimate(const pt_batch_means *b) {
    const double count = (double)(b->full * b->length + b->left_over), batches = (double)b->full;
    double total = 0, squares = 0;
    for (size_t i = 0; i <= b->full; i++) total += b->sums[i];
    const double mean = total / count;
    if (b->full < PT_FEWEST_BATCHES) return (pt_estimate){mean, NAN, 0};
    for (size_t i = 0; i < b->full; i++) {
        double excess = b->sums[i] - mean * (double)b->length;
        if (i + 1 == b->full) excess += b->sums[b->full] - mean * (double)b->left_over;
        squares += excess * excess;
    }
    return (pt_estimate){mean, sqrt(squares * batches / (batches - 1)) / count, b->full - 1};
}

/* Abramowitz and Stegun, 26.7.3 and 26.7.4. */
double pt_student_p_value(double t, size_t degrees) {
    if (isnan(t)) return NAN;
    const double angle = atan(fabs(t) / sqrt((double)degrees)), cosine = cos(angle);
    const size_t odd = degrees % 2;
    double term = odd ? cosine : 1, sum = 0;
    for (size_t k = odd + 2; k <= degrees; k += 2) {
        sum += term;
        term *= cosine * cosine * (double)(k - 1) / (double)k;
    }
    return fmax(1 - (odd ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum), 0);
}
