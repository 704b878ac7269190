/* core/backtest/tables.h: a study's tables, which the terminal and the report lay out in their own
 * ways. Each passes its cells row by row, the headings first. */
#pragma once

#include "core/backtest/study.h"

typedef struct pt_grid {
    /* The text may be a user's. `sign` is that of a gain or a loss, else 0. */
    void (*cell)(struct pt_grid *grid, const char *text, int sign);
    void (*end_row)(struct pt_grid *grid);
} pt_grid;

typedef struct {
    const char *title;
    bool (*applies)(const pt_study *study, const pt_period *period);
    void (*fill)(pt_grid *grid, const pt_study *study, const pt_period *period);
} pt_study_table;

extern const pt_study_table pt_figures_table, pt_costs_table, pt_months_table, pt_markets_table,
    pt_folds_table;

static inline bool pt_period_traded(const pt_period *period) {
    return period->outcome.model.statistics.orders > 0;
}
