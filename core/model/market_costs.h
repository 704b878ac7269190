/* core/model/market_costs.h: what an order costs in each market of the basket that a model was
 * trained on. They are `costs` in its architecture's market, by name and in basis points. */
#pragma once

#include "core/model/model.h"

bool pt_model_has_market_costs(const pt_model *model);
/* That of the market with this name, or NAN. */
double pt_model_market_cost_bp(const pt_model *model, const char *name);
/* The cost that a client's symbol is taken to have: that of the dearest market whose name is the
 * symbol, or begins with it as EURUSD_H1 does; or else the market's one `cost`. */
double pt_model_symbol_cost_bp(const pt_model *model, const char *symbol);
/* Adds or replaces a market's. It counts from the next pt_model_set_market, which must follow. */
pt_code pt_model_put_market_cost(pt_model *model, const char *name, double cost_bp, pt_error *err);
