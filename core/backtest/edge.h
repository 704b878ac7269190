/* core/backtest/edge.h: whether a profit is an edge, or only the market's drift or its rollover. */
#pragma once

#include "core/backtest/ledger.h"
#include "core/market/rollover.h"

/* One step's profit in the account's money; both are 0 for a step that touches the rollover. */
typedef struct {
    double profit;
    double beyond_holding; /* Less that of holding the run's average position. */
} pt_edge_step;

typedef struct {
    double profit;                     /* Outside the rollover. */
    double t_profit, t_beyond_holding; /* In standard errors. */
} pt_edge_test;

/* Writes one for each step of a finished ledger. */
void pt_edge_steps(pt_edge_step *steps, const pt_ledger *ledger, const pt_rollover *rollover);
pt_edge_test pt_edge_test_of(const pt_edge_step *steps, size_t count);
/* Both in turn. */
pt_code pt_edge_test_ledger(pt_edge_test *test, const pt_ledger *ledger,
                            const pt_rollover *rollover, pt_error *err);
/* For a profit that beat doing nothing by more than chance: a sentence on why it may be no edge all
 * the same, or NULL. */
const char *pt_edge_doubt(const pt_edge_test *test);
