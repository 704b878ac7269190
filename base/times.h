/* base/times.h: times on the bars' clock. The host's clock and zone play no part. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PT_MINUTE = 60, PT_HOUR = 3600, PT_DAY = 86400 };

/* The first moments of the years 1, 2200 and 10000. */
#define PT_TIME_FIRST INT64_C(-62135596800)
#define PT_TIME_YEAR_2200 INT64_C(7258118400)
#define PT_TIME_YEAR_10000 INT64_C(253402300800)

typedef struct {
    int year, month, day, hour, minute, second;
    int weekday; /* Sunday is 0. */
} pt_date;

/* By value, so that pt_time_format(t).text can be an argument of printf. */
typedef struct {
    char text[32];
} pt_time_text;

/* For a time in the years 1 to 9999. */
pt_date pt_time_split(int64_t time);
/* False unless the date and the time of day exist. Ignores the weekday. */
bool pt_time_join(const pt_date *date, int64_t *time);
/* As 2023-03-01T00:00:00. */
pt_time_text pt_time_format(int64_t time);
/* The two halves of that text, for such a time. They add no NUL, and return their end. */
char *pt_time_write_day(char *text, int64_t time);
char *pt_time_write_clock(char *text, int64_t time);
/* As "1 hour" or "15 minutes". */
pt_time_text pt_time_format_span(int64_t seconds);
