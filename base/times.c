#include "base/times.h"

#include <inttypes.h>
#include <stdio.h>

/* The calendar is counted in eras of 400 years whose years begin in March, so that the leap day
 * comes last. gmtime_r and timegm would take a lock and consult the host's zone on every bar. */
enum { ERA_DAYS = 146097, DAYS_BEFORE_1970 = 719468 };

static uint32_t days_before(uint32_t year) {
    return year * 365 + year / 4 - year / 100 + year / 400;
}

static int days_in_month(int year, int month) {
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

pt_date pt_time_split(int64_t time) {
    uint64_t elapsed = (uint64_t)time + (uint64_t)DAYS_BEFORE_1970 * PT_DAY;
    uint32_t days = (uint32_t)(elapsed / PT_DAY), seconds = (uint32_t)(elapsed % PT_DAY);
    uint32_t in_era = days % ERA_DAYS;
    uint32_t year =
        days / ERA_DAYS * 400 + (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
    uint32_t in_year = days - days_before(year), from_march = (5 * in_year + 2) / 153;
    return (pt_date){
        .year = (int)(year + (from_march >= 10)),
        .month = (int)((from_march + 2) % 12 + 1),
        .day = (int)(in_year - (153 * from_march + 2) / 5 + 1),
        .hour = (int)(seconds / PT_HOUR),
        .minute = (int)(seconds / PT_MINUTE % 60),
        .second = (int)(seconds % 60),
        .weekday = (int)((days + 3) % 7),
    };
}

bool pt_time_join(const pt_date *date, int64_t *time) {
    if (date->year < 1 || date->month < 1 || date->month > 12 || date->day < 1 ||
        date->day > days_in_month(date->year, date->month) || (unsigned)date->hour > 23 ||
        (unsigned)date->minute > 59 || (unsigned)date->second > 59)
        return false;
    uint32_t year = (uint32_t)date->year - (date->month <= 2),
             from_march = ((uint32_t)date->month + 9) % 12;
    int64_t days = days_before(year) + (153 * from_march + 2) / 5 + (uint32_t)date->day - 1;
    *time = (days - DAYS_BEFORE_1970) * PT_DAY + date->hour * PT_HOUR + date->minute * PT_MINUTE +
            date->second;
    return true;
}

static char *put_pair(char *text, unsigned value) {
    text[0] = (char)('0' + value / 10);
    text[1] = (char)('0' + value % 10);
    return text + 2;
}

static char *put_part(char *text, char mark, unsigned value) {
    *text = mark;
    return put_pair(text + 1, value);
}

char *pt_time_write_day(char *text, int64_t time) {
    pt_date date = pt_time_split(time);
    text = put_pair(put_pair(text, (unsigned)date.year / 100), (unsigned)date.year % 100);
    return put_part(put_part(text, '-', (unsigned)date.month), '-', (unsigned)date.day);
}

char *pt_time_write_clock(char *text, int64_t time) {
    unsigned seconds = (unsigned)((uint64_t)(time - PT_TIME_FIRST) % PT_DAY);
    text = put_part(text, 'T', seconds / PT_HOUR);
    return put_part(put_part(text, ':', seconds / PT_MINUTE % 60), ':', seconds % 60);
}

pt_time_text pt_time_format(int64_t time) {
    pt_time_text out = {""};
    if (time >= PT_TIME_FIRST && time < PT_TIME_YEAR_10000)
        pt_time_write_clock(pt_time_write_day(out.text, time), time);
    else
        snprintf(out.text, sizeof out.text, "%" PRId64, time);
    return out;
}

pt_time_text pt_time_format_span(int64_t seconds) {
    static const struct {
        int64_t seconds;
        const char *name;
    } units[] = {{PT_DAY, "day"}, {PT_HOUR, "hour"}, {PT_MINUTE, "minute"}, {1, "second"}};
    size_t unit = 0;
    while (seconds % units[unit].seconds != 0) unit++;
    int64_t count = seconds / units[unit].seconds;
    pt_time_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64 " %s%s", count, units[unit].name,
             count == 1 ? "" : "s");
    return out;
}
