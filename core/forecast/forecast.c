#include "core/forecast/forecast.h"

const float pt_forecast_levels[PT_FORECAST_LEVELS] = {0.01f, 0.025f, 0.05f, 0.1f,   0.25f, 0.5f,
                                                      0.75f, 0.9f,   0.95f, 0.975f, 0.99f};

const char *const pt_price_names[PT_PRICES] = {"close", "low", "high"};

void pt_forecast_outcome(double prices[PT_PRICES], const pt_bar *bar, uint32_t horizon) {
    double low = bar[1].low, high = bar[1].high;
    for (uint32_t i = 2; i <= horizon; i++) {
        low = bar[i].low < low ? bar[i].low : low;
        high = bar[i].high > high ? bar[i].high : high;
    }
    prices[PT_PRICE_CLOSE] = bar[horizon].close;
    prices[PT_PRICE_LOW] = low;
    prices[PT_PRICE_HIGH] = high;
}
