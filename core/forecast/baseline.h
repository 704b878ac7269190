/* core/forecast/baseline.h: the volatility rule that forecasts are measured against. It is what a
 * trader would do by hand: an average true range, allowing for the time of day, times the usual
 * shape of returns. It reads past bars only, and claims no direction. */
#pragma once

#include "core/forecast/forecast.h"

enum { PT_BASELINE_SLOTS = 96 }; /* The quarters of an hour in a day. */

/* A plain value of about 600 bytes. All zeros is "no bar yet". */
typedef struct {
    double close;
    int64_t quarter;   /* Of the newest bar, counted from the year 1. */
    float fast, slow;  /* Means of the true range as a share of the price, without the season. */
    float season_sum;  /* Over the slots that have had a bar, */
    uint16_t slots;    /* which are this many. */
    uint16_t count;    /* Bars so far, up to the slow mean's length. */
    uint16_t run;      /* Bars in the newest quarter, */
    uint16_t last_run; /* and in the one before. */
    float season[PT_BASELINE_SLOTS];   /* How much larger than usual a slot's bars are, less 1. */
    uint8_t visits[PT_BASELINE_SLOTS]; /* Up to the season's length. */
    uint8_t ahead[PT_BASELINE_SLOTS];  /* How many slots later the next one with bars began. */
} pt_baseline;

/* Takes in a checked bar that is later than the last. */
void pt_baseline_push(pt_baseline *baseline, const pt_bar *bar);
/* The forecast at the close of the newest bar, for a horizon of 1 or more. */
void pt_baseline_forecast(const pt_baseline *baseline, uint32_t horizon, pt_forecast *forecast);
/* Its quantiles of the close alone. */
void pt_baseline_close(const pt_baseline *baseline, uint32_t horizon,
                       float quantiles[PT_FORECAST_LEVELS]);
