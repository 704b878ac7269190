/* core/backtest/statistics.h: what finished ledgers amount to. An undefined value is NAN. */
#pragma once

#include "core/backtest/equity.h"

typedef struct {
    size_t bars, orders;
    size_t openings; /* The times at which orders were opened. */
    /* Points are NAN where the prices show no point, and for several markets together. */
    double net_profit, net_points, net_bp;
    double gross_profit, costs_paid; /* Before costs, and those: in money. */
    double win_rate, profit_factor, recovery_factor;
    double drawdown, drawdown_share;       /* To each bar's worst price: in money, of the peak. */
    double cost_points, break_even_points; /* For each order: paid, and what would leave nothing. */
    double cost_bp, break_even_bp;
    double time_in_market;
    double bars_per_year, annual_return, annual_volatility, sharpe_ratio;
    double t_statistic;     /* The mean step's reward over its standard error. */
    double chance;          /* That trading without an edge does this well: a one-sided p-value. */
    double deflated_sharpe; /* As of one run, until pt_statistics_deflate. */

    double skewness, kurtosis; /* Of the steps' returns. */
    double independent_share;  /* Of the steps: below 1 where markets follow one another. */
} pt_statistics;

pt_statistics pt_statistics_of(const pt_ledger *ledger);
/* Of the holdings that make up the sum. Figures about orders ignore their weights. */
pt_statistics pt_statistics_of_sum(const pt_equity *sum, const pt_holding *holdings);
/* Allows for the result being the best of so many runs on the same bars. */
void pt_statistics_deflate(pt_statistics *statistics, size_t runs);
/* One sentence on whether the result beat doing nothing by more than chance. */
const char *pt_statistics_verdict(const pt_statistics *statistics);

/* What the same orders would have made at another cost. */
typedef struct {
    double cost_bp, net_bp;
} pt_profit_at_cost;

enum { PT_COST_STEPS = 6 };

/* At several multiples of what was paid, from nothing upward. It takes at least one order. */
void pt_statistics_by_cost(const pt_statistics *statistics, pt_profit_at_cost out[PT_COST_STEPS]);
