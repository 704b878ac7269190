/* core/backtest/edge.h: whether a profit is an edge, or only the market's drift or its rollover. */
#pragma once

#include "core/backtest/equity.h"

typedef struct {
    double profit;                     /* Outside the rollover. */
    double t_profit, t_beyond_holding; /* In standard errors. */
} pt_edge_test;

pt_code pt_edge_test_of(pt_edge_test *test, const pt_holding *holdings, size_t count,
                        pt_error *err);
/* For a profit that beat doing nothing by more than chance: a sentence on why it may be no edge all
 * the same, or NULL. */
const char *pt_edge_doubt(const pt_edge_test *test);
