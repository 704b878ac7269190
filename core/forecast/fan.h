/* core/forecast/fan.h: one bar's forecasts as prices, for people: in a table, and as a fan that
 * opens from the close. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "core/forecast/forecast.h"

/* All of it is borrowed. */
typedef struct {
    const pt_bar *bars; /* At least one. The forecasts were made at the close of the last. */
    size_t bar_count;
    const pt_forecast *forecasts; /* At least one, by rising horizon. */
    size_t count;
    int decimals; /* Of prices. */
} pt_fan;

/* A quantile that is worth showing. */
typedef struct {
    const char *heading;
    pt_price price;
    size_t level;
} pt_fan_column;

enum { PT_FAN_COLUMNS = 7 };
/* From the lowest to the highest. */
extern const pt_fan_column pt_fan_columns[PT_FAN_COLUMNS];
/* How to read them, in two sentences. */
extern const char *const pt_fan_legend[2];

/* The decimals of the newest prices, though none beyond eight significant digits. */
int pt_fan_decimals(const pt_bar *bars, size_t count);

static inline double pt_fan_close(const pt_fan *fan) { return fan->bars[fan->bar_count - 1].close; }

static inline uint32_t pt_fan_reach(const pt_fan *fan) {
    return fan->forecasts[fan->count - 1].horizon;
}

/* A quantile as a price, from 0 bars ahead to the fan's reach. It is exact at each horizon, and
 * between them goes with the square root of time. */
double pt_fan_price(const pt_fan *fan, double ahead, pt_price price, size_t level);
/* The same as a change from the close, such as "+0.25%". */
typedef struct {
    char text[32];
} pt_fan_text;

pt_fan_text pt_fan_change(const pt_fan *fan, double price);

/* A row of prices for each horizon, with or without one of changes, and the legend. */
void pt_fan_print(FILE *out, const pt_fan *fan, bool changes);
