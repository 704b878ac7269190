#include "core/forecast/fan.h"

#include <math.h>

#include "core/market/tick.h"

enum { USUAL_DIGITS = 6, MOST_DIGITS = 8 };

const pt_fan_column pt_fan_columns[PT_FAN_COLUMNS] = {
    {"low 5%", PT_PRICE_LOW, PT_FORECAST_5},     {"close 5%", PT_PRICE_CLOSE, PT_FORECAST_5},
    {"25%", PT_PRICE_CLOSE, PT_FORECAST_25},     {"50%", PT_PRICE_CLOSE, PT_FORECAST_MEDIAN},
    {"75%", PT_PRICE_CLOSE, PT_FORECAST_75},     {"95%", PT_PRICE_CLOSE, PT_FORECAST_95},
    {"high 95%", PT_PRICE_HIGH, PT_FORECAST_95},
};

const char *const pt_fan_legend[2] = {
    "The close ends between its 5% and 95% nine times in ten.",
    "Meanwhile the price passes that low one time in twenty, and that high as often."};

int pt_fan_decimals(const pt_bar *bars, size_t count) {
    const double whole_digits = floor(log10(bars[count - 1].close)) + 1;
    const double quoted = round(-log10(pt_tick_point(bars, count)));
    const double decimals =
        quoted + whole_digits <= MOST_DIGITS ? quoted : USUAL_DIGITS - whole_digits;
    return (int)fmax(decimals, 0);
}

double pt_fan_price(const pt_fan *fan, double ahead, pt_price price, size_t level) {
    const pt_forecast *after = fan->forecasts;
    while (after->horizon < ahead && after + 1 < fan->forecasts + fan->count) after++;
    const bool first = after == fan->forecasts;
    const double from = first ? 0 : sqrt(after[-1].horizon);
    const double from_bp = first ? 0 : after[-1].quantiles[price][level];
    const double share = (sqrt(ahead) - from) / (sqrt(after->horizon) - from);
    const double bp = from_bp + share * (after->quantiles[price][level] - from_bp);
    return pt_fan_close(fan) * (1 + bp / 1e4);
}

/* Minute bars of a quiet market need a third decimal. */
pt_fan_text pt_fan_change(const pt_fan *fan, double price) {
    const float *nearest = fan->forecasts->quantiles[PT_PRICE_CLOSE];
    const int decimals = nearest[PT_FORECAST_95] - nearest[PT_FORECAST_5] < 20 ? 3 : 2;
    const double percent = 100 * (price / pt_fan_close(fan) - 1);
    pt_fan_text change;
    if (fabs(percent) < 0.5 * pow(10, -decimals))
        snprintf(change.text, sizeof change.text, "%.*f%%", decimals, 0.0);
    else
        snprintf(change.text, sizeof change.text, "%+.*f%%", decimals, percent);
    return change;
}

void pt_fan_print(FILE *out, const pt_fan *fan, bool changes) {
    const int width = (int)fmax(snprintf(NULL, 0, "%.*f", fan->decimals, pt_fan_close(fan)) + 1, 9);
    fputs("   within", out);
    for (size_t c = 0; c < PT_FAN_COLUMNS; c++)
        fprintf(out, " %*s", width, pt_fan_columns[c].heading);
    for (const pt_forecast *f = fan->forecasts; f < fan->forecasts + fan->count; f++) {
        double prices[PT_FAN_COLUMNS];
        fprintf(out, "\n%4u bar%c", f->horizon, f->horizon == 1 ? ' ' : 's');
        for (size_t c = 0; c < PT_FAN_COLUMNS; c++) {
            prices[c] =
                pt_fan_price(fan, f->horizon, pt_fan_columns[c].price, pt_fan_columns[c].level);
            fprintf(out, " %*.*f", width, fan->decimals, prices[c]);
        }
        if (changes) fputs("\n         ", out);
        for (size_t c = 0; changes && c < PT_FAN_COLUMNS; c++)
            fprintf(out, " %*s", width, pt_fan_change(fan, prices[c]).text);
    }
    fprintf(out, "\n\n%s\n%s\n", pt_fan_legend[0], pt_fan_legend[1]);
}
