/* core/backtest/figure.h: statistics by name, as text and as JSON. */
#pragma once

#include "core/backtest/statistics.h"

/* As an object with null for what is undefined, which the caller owns. */
json_t *pt_statistics_to_json(const pt_statistics *statistics);

/* A statistic as people and programs are shown it. */
typedef struct {
    const char *key, *label;
    size_t offset;
    enum { PT_FIGURE_COUNT, PT_FIGURE_NUMBER, PT_FIGURE_POINTS, PT_FIGURE_SHARE } kind;
    int decimals;
} pt_figure;

typedef struct {
    char text[32];
} pt_figure_text;

/* The last has no key. */
extern const pt_figure pt_figures[];

/* The figure must exist. */
const pt_figure *pt_figure_named(const char *key);
/* With "-" for what is undefined. */
pt_figure_text pt_figure_format(const pt_figure *figure, const pt_statistics *statistics);
