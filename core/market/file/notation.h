/* core/market/file/notation.h: how a whole file writes its dates and numbers. */
#pragma once

#include "base/stamp.h"
#include "core/market/file/layout.h"
#include "core/market/series.h"

typedef struct {
    pt_reading reading;
    bool ordered; /* The reading holds for dates like 01/02/03 too, not only for certain ones. */
    char decimal, volume_decimal;
    bool clock_apart; /* The time of day comes from its own column, as the dates have none. */
    int clock_width;  /* For pt_stamp_parse_clock. */
} pt_notation;

/* dmy and the like, as --date-order takes them, by pt_reading; NULL ends the list. */
extern const char *const pt_date_orders[];

/* Reads as many rows as it takes to rule out all ways but one; fails if that never happens. */
pt_code pt_notation_find(pt_notation *notation, const pt_layout *layout, pt_csv *rows,
                         const pt_bar_options *options, pt_error *err);
