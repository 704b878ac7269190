/* core/report/chart.h: small SVG charts. A style is a class in report.css. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "core/market/market.h"

typedef struct {
    double low, high;
} pt_extent;

#define PT_EXTENT_EMPTY ((pt_extent){INFINITY, -INFINITY})

typedef struct {
    FILE *out;
    int width, height; /* In pixels, with the axes. */
    pt_extent x, y;
} pt_chart;

void pt_extent_add(pt_extent *extent, const double *values, size_t count);

/* Starts the picture and draws the y axis, with a margin around chart->y. */
void pt_chart_open(pt_chart *chart, const char *label);
void pt_chart_close(const pt_chart *chart);
void pt_chart_x_label(const pt_chart *chart, double x, const char *text);
/* Text that starts at a point. */
void pt_chart_text(const pt_chart *chart, const char *style, double x, double y, const char *text);
/* Labels an x axis on which x stands for bars[x]. */
void pt_chart_time_axis(const pt_chart *chart, const pt_bar *bars);
/* The same for the part of it that this many bars take. */
void pt_chart_times(const pt_chart *chart, const pt_bar *bars, size_t count);

/* values[i] is drawn at x = i. A long series is thinned to each pixel's extremes. */
void pt_chart_line(const pt_chart *chart, const char *style, const double *values, size_t count);
/* Fills between two such series; `lower` may be NULL for zero. */
void pt_chart_band(const pt_chart *chart, const char *style, const double *lower,
                   const double *upper, size_t count);
/* A line through these points, or with `closed` the shape that they bound. */
void pt_chart_path(const pt_chart *chart, const char *style, const double *x, const double *y,
                   size_t count, bool closed);
void pt_chart_segment(const pt_chart *chart, const char *style, double x0, double y0, double x1,
                      double y1);
void pt_chart_box(const pt_chart *chart, const char *style, pt_extent x, pt_extent y);
void pt_chart_dot(const pt_chart *chart, const char *style, double x, double y);
/* A triangle that points up for a positive direction, else down. */
void pt_chart_arrow(const pt_chart *chart, const char *style, double x, double y, int direction);
