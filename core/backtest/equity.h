/* core/backtest/equity.h: the equity curve of one market's account, or of a portfolio of them. */
#pragma once

#include "core/backtest/ledger.h"
#include "core/market/rollover.h"

/* One market's share of a portfolio. */
typedef struct {
    const pt_ledger *ledger;     /* Finished. */
    const pt_rollover *rollover; /* For the test of an edge. */
    double weight;               /* On its profits: 1 for orders of the usual size. */
} pt_holding;

typedef struct {
    size_t markets;
    size_t steps;    /* The times at which any market has a bar. */
    size_t openings; /* The times at which any market opened an order. */
    double years;    /* That the steps stand for, by the bars that the markets have in a year. */
    /* steps + 1 of each, as in a ledger. */
    int64_t *times;
    double *values, *falls;
} pt_equity;

/* Of a finished ledger, from which it borrows. */
pt_equity pt_equity_of(const pt_ledger *ledger);
/* Adds up one or more markets by time, each with its own starting balance. Free the sum whatever
 * this returns. */
pt_code pt_equity_sum(pt_equity *sum, const pt_holding *holdings, size_t count, pt_error *err);
void pt_equity_free(pt_equity *sum);

/* A calendar month's part of a curve. A step belongs to the bar that was held through it. */
typedef struct {
    int year, month;
    double start, end; /* Equity. */
} pt_month;

/* Reads the month that follows *step, which starts at 0; false after the last. */
bool pt_equity_next_month(const pt_equity *equity, size_t *step, pt_month *month);
