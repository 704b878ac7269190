/* base/stamp.h: the spellings of dates and times. A stamp is one cell taken apart;
 * which time it means may depend on how the whole file is read. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PT_READ_YMD,
    PT_READ_DMY,
    PT_READ_MDY,
    PT_READ_COUNT, /* Since 1970 in seconds or finer, or in a spreadsheet's days. */
    PT_READINGS,
} pt_reading;

typedef struct {
    int date[3], digits[3]; /* As written; or year, month and day if certain. */
    bool dated;             /* It has those three numbers. */
    bool certain;           /* A leading year or a month's name fixes their order. */
    bool timed;             /* It has a time of day. */
    int32_t seconds;        /* Since midnight. */
    bool zoned;
    int32_t zone_seconds; /* East of UTC; PT_ZONE_NAMED for a name such as EST. */
    uint32_t zone_name;   /* With PT_ZONE_NAMED, a hash of that name. */
    bool counted;         /* It is one number, which may be a count: */
    bool epoch;           /* of seconds in UTC rather than of a spreadsheet's days, */
    int64_t count_time;   /* that gives this time. */
    bool coarse;          /* Its fraction of a day has too few decimals to tell the minute. */
} pt_stamp;

enum { PT_ZONE_NAMED = INT32_MIN };

/* AM and PM, by turns; NULL ends the list. */
extern const char *const pt_half_days[];

/* Takes any text apart. */
void pt_stamp_split(const char *text, pt_stamp *stamp);
/* Likewise, but false if the text is no date under any reading. */
bool pt_stamp_parse(const char *text, pt_stamp *stamp);
/* Whether it is a date, and no number that could as well be a price or a time of day. */
bool pt_stamp_evident(const char *text);
/* Whether it can be a time of day. */
bool pt_stamp_is_clock(const char *text);
/* Adds to a stamp the time of day and any zone from a cell of its own, such as "9:30 PM". A cell of
 * digits alone is read as the last `width` digits of HHMMSS, HHMM or HH. After a spreadsheet's day
 * number, a fraction is one of a day. */
bool pt_stamp_parse_clock(const char *text, int width, pt_stamp *stamp);
/* The wall clock as written; false if the reading gives no date. */
bool pt_stamp_time(const pt_stamp *stamp, pt_reading reading, int64_t *time);

/* Reads a date in any spelling that cannot be misread, such as 2023-03-01 or 2023.03.01 12:00.
 * Refuses one with a zone, which the bars' clock does not have. */
bool pt_time_parse(const char *text, int64_t *time);
