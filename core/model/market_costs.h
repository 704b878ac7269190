/* core/model/market_costs.h: what an order costs in each market of the basket that a model was
 * trained on. They are `costs` in its architecture's market, by name and in basis points. */
#pragma once

#include "core/model/model.h"

bool pt_model_has_market_costs(const pt_model *model);
/* That of the market with this name, or NAN. */
double pt_model_market_cost_bp(const pt_model *model, const char *name);
