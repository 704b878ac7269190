#include "core/report/fan_chart.h"

#include "base/clamp.h"
#include "core/report/chart.h"

enum { STEPS = 48, LABEL_PIXELS = 130, LINE_PIXELS = 16, AXIS_PIXELS = 44, FEWEST_CANDLES = 12 };

const char pt_fan_chart_caption[] =
    "<b class='model'>The close</b> should end in the bands 50%, 80% and 90% of the time. On the "
    "way, the price passes each <b class='reach'>dashed line</b> one time in twenty.";

/* The last bar is at x = `now`. */
typedef struct {
    pt_chart chart;
    const pt_fan *fan;
    double now;
} drawing;

/* The points crowd where the fan opens, since it bends most there. */
static void trace(const drawing *d, pt_price price, size_t level, bool backward, double *x,
                  double *y) {
    for (size_t i = 0; i <= STEPS; i++) {
        const double root = (double)(backward ? STEPS - i : i) / STEPS;
        const double ahead = root * root * pt_fan_reach(d->fan);
        x[i] = d->now + ahead;
        y[i] = pt_fan_price(d->fan, ahead, price, level);
    }
}

static void draw_curve(const drawing *d, const char *style, pt_price price, size_t level) {
    double x[STEPS + 1], y[STEPS + 1];
    trace(d, price, level, false, x, y);
    pt_chart_path(&d->chart, style, x, y, STEPS + 1, false);
}

static void draw_bands(const drawing *d) {
    for (size_t level = PT_FORECAST_5; level < PT_FORECAST_MEDIAN; level++) {
        double x[2 * (STEPS + 1)], y[2 * (STEPS + 1)];
        trace(d, PT_PRICE_CLOSE, level, false, x, y);
        trace(d, PT_PRICE_CLOSE, PT_FORECAST_LEVELS - 1 - level, true, x + STEPS + 1,
              y + STEPS + 1);
        pt_chart_path(&d->chart, "fan", x, y, sizeof x / sizeof *x, true);
    }
    draw_curve(d, "median", PT_PRICE_CLOSE, PT_FORECAST_MEDIAN);
    draw_curve(d, "reach", PT_PRICE_LOW, PT_FORECAST_5);
    draw_curve(d, "reach", PT_PRICE_HIGH, PT_FORECAST_95);
}

static void draw_candles(const pt_chart *chart, const pt_bar *bars, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *style = bars[i].close >= bars[i].open ? "rose" : "fell";
        const double x = (double)i;
        pt_chart_segment(chart, style, x, bars[i].low, x, bars[i].high);
        pt_chart_box(chart, style, (pt_extent){x - 0.27, x + 0.27},
                     (pt_extent){bars[i].open, bars[i].close});
    }
}

/* Outward from the median, each label at least a line beyond the last. */
static void label_prices(const drawing *d) {
    enum { MIDDLE = PT_FAN_COLUMNS / 2 };
    const pt_chart *chart = &d->chart;
    const double line = (chart->y.high - chart->y.low) * LINE_PIXELS / chart->height;
    const double reach = pt_fan_reach(d->fan);
    for (int side = -1; side <= 1; side += 2) {
        double y = 0;
        for (int away = 0; away <= MIDDLE; away++) {
            const pt_fan_column *column = &pt_fan_columns[MIDDLE + side * away];
            const double price = pt_fan_price(d->fan, reach, column->price, column->level);
            y = away && side * (price - y) < line ? y + side * line : price;
            if (!away && side > 0) continue;
            char text[96];
            snprintf(text, sizeof text, "%.*f  %s", d->fan->decimals, price,
                     pt_fan_change(d->fan, price).text);
            pt_chart_text(chart, away == MIDDLE ? "price far" : "price", d->now + reach, y, text);
        }
    }
}

static void label_horizons(const drawing *d) {
    const double least_gap = (d->chart.x.high - d->chart.x.low) * AXIS_PIXELS / d->chart.width;
    double labelled = INFINITY;
    for (size_t i = d->fan->count; i-- > 0;) {
        const uint32_t horizon = d->fan->forecasts[i].horizon;
        const double x = d->now + horizon;
        if (labelled - x < least_gap / 2) continue;
        char text[32];
        snprintf(text, sizeof text, "+%u%s", horizon,
                 i + 1 < d->fan->count ? ""
                 : horizon == 1        ? " bar"
                                       : " bars");
        pt_chart_segment(&d->chart, "grid", x, d->chart.y.low, x, d->chart.y.high);
        pt_chart_x_label(&d->chart, x, text);
        labelled = x;
    }
}

void pt_fan_chart(FILE *out, const pt_fan *fan, int width, int height) {
    const uint32_t reach = pt_fan_reach(fan);
    const size_t shown =
        pt_clamp(pt_clamp((size_t)2 * reach, FEWEST_CANDLES, (size_t)width / 4), 1, fan->bar_count);
    const pt_bar *bars = fan->bars + fan->bar_count - shown;
    const double span =
        (double)(shown + reach) * (width - AXIS_PIXELS) / (width - AXIS_PIXELS - LABEL_PIXELS);
    drawing d = {{out, width, height, {-1, span - 1}, PT_EXTENT_EMPTY}, fan, (double)shown - 1};
    for (size_t i = 0; i < shown; i++)
        pt_extent_add(&d.chart.y, (double[]){bars[i].low, bars[i].high}, 2);
    for (const pt_forecast *f = fan->forecasts; f < fan->forecasts + fan->count; f++)
        pt_extent_add(&d.chart.y,
                      (double[]){pt_fan_price(fan, f->horizon, PT_PRICE_LOW, PT_FORECAST_5),
                                 pt_fan_price(fan, f->horizon, PT_PRICE_HIGH, PT_FORECAST_95)},
                      2);
    pt_chart_open(&d.chart, "Forecast");
    label_horizons(&d);
    draw_bands(&d);
    draw_candles(&d.chart, bars, shown);
    label_prices(&d);
    pt_chart_times(&d.chart, bars, shown);
    pt_chart_close(&d.chart);
}

void pt_fan_table(FILE *out, const pt_fan *fan) {
    fputs("<div class='scrolls'><table>\n<tr><th>within", out);
    for (size_t c = 0; c < PT_FAN_COLUMNS; c++) fprintf(out, "<th>%s", pt_fan_columns[c].heading);
    for (const pt_forecast *f = fan->forecasts; f < fan->forecasts + fan->count; f++) {
        fprintf(out, "\n<tr><td>%u bar%s", f->horizon, f->horizon == 1 ? "" : "s");
        for (const pt_fan_column *c = pt_fan_columns; c < pt_fan_columns + PT_FAN_COLUMNS; c++) {
            const double price = pt_fan_price(fan, f->horizon, c->price, c->level);
            fprintf(out, "<td>%.*f<small>%s</small>", fan->decimals, price,
                    pt_fan_change(fan, price).text);
        }
    }
    fputs("\n</table></div>\n", out);
}
