/* core/backtest/statistics.h: what a finished ledger amounts to. An undefined value is NAN. */
#pragma once

#include "core/backtest/ledger.h"

typedef struct {
    size_t bars, orders;
    double net_profit, net_points, net_bp; /* Points are NAN where the prices show no point. */
    double win_rate, profit_factor, recovery_factor;
    double drawdown, drawdown_share;       /* To each bar's worst price: in money, of the peak. */
    double cost_points, break_even_points; /* For each order: paid, and what would leave nothing. */
    double t_statistic;                    /* The mean step's reward over its standard error. */
    double chance; /* That trading without an edge does this well: a one-sided p-value. */
} pt_statistics;

pt_statistics pt_statistics_of(const pt_ledger *ledger);
/* One sentence on whether the result beat doing nothing by more than chance. */
const char *pt_statistics_verdict(const pt_statistics *statistics);
/* As an object with null for what is undefined, which the caller owns. */
json_t *pt_statistics_to_json(const pt_statistics *statistics);

/* A statistic as people and programs are shown it. */
typedef struct {
    const char *key, *label;
    size_t offset;
    enum { PT_FIGURE_COUNT, PT_FIGURE_NUMBER, PT_FIGURE_SHARE } kind;
    int decimals;
} pt_figure;

typedef struct {
    char text[32];
} pt_figure_text;

/* The last has no key. */
extern const pt_figure pt_figures[];

/* With "-" for what is undefined. */
pt_figure_text pt_figure_format(const pt_figure *figure, const pt_statistics *statistics);
