#include "base/stamp.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/times.h"
#include "base/words.h"

/* Any beginning of three letters or more will do. */
static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"sunday",   "monday", "tuesday",  "wednesday",
                                       "thursday", "friday", "saturday", NULL};
/* What may stand between the parts of a date, and before the time. */
static const char *const fillers[] = {"st", "nd", "rd", "th", "t", "at",
                                      "of", "年", "月", "日", NULL};
/* The dates that spreadsheets, R and pandas give to a time of day alone. */
static const char *const no_days[] = {"1899-12-30", "1899-12-31", "1900-01-01", NULL};
static const char *const utc_names[] = {"z", "utc", "gmt", "ut", NULL};
const char *const pt_half_days[] = {"am", "pm", "a.m.", "p.m.", NULL};

/* Epochs by their size: from 1973 on in the coarsest unit, they cannot be taken for each other. */
static const struct {
    double from, per_second;
} epochs[] = {{1e17, 1e9}, {1e14, 1e6}, {1e11, 1e3}, {1e8, 1}};

enum { SHEET_1970 = 25569, CENTURY_PIVOT = 69 };

static int take_number(const char **at, size_t digits) {
    int value = 0;
    while (digits--) value = value * 10 + *(*at)++ - '0';
    return value;
}

static int take_name(const char **at, const char *const *table) {
    size_t length = pt_count_letters(*at);
    for (size_t i = 0; length >= 3 && table[i]; i++) {
        if (strncasecmp(*at, table[i], length) != 0) continue;
        *at += length;
        return (int)i;
    }
    return -1;
}

static void skip_filler(const char **at) {
    while (**at && !pt_is_digit(**at)) {
        char c = **at;
        if (c == '-' || c == '.' || c == '/' || c == ' ' || c == ',' || c == '_' || c == '\'')
            ++*at;
        else if (pt_words_take(at, fillers) < 0 && pt_words_take(at, pt_spaces) < 0 &&
                 take_name(at, weekdays) < 0)
            return;
    }
}

/* Z, UTC, EST or America/New_York. */
static void take_zone_name(const char **at, pt_stamp *stamp) {
    pt_words_skip_spaces(at);
    size_t letters = pt_count_letters(*at);
    if (letters == 0) return;
    if (pt_words_take(at, utc_names) < 0) {
        bool region = (*at)[letters] == '/';
        if (!region && (letters < 2 || letters > 4 || !strchr("TtKk", (*at)[letters - 1]))) return;
        for (const char *end = *at + (region ? strcspn(*at, " ") : letters); *at < end; ++*at)
            stamp->zone_name = 31 * stamp->zone_name + (uint8_t)(**at | 0x20);
        if (!stamp->zoned) stamp->zone_seconds = PT_ZONE_NAMED;
    }
    stamp->zoned = true;
}

/* An offset such as +09:00, -0500 or +2, with or without a name before or after it. */
static void take_zone(const char **at, pt_stamp *stamp) {
    take_zone_name(at, stamp);
    size_t digits = **at == '+' || **at == '-' ? pt_count_digits(*at + 1) : 0;
    if (digits != 1 && digits != 2 && digits != 4) return;
    int sign = *(*at)++ == '-' ? -1 : 1;
    int hours = take_number(at, digits == 1 ? 1 : 2);
    if (**at == ':') ++*at;
    int minutes = pt_count_digits(*at) == 2 ? take_number(at, 2) : 0;
    stamp->zoned = true;
    stamp->zone_seconds = sign * (hours * PT_HOUR + minutes * PT_MINUTE);
    take_zone_name(at, stamp);
}

static bool set_clock(pt_stamp *stamp, int hour, int minute, int second) {
    stamp->timed = true;
    stamp->seconds = hour * PT_HOUR + minute * PT_MINUTE + second;
    return minute < 60 && second < 60 && stamp->seconds <= PT_DAY; /* 24:00 ends a day. */
}

/* 9, 09:30, 9:5:0, 09.30.00, 0930 or 093000; then a second's fraction, AM or PM, and a zone. */
static bool take_clock(const char **at, pt_stamp *stamp) {
    size_t digits = pt_count_digits(*at), count = 1;
    if (digits == 0 || digits > 6) return false;
    int parts[3] = {take_number(at, 2 - digits % 2)};
    for (; count < 3; count++) {
        char mark = **at;
        size_t next = mark == ':' || mark == '.' || mark == 'h' ? pt_count_digits(*at + 1) : 0;
        bool marked = digits <= 2 && (next == 2 || (next == 1 && mark == ':'));
        if (!marked && !pt_is_digit(mark)) break;
        *at += marked;
        parts[count] = take_number(at, marked ? next : 2);
    }
    if (count == 3 && (**at == '.' || **at == ',' || **at == ':') && pt_is_digit((*at)[1]))
        *at += 1 + pt_count_digits(*at + 1);
    if (**at) {
        pt_words_skip_spaces(at);
        if ((**at == '-' || **at == ':') && pt_is_letter((*at)[1])) ++*at;
        int half = pt_words_take(at, pt_half_days);
        if (half >= 0 && parts[0] > 12) return false;
        if (half >= 0) parts[0] = parts[0] % 12 + half % 2 * 12;
        take_zone(at, stamp);
    }
    return set_clock(stamp, parts[0], parts[1], parts[2]);
}

/* Puts a date with a named month, and so two numbers, in the order year, month, day. */
static void order_named(pt_stamp *stamp, int month_at) {
    int first = month_at == 0 ? 1 : 0, second = month_at == 2 ? 1 : 2;
    int year = stamp->digits[first] == 4 ? first : second, day = first + second - year;
    const pt_stamp written = *stamp;
    const int from[] = {year, month_at, day};
    for (int i = 0; i < 3; i++) {
        stamp->date[i] = written.date[from[i]];
        stamp->digits[i] = written.digits[from[i]];
    }
}

/* The time of day may come first, or before the year as in "Wed Mar 13 09:00:00 2024". */
static bool skip_to_part(const char **at, pt_stamp *stamp) {
    skip_filler(at);
    size_t digits = pt_count_digits(*at);
    if (digits > 2 || (*at)[digits] != ':' || stamp->timed) return true;
    bool taken = take_clock(at, stamp);
    skip_filler(at);
    return taken;
}

static bool take_date(const char **at, pt_stamp *stamp) {
    size_t run = pt_count_digits(*at);
    bool compact = run == 6 || run >= 8;
    int month_at = -1;
    for (int i = 0; i < 3; i++) {
        if (!compact && !skip_to_part(at, stamp)) return false;
        size_t digits = !compact ? pt_count_digits(*at) : i == 0 && run >= 8 ? 4 : 2;
        if (digits == 3 || digits > 4 || (digits == 0 && month_at >= 0)) return false;
        if (digits == 0) month_at = i;
        stamp->digits[i] = (int)digits;
        stamp->date[i] = digits ? take_number(at, digits) : take_name(at, months) + 1;
        if (digits == 0 && stamp->date[i] == 0) return false;
    }
    if (month_at >= 0) order_named(stamp, month_at);
    stamp->certain = month_at >= 0 || stamp->digits[0] == 4;
    return !compact || (run % 2 == 0 && (run == 6 || (stamp->date[0] / 100 - 18U) < 4));
}

static bool parse_calendar(const char *at, pt_stamp *stamp) {
    if (!take_date(&at, stamp)) return false;
    if (*at == ':') at++;
    skip_filler(&at);
    if (pt_is_digit(*at) && !stamp->timed && !take_clock(&at, stamp)) return false;
    if (*at && !stamp->timed) take_zone(&at, stamp);
    pt_words_skip_spaces(&at);
    return *at == '\0' || (*at == '(' && stamp->zoned);
}

/* Four decimals of a day are too few to tell seconds. With fewer, the time must be a whole minute,
 * or with three, near a multiple of five. */
static int64_t seconds_of_days(double days, const char *text, pt_stamp *stamp) {
    const char *mark = strpbrk(text, ".,");
    const size_t decimals = strpbrk(text, "eE") ? SIZE_MAX : mark ? strlen(mark + 1) : 0;
    if (decimals > 4) return llround(days * PT_DAY);
    const double minutes = days * PT_DAY / PT_MINUTE;
    const int64_t whole = llround(minutes);
    stamp->coarse |=
        decimals < 4 && fabs(minutes - (double)whole) > 0.08 && (decimals < 3 || whole % 5 != 0);
    return whole * PT_MINUTE;
}

static bool parse_count(const char *text, pt_stamp *stamp) {
    double count;
    if (!pt_number_parse(text, '.', &count) && !pt_number_parse(text, ',', &count)) return false;
    bool rounded =
        strpbrk(text, "eE") && strlen(text) <= strlen("1.60946E+12"); /* By a spreadsheet. */
    if (rounded || count < 1e4 || count >= 1e19) return false;
    for (size_t i = 0; i < sizeof epochs / sizeof *epochs; i++) {
        if (count < epochs[i].from) continue;
        stamp->count_time = (int64_t)(count / epochs[i].per_second + 1e-4);
        return stamp->epoch = true;
    }
    stamp->count_time = seconds_of_days(count - SHEET_1970, text, stamp);
    return count < 1e5;
}

static inline bool fits(const char *text, const char *shape) {
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(shape); i++)
        if (shape[i] == '9' ? !pt_is_digit(text[i]) : text[i] != shape[i]) return false;
    return true;
}

static int pair(const char *text) { return (text[0] - '0') * 10 + text[1] - '0'; }

static inline bool take_usual_clock(const char *text, pt_stamp *stamp) {
    return fits(text, "99:99:99") && !text[8] &&
           set_clock(stamp, pair(text), pair(text + 3), pair(text + 6));
}

/* A short cut for the spelling of most large files: 2023-03-01 or 2023.03.01, then 12:00:00. */
static bool parse_usual(const char *text, pt_stamp *stamp) {
    if (!fits(text, "9999-99-99") && !fits(text, "9999.99.99")) return false;
    *stamp = (pt_stamp){.date = {pair(text) * 100 + pair(text + 2), pair(text + 5), pair(text + 8)},
                        .digits = {4, 2, 2},
                        .dated = true,
                        .certain = true};
    return !text[10] ||
           ((text[10] == ' ' || text[10] == 'T') && take_usual_clock(text + 11, stamp));
}

void pt_stamp_split(const char *text, pt_stamp *stamp) {
    if (parse_usual(text, stamp)) return;
    *stamp = (pt_stamp){0};
    if (parse_calendar(text, stamp))
        stamp->dated = true;
    else
        *stamp = (pt_stamp){0};
    stamp->counted = (!stamp->dated || !text[pt_count_digits(text)]) && parse_count(text, stamp);
}

bool pt_stamp_parse(const char *text, pt_stamp *stamp) {
    pt_stamp_split(text, stamp);
    int64_t time;
    for (int reading = 0; reading < PT_READINGS; reading++)
        if (pt_stamp_time(stamp, (pt_reading)reading, &time)) return true;
    return false;
}

bool pt_stamp_evident(const char *text) {
    pt_stamp stamp;
    return pt_stamp_parse(text, &stamp) && (stamp.certain || stamp.epoch || !pt_number_is(text));
}

bool pt_stamp_parse_clock(const char *text, int width, pt_stamp *stamp) {
    if (take_usual_clock(text, stamp)) return true;
    double days;
    if (stamp->counted && !stamp->dated && !stamp->epoch && strpbrk(text, ".,") &&
        (pt_number_parse(text, '.', &days) || pt_number_parse(text, ',', &days)) && days >= 0 &&
        days < 1) {
        stamp->seconds = (int32_t)seconds_of_days(days, text, stamp);
        return stamp->timed = true;
    }
    if (pt_words_take(&text, no_days) >= 0) skip_filler(&text);
    size_t digits = pt_count_digits(text);
    if (digits == 0 || digits > 6 || text[digits]) return take_clock(&text, stamp) && !*text;
    int value = take_number(&text, digits) * (width <= 2 ? 10000 : width <= 4 ? 100 : 1);
    return digits <= (size_t)width + width % 2 &&
           set_clock(stamp, value / 10000, value / 100 % 100, value % 100);
}

bool pt_stamp_is_clock(const char *text) { return pt_stamp_parse_clock(text, 6, &(pt_stamp){0}); }

bool pt_stamp_time(const pt_stamp *stamp, pt_reading reading, int64_t *time) {
    static const int places[][3] = {
        [PT_READ_YMD] = {0, 1, 2}, [PT_READ_DMY] = {2, 1, 0}, [PT_READ_MDY] = {2, 0, 1}};
    if (reading == PT_READ_COUNT) {
        *time = stamp->count_time + (stamp->dated ? 0 : stamp->seconds);
        return stamp->counted;
    }
    const int *place = places[stamp->certain ? PT_READ_YMD : reading];
    pt_date date = {.year = stamp->date[place[0]],
                    .month = stamp->date[place[1]],
                    .day = stamp->date[place[2]]};
    if (stamp->digits[place[0]] == 2) date.year += date.year < CENTURY_PIVOT ? 2000 : 1900;
    if (!stamp->dated || stamp->digits[place[0]] < 2 || !pt_time_join(&date, time)) return false;
    *time += stamp->seconds;
    return true;
}

bool pt_time_parse(const char *text, int64_t *time) {
    pt_stamp stamp;
    return pt_stamp_parse(text, &stamp) && stamp.certain && !stamp.zoned &&
           pt_stamp_time(&stamp, PT_READ_YMD, time);
}
