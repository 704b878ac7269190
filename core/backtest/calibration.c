#include "core/backtest/calibration.h"

#include "base/sort.h"

const double pt_calibration_levels[PT_LEVELS] = {0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95};

void pt_calibration_quantiles(float out[PT_LEVELS], const float *levels, const float *quantiles,
                              size_t count) {
    size_t above = 0;
    for (size_t i = 0; i < PT_LEVELS; i++) {
        while (above < count && levels[above] < pt_calibration_levels[i]) above++;
        if (above == 0 || above == count) {
            out[i] = quantiles[above ? count - 1 : 0];
            continue;
        }
        size_t below = above - 1;
        double share = (pt_calibration_levels[i] - levels[below]) / (levels[above] - levels[below]);
        out[i] = (float)(quantiles[below] + share * (quantiles[above] - quantiles[below]));
    }
}

void pt_calibration_add(pt_calibration *calibration, const float quantiles[PT_LEVELS],
                        double outcome_bp) {
    double weight = 1 / (double)++calibration->bars, loss = 0;
    for (size_t i = 0; i < PT_LEVELS; i++) {
        double miss = outcome_bp - quantiles[i], covered = miss <= 0;
        loss += miss * (pt_calibration_levels[i] - covered) / PT_LEVELS;
        calibration->coverage[i] += (covered - calibration->coverage[i]) * weight;
    }
    calibration->pinball_bp += (loss - calibration->pinball_bp) * weight;
}

void pt_calibration_merge(pt_calibration *all, const pt_calibration *part) {
    if (!part->bars) return;
    double weight = (double)part->bars / (double)(all->bars += part->bars);
    all->pinball_bp += (part->pinball_bp - all->pinball_bp) * weight;
    all->constant_pinball_bp += (part->constant_pinball_bp - all->constant_pinball_bp) * weight;
    for (size_t i = 0; i < PT_LEVELS; i++)
        all->coverage[i] += (part->coverage[i] - all->coverage[i]) * weight;
}

double pt_calibration_constant(double *outcomes_bp, size_t count) {
    pt_sort_doubles(outcomes_bp, count);
    float quantiles[PT_LEVELS];
    for (size_t i = 0; i < PT_LEVELS; i++)
        quantiles[i] = (float)outcomes_bp[(size_t)(pt_calibration_levels[i] * (double)count)];
    pt_calibration constant = {0};
    for (size_t i = 0; i < count; i++) pt_calibration_add(&constant, quantiles, outcomes_bp[i]);
    return constant.pinball_bp;
}
