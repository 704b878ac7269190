/* core/market/simulator.h: the one account of fills and costs, for training and backtests.
 * A decision on bar t is filled at the open of t + 1, and its step ends at the open of t + 2. */
#pragma once

#include <stdio.h>

#include "core/market/costs.h"

enum { PT_SIM_BALANCE = 10000, PT_SIM_ORDER_VALUE = 1000, PT_SIM_LEVERAGE = 100 };
enum { PT_SIM_STEP_BARS = 2 }; /* After a decided bar: one to fill on, and one to end the step. */

/* Read-only once made, so threads may share it. It borrows the bars. */
typedef struct {
    const pt_bar *bars;
    size_t count;
    pt_costs costs;     /* As assumed. The point is NAN only if no cost needed one. */
    double *order_cost; /* Of an order opened on each bar, there and back, in units of price. */
    bool spread_raised; /* On some bar, the file's own was less than anyone is quoted. */
    double fill_share;  /* Of the price, paid at each fill. */
    double (*swap_until)[2]; /* What a long and a short unit pay from the first bar to each. */
} pt_sim;

/* One side's open orders. A plain value: copy it to try another action. */
typedef struct {
    double balance;
    int32_t orders;      /* Positive for long, negative for short. */
    double units, basis; /* Sums over the open orders, from which their profit follows. */
} pt_position;

#define PT_POSITION_START ((pt_position){.balance = PT_SIM_BALANCE})

/* Fails for bars that cannot be traded, and where the worth of a cost is in doubt. */
pt_code pt_sim_init(pt_sim *sim, const pt_bar *bars, size_t count, const pt_costs *costs,
                    pt_error *err);
/* The same where only the first `known` bars are decided on, so that no later one judges the costs.
 */
pt_code pt_sim_init_until(pt_sim *sim, const pt_bar *bars, size_t count, size_t known,
                          const pt_costs *costs, pt_error *err);
void pt_sim_free(pt_sim *sim);
/* States the costs of decisions on the bars from first up to end, as sentences without a line feed.
 * They may name settings, so spell them before they are shown. */
void pt_sim_describe_costs(FILE *out, const pt_sim *sim, size_t first, size_t end);

/* Fills a decision on bar t at the open of t + 1. An action that the position does not allow (buy
 * while short, sell while long) changes nothing. To hold an order on bar t, buy on an earlier one.
 */
void pt_sim_fill(const pt_sim *sim, pt_position *position, size_t t, pt_action action);
/* Fills likewise and returns the step's change of equity, in basis points of one order's value.
 * Bar t + 2 must exist. */
double pt_sim_step(const pt_sim *sim, pt_position *position, size_t t, pt_action action);
/* What the open orders have made, net of their costs, at the open of bar t. */
double pt_sim_profit(const pt_sim *sim, const pt_position *position, size_t t);
/* The same at the price of bar t that is worst for them. */
double pt_sim_worst_profit(const pt_sim *sim, const pt_position *position, size_t t);
/* What a decision on bar t sees: the account at that bar's close. */
pt_account pt_sim_account(const pt_sim *sim, const pt_position *position, size_t t);
