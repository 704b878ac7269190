/* core/model/trading.h: what makes an architecture a trading model's: its market and its heads. */
#pragma once

#include "core/model/architecture.h"

/* Reads the "market" with its features, if there is one. */
pt_code pt_trading_read_market(pt_architecture *a, pt_error *err);
/* Finds and checks the heads among the connected layers, and marks what they depend on. */
pt_code pt_trading_find_heads(pt_architecture *a, pt_error *err);
/* Writes into an architecture's JSON what follows from its features: each group's width, and the
 * input's size. */
pt_code pt_trading_complete(json_t *architecture, pt_error *err);
/* Returns a copy of the JSON with another market, and every other key kept; NULL if a number is
 * not finite or the symbol is not UTF-8. */
json_t *pt_trading_with_market(const pt_architecture *a, const pt_market *market);
