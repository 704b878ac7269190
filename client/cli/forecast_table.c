#include "client/cli/forecast_table.h"

#include "base/clamp.h"
#include "core/forecast/fan.h"

void pt_forecast_table_print(FILE *out, const pareto_forecast *forecasts, size_t count,
                             double close, int decimals) {
    pt_forecast shown[PT_MOST_HORIZONS];
    const pt_fan fan = {&(pt_bar){.close = close}, 1, shown, pt_clamp(count, 0, PT_MOST_HORIZONS),
                        decimals};
    static const pareto_price prices[PT_PRICES] = {PARETO_PRICE_CLOSE, PARETO_PRICE_LOW,
                                                   PARETO_PRICE_HIGH};
    for (size_t i = 0; i < fan.count; i++) {
        shown[i] = (pt_forecast){.horizon = forecasts[i].horizon};
        for (const pt_fan_column *c = pt_fan_columns; c < pt_fan_columns + PT_FAN_COLUMNS; c++)
            shown[i].quantiles[c->price][c->level] = (float)pareto_forecast_quantile(
                &forecasts[i], prices[c->price], pt_forecast_levels[c->level]);
    }
    pt_fan_print(out, &fan, false);
}
