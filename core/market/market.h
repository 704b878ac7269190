/* core/market/market.h: the plain values that trading code passes around. */
#pragma once

#include <stdint.h>

enum { PT_MOST_HORIZONS = 8, PT_MOST_COST_BP = 10000 };

/* In the order of a model's outputs. */
typedef enum { PT_BUY, PT_SELL, PT_CLOSE, PT_HOLD, PT_ACTIONS } pt_action;

typedef struct {
    int64_t time; /* Its opening on the broker's clock, in seconds as if that clock were UTC. */
    double open, high, low, close, volume;
    double spread;        /* In points; 0 is unknown. */
    const double *inputs; /* Borrowed: the user's own, NAN where missing. NULL without any. */
} pt_bar;

static inline double pt_bar_true_range(const pt_bar *bar, double previous_close) {
    return (bar->high > previous_close ? bar->high : previous_close) -
           (bar->low < previous_close ? bar->low : previous_close);
}

typedef struct {
    double balance, equity, free_margin;
    double order_lots, long_lots, short_lots;
    double long_profit, short_profit;
} pt_account;

/* What a trading model was made for. */
typedef struct {
    uint32_t history, max_orders;
    uint32_t timeframe_seconds; /* 0 for any. */
    char symbol[64];            /* Empty for any. */
    double discount, min_edge_bp;
    double cost_bp; /* Of an order, where the model's unit is volatility. */
    /* These follow from the model's features: the fewest bars that get an answer, and the number
     * beyond which more change nothing. */
    uint32_t bars_needed, bars_wanted;
} pt_market;
