#include "core/model/market_costs.h"

#include <math.h>

static json_t *costs_of(const pt_model *model) {
    return json_object_get(json_object_get(pt_model_architecture(model), "market"), "costs");
}

bool pt_model_has_market_costs(const pt_model *model) { return json_object_size(costs_of(model)); }

double pt_model_market_cost_bp(const pt_model *model, const char *name) {
    const json_t *cost = json_object_get(costs_of(model), name);
    return cost ? json_number_value(cost) : NAN;
}
