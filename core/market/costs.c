#include "core/market/costs.h"

#include "base/json_number.h"

static bool whole(double price, double per_unit) {
    double points = price * per_unit;
    return fabs(points - rint(points)) <= 1e-13 * points;
}

double pt_costs_find_point(const pt_bar *bars, size_t count) {
    int digits = count ? -(int)floor(log10(bars[0].close)) : 0;
    double per_unit = pow(10, digits);
    for (const pt_bar *bar = bars; bar < bars + count && digits <= 8;) {
        if (whole(bar->open, per_unit) && whole(bar->high, per_unit) && whole(bar->low, per_unit) &&
            whole(bar->close, per_unit))
            bar++;
        else
            per_unit = pow(10, ++digits);
    }
    return digits <= 8 ? pow(10, -digits) : NAN;
}

json_t *pt_costs_to_json(const pt_costs *costs) {
    return json_pack("{so sb so so so}", "point", pt_json_number(costs->point), "point_found",
                     costs->point_found, "spread", pt_json_number(costs->spread), "commission",
                     pt_json_number(costs->commission), "swap", pt_json_number(costs->swap));
}

static double saved_cost(const json_t *saved, const char *key) {
    const json_t *value = json_object_get(saved, key);
    return json_is_number(value) && json_number_value(value) >= 0 ? json_number_value(value) : NAN;
}

static double given_or(double given, double otherwise) { return isnan(given) ? otherwise : given; }

pt_costs pt_costs_inherit(const pt_costs *given, const json_t *saved, const pt_market *market,
                          const pt_bar *bars, size_t count) {
    pt_costs costs = *given;
    double saved_point = saved_cost(saved, "point") > 0 ? saved_cost(saved, "point") : NAN,
           scale = 1;
    if (isnan(costs.point) && json_is_true(json_object_get(saved, "point_found"))) {
        costs.point = pt_costs_find_point(bars, count);
        costs.point_found = true;
        if (*market->symbol) scale = given_or(saved_point / costs.point, 1);
    }
    costs.point = given_or(costs.point, saved_point);
    costs.spread = given_or(costs.spread, scale * saved_cost(saved, "spread"));
    costs.commission = given_or(costs.commission, scale * saved_cost(saved, "commission"));
    costs.swap = given_or(costs.swap, scale * saved_cost(saved, "swap"));
    return costs;
}
