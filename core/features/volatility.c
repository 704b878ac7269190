#include "core/features/volatility.h"

#include <math.h>

void pt_volatility_push(pt_volatility *v, pt_volatility_memory *memory, const pt_bar *bar) {
    (void)memory;
    if (v->count++ == 0) v->close = bar->open;
    double range = pt_bar_true_range(bar, v->close) / fmax(bar->close, v->close);
    v->fast += (range - v->fast) / fmin((double)v->count, 12);
    v->slow += (range - v->slow) / fmin((double)v->count, 90);
    v->close = bar->close;
}

double pt_volatility_level(const pt_volatility *v) { return sqrt(v->fast * v->slow) + 1e-7; }

double pt_volatility_unit(const pt_volatility *v, const pt_volatility_memory *memory,
                          uint32_t horizon) {
    (void)memory;
    return pt_volatility_level(v) * sqrt(horizon);
}

double pt_volatility_step_unit(const pt_volatility *v, const pt_volatility_memory *memory) {
    return pt_volatility_unit(v, memory, 1);
}
