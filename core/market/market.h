/* core/market/market.h: the plain values that trading code passes around. */
#pragma once

#include <stdint.h>

/* The values that a model sees of each bar. */
enum {
    PT_FEATURE_BODY,
    PT_FEATURE_UP,
    PT_FEATURE_DOWN,
    PT_FEATURE_VOLUME,
    PT_FEATURE_HOUR,
    PT_FEATURE_WEEKDAY,
    PT_FEATURE_MONTH,
    PT_FEATURE_RSI,
    PT_FEATURE_CCI,
    PT_FEATURE_ATR,
    PT_FEATURE_MACD,
    PT_FEATURE_SIGNAL,
    PT_BAR_FEATURES,
};

enum {
    PT_ACCOUNT_FEATURES = 9,
    PT_WARMUP_BARS = 280, /* Beyond the history, for the averages to forget how they started. */
};

enum { PT_MOST_HORIZONS = 8 };

/* In the order of a model's outputs. */
typedef enum { PT_BUY, PT_SELL, PT_CLOSE, PT_HOLD, PT_ACTIONS } pt_action;

typedef struct {
    int64_t time; /* Its opening on the broker's clock, in seconds as if that clock were UTC. */
    double open, high, low, close, volume;
    double spread;        /* In points; 0 is unknown. */
    const double *inputs; /* Borrowed: the user's own, NAN where missing. NULL without any. */
} pt_bar;

typedef struct {
    double balance, equity, free_margin;
    double order_lots, long_lots, short_lots;
    double long_profit, short_profit;
} pt_account;

/* What a trading model was made for. */
typedef struct {
    uint32_t history, timeframe_seconds, max_orders;
    char symbol[64]; /* Empty for any. */
    double discount, min_edge_bp;
} pt_market;
