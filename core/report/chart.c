#include "core/report/chart.h"

#include "base/times.h"

enum { LEFT = 58, RIGHT = 14, TOP = 8, BOTTOM = 24, PIXELS_PER_TICK = 45, PIXELS_PER_DATE = 160 };

void pt_extent_add(pt_extent *extent, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            *extent = (pt_extent){fmin(extent->low, values[i]), fmax(extent->high, values[i])};
}

static double share(pt_extent extent, double value) {
    return extent.high > extent.low ? (value - extent.low) / (extent.high - extent.low) : 0.5;
}

static double to_x(const pt_chart *chart, double x) {
    return LEFT + share(chart->x, x) * (chart->width - LEFT - RIGHT);
}

static double to_y(const pt_chart *chart, double y) {
    return TOP + (1 - share(chart->y, y)) * (chart->height - TOP - BOTTOM);
}

/* The first of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least) {
    double power = pow(10, floor(log10(least))), times = least / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

static void draw_y_axis(const pt_chart *chart) {
    int ticks = chart->height / PIXELS_PER_TICK + 1;
    double step = round_step((chart->y.high - chart->y.low) / ticks);
    int decimals = (int)fmax(0, -floor(log10(step) + 1e-9));
    for (int i = 0; i <= ticks; i++) {
        double y = (ceil(chart->y.low / step) + i) * step;
        if (!(y <= chart->y.high)) break;
        pt_chart_segment(chart, y == 0 ? "zero" : "grid", chart->x.low, y, chart->x.high, y);
        fprintf(chart->out, "<text class='y' x='%d' y='%.1f'>%.*f</text>\n", LEFT - 8,
                to_y(chart, y) + 4, decimals, y);
    }
}

void pt_chart_open(pt_chart *chart, const char *label) {
    double margin = chart->y.high > chart->y.low ? 0.04 * (chart->y.high - chart->y.low) : 1;
    chart->y = (pt_extent){chart->y.low - margin, chart->y.high + margin};
    fprintf(chart->out, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n", chart->width,
            chart->height, label);
    draw_y_axis(chart);
}

void pt_chart_close(const pt_chart *chart) { fputs("</svg>\n", chart->out); }

void pt_chart_x_label(const pt_chart *chart, double x, const char *text) {
    fprintf(chart->out, "<text class='x' x='%.1f' y='%d'>%s</text>\n", to_x(chart, x),
            chart->height - 6, text);
}

void pt_chart_text(const pt_chart *chart, const char *style, double x, double y, const char *text) {
    fprintf(chart->out, "<text class='%s' x='%.1f' y='%.1f'>%s</text>\n", style, to_x(chart, x) + 6,
            to_y(chart, y) + 4, text);
}

void pt_chart_time_axis(const pt_chart *chart, const pt_bar *bars) {
    pt_chart_times(chart, bars, (size_t)chart->x.high + 1);
}

void pt_chart_times(const pt_chart *chart, const pt_bar *bars, size_t count) {
    size_t last = count - 1;
    size_t labels = (size_t)(share(chart->x, (double)last) * chart->width) / PIXELS_PER_DATE;
    bool hours = bars[last].time - bars[0].time < 2 * (int64_t)labels * PT_DAY;
    for (size_t i = 0; i < labels; i++) {
        size_t x = (2 * i + 1) * last / (2 * labels);
        pt_time_text time = pt_time_format(bars[x].time);
        time.text[sizeof "2023-03-01" - 1] = hours ? ' ' : '\0';
        time.text[sizeof "2023-03-01 12:00" - 1] = '\0';
        pt_chart_x_label(chart, (double)x, time.text);
    }
}

static void put_point(const pt_chart *chart, size_t x, double y) {
    fprintf(chart->out, "%.1f,%.1f ", to_x(chart, (double)x), to_y(chart, y));
}

/* Keeping both extremes of each pixel keeps every peak and fall in the picture. */
static void put_series(const pt_chart *chart, const double *values, size_t count) {
    size_t per_pixel = count / (size_t)chart->width + 1;
    put_point(chart, 0, values[0]);
    for (size_t first = 1; first < count; first += per_pixel) {
        size_t low = first, high = first;
        for (size_t i = first; i < first + per_pixel && i < count; i++) {
            if (values[i] < values[low]) low = i;
            if (values[i] > values[high]) high = i;
        }
        size_t early = low < high ? low : high, late = low + high - early;
        put_point(chart, early, values[early]);
        if (late != early) put_point(chart, late, values[late]);
    }
    put_point(chart, count - 1, values[count - 1]);
}

void pt_chart_line(const pt_chart *chart, const char *style, const double *values, size_t count) {
    fprintf(chart->out, "<polyline class='%s' points='", style);
    put_series(chart, values, count);
    fputs("'/>\n", chart->out);
}

void pt_chart_band(const pt_chart *chart, const char *style, const double *lower,
                   const double *upper, size_t count) {
    fprintf(chart->out, "<polygon class='%s' points='", style);
    put_series(chart, upper, count);
    for (size_t i = count; i-- > 0;)
        if (lower || i == 0 || i == count - 1) put_point(chart, i, lower ? lower[i] : 0);
    fputs("'/>\n", chart->out);
}

void pt_chart_path(const pt_chart *chart, const char *style, const double *x, const double *y,
                   size_t count, bool closed) {
    fprintf(chart->out, "<%s class='%s' points='", closed ? "polygon" : "polyline", style);
    for (size_t i = 0; i < count; i++)
        fprintf(chart->out, "%.1f,%.1f ", to_x(chart, x[i]), to_y(chart, y[i]));
    fputs("'/>\n", chart->out);
}

void pt_chart_segment(const pt_chart *chart, const char *style, double x0, double y0, double x1,
                      double y1) {
    fprintf(chart->out, "<path class='%s' d='M%.1f %.1fL%.1f %.1f'/>\n", style, to_x(chart, x0),
            to_y(chart, y0), to_x(chart, x1), to_y(chart, y1));
}

void pt_chart_box(const pt_chart *chart, const char *style, pt_extent x, pt_extent y) {
    fprintf(chart->out, "<path class='%s' d='M%.1f %.1fH%.1fV%.1fH%.1fz'/>\n", style,
            to_x(chart, x.low), to_y(chart, y.low), to_x(chart, x.high), to_y(chart, y.high),
            to_x(chart, x.low));
}

void pt_chart_dot(const pt_chart *chart, const char *style, double x, double y) {
    fprintf(chart->out, "<circle class='%s' cx='%.1f' cy='%.1f' r='2.5'/>\n", style, to_x(chart, x),
            to_y(chart, y));
}

void pt_chart_arrow(const pt_chart *chart, const char *style, double x, double y, int direction) {
    fprintf(chart->out, "<path class='%s' d='M%.1f %.1fl4.5 %dh-9z'/>\n", style, to_x(chart, x),
            to_y(chart, y), direction > 0 ? 9 : -9);
}
