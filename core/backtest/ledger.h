/* core/backtest/ledger.h: the orders and the equity that follow from a run of actions. */
#pragma once

#include "core/market/simulator.h"

typedef struct {
    size_t opened, closed; /* The bars at whose opens it was filled. */
    int side;              /* 1 for long, -1 for short. */
    double profit, cost;   /* In the account's money; the profit is net of the cost. */
    double points, cost_points;
} pt_order;

typedef struct {
    const pt_sim *sim;
    size_t first, steps; /* The first bar decided on, and how many have been. */
    pt_position position;
    size_t held_steps; /* Those with an order open. */
    double *equity;    /* steps + 1 values: the starting balance, then the end of each step. */
    double *falls;     /* For each of those: how far the step's worst equity lay below the peak. */
    int64_t *times;    /* For each of those: the bar at whose end it is taken. */
    double peak;       /* Of equity so far. */
    pt_order *orders;
    size_t order_count; /* Closed ones; the open ones follow them. */
} pt_ledger;

/* Makes room for decisions on the bars from first up to but not including end. */
pt_code pt_ledger_init(pt_ledger *ledger, const pt_sim *sim, size_t first, size_t end,
                       pt_error *err);
/* Carries out the decision on the next bar. */
void pt_ledger_step(pt_ledger *ledger, pt_action action);
/* Closes what is open at the end of the last step. */
void pt_ledger_finish(pt_ledger *ledger);
void pt_ledger_free(pt_ledger *ledger);
