#include "client/cli/forecast_table.h"

#include <math.h>

enum { SIGNIFICANT_DIGITS = 6 };

static const struct {
    const char *heading;
    pareto_price price;
    double level;
} columns[] = {
    {"low 5%", PARETO_PRICE_LOW, 0.05},    {"close 5%", PARETO_PRICE_CLOSE, 0.05},
    {"25%", PARETO_PRICE_CLOSE, 0.25},     {"50%", PARETO_PRICE_CLOSE, 0.5},
    {"75%", PARETO_PRICE_CLOSE, 0.75},     {"95%", PARETO_PRICE_CLOSE, 0.95},
    {"high 95%", PARETO_PRICE_HIGH, 0.95},
};

enum { COLUMNS = sizeof columns / sizeof *columns };

void pt_forecast_table_print(FILE *out, const pareto_forecast *forecasts, size_t count,
                             double close) {
    const int decimals = (int)fmax(SIGNIFICANT_DIGITS - 1 - floor(log10(close)), 0);
    const int width = (int)fmax(snprintf(NULL, 0, "%.*f", decimals, close) + 1, 9);
    fputs("   within", out);
    for (size_t c = 0; c < COLUMNS; c++) fprintf(out, " %*s", width, columns[c].heading);
    for (const pareto_forecast *f = forecasts; f < forecasts + count; f++) {
        fprintf(out, "\n%4u bar%c", f->horizon, f->horizon == 1 ? ' ' : 's');
        for (size_t c = 0; c < COLUMNS; c++) {
            const double bp = pareto_forecast_quantile(f, columns[c].price, columns[c].level);
            fprintf(out, " %*.*f", width, decimals, close * (1 + bp / 1e4));
        }
    }
    fputs("\n\nThe close ends between its 5% and 95% nine times in ten. On the way, the price "
          "passes\n"
          "that low one time in twenty, and that high as often.\n",
          out);
}
