/* core/backtest/portfolio.h: what the ledgers of one or more markets come to together. */
#pragma once

#include "core/backtest/edge.h"
#include "core/backtest/statistics.h"

typedef struct {
    pt_equity equity;
    pt_statistics statistics;
    pt_edge_test edge;
} pt_portfolio;

/* Free it whatever this returns. */
pt_code pt_portfolio_of(pt_portfolio *portfolio, const pt_holding *holdings, size_t count,
                        pt_error *err);
void pt_portfolio_free(pt_portfolio *portfolio);
/* One sentence on whether the result is an edge: more than chance, the rollover and holding. */
const char *pt_portfolio_verdict(const pt_statistics *statistics, const pt_edge_test *edge);
