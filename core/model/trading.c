#include "core/model/trading.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "core/model/graph.h"
#include "core/model/limits.h"

typedef struct {
    pt_market market;
    int unit;
} market_values;

#define MARKET(key, type, member) PT_SETTING(key, type, market_values, market.member)
static const pt_setting market_keys[] = {
    {MARKET("history", UINT, history), .min = 1, .max = PT_MODEL_MAX_TOKENS, .required = true},
    {MARKET("timeframe", UINT, timeframe_seconds), .max = INT32_MAX, .required = true},
    {MARKET("symbol", CHARS, symbol), .max = sizeof(pt_market){0}.symbol - 1},
    {MARKET("max_orders", UINT, max_orders), .min = 1, .max = PT_MODEL_MAX_SIZE},
    {MARKET("discount", NUMBER, discount), .max = 1},
    {MARKET("min_edge", NUMBER, min_edge_bp), .max = 1e38},
    {MARKET("cost", NUMBER, cost_bp), .min = -PT_MOST_COST_BP, .max = PT_MOST_COST_BP},
    {PT_SETTING("unit", CHOICE, market_values, unit), .choices = pt_unit_names},
    {.name = "costs", .kind = PT_SETTING_NESTED},
    {.name = "features", .kind = PT_SETTING_NESTED},
    {0},
};

static bool are_costs(json_t *costs) {
    const char *name;
    const json_t *cost;
    json_object_foreach(costs, name, cost) {
        if (!json_is_number(cost) || fabs(json_number_value(cost)) > PT_MOST_COST_BP) return false;
    }
    return !costs || json_is_object(costs);
}

static pt_code read_market(const json_t *object, pt_market *market, pt_features *features,
                           pt_error *err) {
    market_values values = {.market.max_orders = 1};
    if (pt_fields_read(object, market_keys, &values, err)) return pt_error_prefix(err, "market");
    if (!are_costs(json_object_get(object, "costs")))
        return pt_fail(err, PT_ERR_INVALID,
                       "market: costs: expected names with numbers from -%d to %d", PT_MOST_COST_BP,
                       PT_MOST_COST_BP);
    *market = values.market;
    if (pt_features_read(features, json_object_get(object, "features"), (pt_unit)values.unit,
                         market->history, err))
        return pt_error_prefix(err, "market: features");
    if (!market->timeframe_seconds && features->unit != PT_UNIT_VOLATILITY)
        return pt_fail(err, PT_ERR_INVALID,
                       "market: a \"timeframe\" of 0, for any, needs the unit \"volatility\"");
    market->bars_needed = features->bars_needed;
    market->bars_wanted = features->bars_wanted;
    return PT_OK;
}

pt_code pt_trading_read_market(pt_architecture *a, pt_error *err) {
    const json_t *object = json_object_get(a->json, "market");
    if (!object || json_is_null(object)) return PT_OK;
    if (read_market(object, &a->market, &a->features, err)) return err->code;
    if (a->size == pt_features_row_size(&a->features)) return PT_OK;
    return pt_fail(err, PT_ERR_INVALID,
                   "a trading model with these features and a history of %u bars needs an input of "
                   "size %zu",
                   a->market.history, pt_features_row_size(&a->features));
}

static int last_of_type(const pt_architecture *a, const char *type) {
    int i = (int)a->layer_count - 1;
    while (i >= 0 && strcmp(a->layers[i].kind->name, type) != 0) i--;
    return i;
}

pt_code pt_trading_find_heads(pt_architecture *a, pt_error *err) {
    int outlooks = last_of_type(a, "fqf"), forecasts = last_of_type(a, "forecast");
    int last = (int)a->layer_count - 1;
    a->heads[PT_HEAD_OUTLOOKS] = a->market.history ? outlooks : PT_NONE;
    a->heads[PT_HEAD_FORECASTS] = a->market.history ? forecasts : PT_NONE;
    pt_graph_mark(a);
    if (!a->market.history) return PT_OK;
    if (strcmp(a->layers[0].kind->name, "batch_norm") != 0)
        return pt_fail(err, PT_ERR_INVALID, "a trading model must start with batch_norm");
    if ((last != outlooks && last != forecasts) ||
        (outlooks != PT_NONE && a->layers[outlooks].actions != PT_ACTIONS))
        return pt_fail(err, PT_ERR_INVALID,
                       "a trading model must end in fqf with %d actions, or in forecast",
                       PT_ACTIONS);
    if (forecasts == PT_NONE) return PT_OK;
    if (a->features.unit != PT_UNIT_VOLATILITY)
        return pt_fail(err, PT_ERR_INVALID, "a forecast layer needs the unit \"volatility\"");
    if (a->summaries[forecasts].reads_account)
        return pt_fail(err, PT_ERR_INVALID, "a forecast layer must not depend on the account");
    const pt_layer *layer = &a->layers[forecasts];
    memcpy(a->features.horizons, layer->horizons, sizeof layer->horizons);
    a->features.horizon_count = layer->horizon_count;
    return PT_OK;
}

pt_code pt_trading_complete(json_t *architecture, pt_error *err) {
    const json_t *object = json_object_get(architecture, "market");
    if (!object) return PT_OK;
    pt_market market;
    pt_features features = {0};
    pt_code rc = read_market(object, &market, &features, err);
    json_t *groups = json_object_get(object, "features");
    for (size_t i = 0; !rc && i < json_array_size(groups); i++)
        json_object_set_new(json_array_get(groups, i), "width",
                            json_integer(features.groups[i].width));
    if (!rc)
        json_object_set_new(architecture, "input",
                            json_pack("{sI}", "size", (json_int_t)pt_features_row_size(&features)));
    pt_features_free(&features);
    return rc;
}

json_t *pt_trading_with_market(const pt_architecture *a, const pt_market *m) {
    json_t *json = json_deep_copy(a->json), *market = json_object_get(json, "market");
    json_object_del(market, "symbol");
    json_t *keys =
        json_pack("{sI ss* sI sf sf}", "timeframe", (json_int_t)m->timeframe_seconds, "symbol",
                  *m->symbol ? m->symbol : NULL, "max_orders", (json_int_t)m->max_orders,
                  "discount", m->discount, "min_edge", m->min_edge_bp);
    if (json_object_update_new(market, keys) == 0 &&
        (a->features.unit != PT_UNIT_VOLATILITY ||
         json_object_set_new(market, "cost", json_real(m->cost_bp)) == 0))
        return json;
    json_decref(json);
    return NULL;
}
