#include "core/model/market_costs.h"

#include <math.h>
#include <string.h>

#include "core/market/symbol.h"

static json_t *market_of(const pt_model *model) {
    return json_object_get(pt_model_architecture(model), "market");
}

static json_t *costs_of(const pt_model *model) {
    return json_object_get(market_of(model), "costs");
}

bool pt_model_has_market_costs(const pt_model *model) { return json_object_size(costs_of(model)); }

double pt_model_market_cost_bp(const pt_model *model, const char *name) {
    const json_t *cost = json_object_get(costs_of(model), name);
    return cost ? json_number_value(cost) : NAN;
}

double pt_model_symbol_cost_bp(const pt_model *model, const char *symbol) {
    json_t *costs = costs_of(model);
    const json_t *cost = json_object_get(costs, symbol);
    if (cost) return json_number_value(cost);
    double dearest = NAN;
    const char *name;
    json_object_foreach(costs, name, cost) {
        char stem[sizeof(pt_market){0}.symbol];
        snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, "_- "), name);
        if (*stem && pt_symbol_matches(symbol, stem))
            dearest = fmax(dearest, json_number_value(cost));
    }
    return isnan(dearest) ? pt_model_market(model)->cost_bp : dearest;
}

pt_code pt_model_put_market_cost(pt_model *model, const char *name, double cost_bp, pt_error *err) {
    if (!costs_of(model)) json_object_set_new(market_of(model), "costs", json_object());
    return json_object_set_new(costs_of(model), name, json_real(cost_bp)) ? pt_fail_memory(err)
                                                                          : PT_OK;
}
