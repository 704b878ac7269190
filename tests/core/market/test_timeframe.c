#include <glob.h>

#include "base/random.h"
#include "base/times.h"
#include "core/market/bar_file.h"
#include "core/market/timeframe.h"
#include "tests/support/suite.h"

enum { MONDAY = 1420416000, FIRST_ANSWER = 64 };

/* Its weekdays have bars at these times, given as HHMM. */
typedef struct {
    uint32_t seconds;
    const char *times;
} session;

static const session sessions[] = {
    {PT_HOUR, "0930 1000 1100 1200 1300 1400 1500"},
    {PT_HOUR, "0930 1030 1130 1230 1330 1430 1530 1600"},
    {PT_HOUR, "0900 1000 1100 1230 1300 1400"},
    {PT_HOUR, "0950 1000 1100 1200 1300 1400 1500"},
    {2 * PT_HOUR, "0930 1000 1200 1400"},
    {4 * PT_HOUR, "0930 1330"},
    {4 * PT_HOUR, "0000 0400 0800 1200 1600 2000"},
    {PT_DAY, "1600"},
};

/* The cause of the refusal, which a model for any timeframe must share; "" if there is none. */
static const char *refusal(const pt_timeframe *timeframe, uint32_t seconds) {
    pt_error err, unused;
    pt_code rc = pt_timeframe_check(timeframe, seconds, &err);
    if (rc != pt_timeframe_check(timeframe, 0, &unused)) ck_abort_msg("the verdicts differ");
    return rc ? pt_test_format("%s", err.message) : "";
}

static void add_accepted(pt_timeframe *timeframe, int64_t time, uint32_t seconds) {
    pt_timeframe_add(timeframe, time);
    const char *cause = timeframe->bars < FIRST_ANSWER ? "" : refusal(timeframe, seconds);
    if (*cause) ck_abort_msg("%s: %s", pt_time_format(time).text, cause);
}

static pt_timeframe steady(int64_t seconds) {
    pt_timeframe timeframe = {0};
    for (int i = 0; i < 400; i++) pt_timeframe_add(&timeframe, MONDAY + i * seconds);
    return timeframe;
}

START_TEST(sessions_pass_through_holidays_holes_and_changes_of_the_clocks) {
    const session *s = &sessions[_i];
    for (uint64_t seed = 0, random = 1; seed < 20; seed++) {
        pt_timeframe timeframe = {0};
        for (int64_t day = (int64_t)seed; day < 900; day++) {
            if (day % 7 > 4 || pt_random_below(&random, 25) == 0 || (day > 400 && day < 700))
                continue;
            int64_t midnight = MONDAY + day * PT_DAY + day / 100 % 2 * PT_HOUR;
            for (char *at = (char *)s->times; *at;) {
                long clock = strtol(at, &at, 10);
                add_accepted(&timeframe, midnight + clock / 100 * PT_HOUR + clock % 100 * 60,
                             s->seconds);
            }
        }
    }
}

START_TEST(a_thin_market_passes) {
    const double traded[] = {0.7, 0.4, 0.25};
    uint64_t random = 3;
    pt_timeframe timeframe = {0};
    for (int64_t minute = 0; timeframe.bars < 10000; minute++)
        if (pt_random_uniform(&random) < traded[_i])
            add_accepted(&timeframe, MONDAY + minute * PT_MINUTE, PT_MINUTE);
}

START_TEST(holidays_may_move_a_weeks_bar) {
    pt_timeframe timeframe = steady(7 * PT_DAY);
    const int days[] = {8, 6, 7, 5, 9, 10, 4, 14, 7};
    for (size_t i = 0; i < sizeof days / sizeof *days; i++)
        add_accepted(&timeframe, timeframe.newest + days[i] * PT_DAY, 7 * PT_DAY);
}

/* Gaps in minutes that come by turns after an hourly series, and the bar from which all fail. */
static const struct {
    int gaps[4], from;
    const char *cause;
} intruders[] = {
    {{240, 240, 240, 240}, 16, "the newest bars' timeframe is 4 hours, but the model's is 1 hour"},
    {{120, 120, 120, 120}, 16, "timeframe is 2 hours"},
    {{240, 1200, 240, 4080}, 16, "timeframe is 4 hours"},
    {{1440, 1440, 1440, 4320}, 16, "timeframe is 1 day"},
    {{30, 30, 30, 30}, 1, "timeframe is 30 minutes"},
    {{45, 45, 45, 45}, 1, "timeframe is 45 minutes"},
    {{5, 5, 5, 5}, 1, "timeframe is 5 minutes"},
    {{90, 90, 90, 90}, 16, "timeframe is 90 minutes"},
};

START_TEST(another_timeframe_is_refused_for_as_long_as_it_lasts) {
    pt_timeframe timeframe = steady(PT_HOUR);
    for (int i = 1; i < 200; i++) {
        pt_timeframe_add(&timeframe, timeframe.newest + intruders[_i].gaps[i % 4] * PT_MINUTE);
        const char *cause = refusal(&timeframe, PT_HOUR);
        if (i >= intruders[_i].from) pt_test_contains(cause, i < 16 ? "time" : intruders[_i].cause);
    }
}

static const struct {
    uint32_t seconds;
    int64_t gap;
    const char *cause;
} strangers[] = {
    {PT_HOUR, 1800, "comes 30 minutes after the one before it"},
    {PT_HOUR, 77 * PT_MINUTE, "does not fit a series whose timeframe is 1 hour"},
    {PT_HOUR, INT64_C(176) * 365 * PT_DAY, "the bar of 2190-12-09T15:00:00 comes more than a year"},
    {PT_HOUR, 7777, "does not fit"},
    {PT_HOUR, 130 * PT_MINUTE, "does not fit"},
    {PT_HOUR, PT_DAY + 7, "does not fit"},
    {PT_HOUR, 400 * PT_DAY, "more than a year"},
    {4 * PT_HOUR, 2 * PT_HOUR, "comes 2 hours after"},
    {PT_DAY, 14 * PT_HOUR, "comes 14 hours after"},
    {PT_DAY, 86 * PT_HOUR, "comes 86 hours after"},
    {7 * PT_DAY, PT_DAY, "comes 1 day after"},
};

START_TEST(a_newest_bar_that_is_not_of_the_series_is_refused) {
    pt_timeframe timeframe = steady(strangers[_i].seconds);
    pt_timeframe_add(&timeframe, timeframe.newest + strangers[_i].gap);
    pt_test_contains(refusal(&timeframe, strangers[_i].seconds), strangers[_i].cause);
}

START_TEST(a_far_date_stays_refused_when_bars_follow_it) {
    pt_timeframe timeframe = steady(PT_HOUR);
    pt_timeframe_add(&timeframe, timeframe.newest + 800 * PT_DAY);
    for (int i = 0; i < 16; i++) {
        pt_test_contains(refusal(&timeframe, PT_HOUR),
                         "2017-03-31T15:00:00 comes more than a year");
        pt_timeframe_add(&timeframe, timeframe.newest + PT_HOUR);
    }
    ck_assert_str_eq(refusal(&timeframe, PT_HOUR), "");
}

START_TEST(any_timeframe_is_one_from_a_minute_to_a_week) {
    pt_error err;
    for (int i = 0; i < 2; i++) {
        pt_timeframe timeframe = steady(i ? 30 : 31 * PT_DAY);
        ck_assert_int_eq(pt_timeframe_check(&timeframe, timeframe.seconds, &err), PT_OK);
        ck_assert_int_eq(pt_timeframe_check(&timeframe, 0, &err), PT_ERR_INVALID);
        pt_test_contains(err.message, "from a minute to a week");
    }
}

START_TEST(a_history_that_begins_with_daily_bars_has_the_timeframe_of_most) {
    pt_timeframe timeframe = steady(PT_DAY);
    for (int i = 0; i < 600; i++) pt_timeframe_add(&timeframe, timeframe.newest + PT_HOUR);
    ck_assert_str_eq(refusal(&timeframe, PT_HOUR), "");
}

START_TEST(every_prefix_of_the_real_markets_passes) {
    const char *folder = pt_test_data("markets");
    glob_t found;
    ck_assert_int_eq(glob(pt_test_format("%s/*.csv", folder), 0, NULL, &found), 0);
    glob(pt_test_format("%s/../bars/saved/mt4*.csv", folder), GLOB_APPEND, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        pt_bar_file file;
        pt_error err;
        pt_test_ok(pt_bar_file_read(&file, found.gl_pathv[i], NULL, &err) == PT_OK, &err);
        pt_timeframe timeframe = {0};
        for (size_t t = 0; t < file.count; t++)
            add_accepted(&timeframe, file.bars[t].time, (uint32_t)file.timeframe_seconds);
        pt_bar_file_free(&file);
    }
    globfree(&found);
}

#define COUNT_OF(table) (sizeof(table) / sizeof *(table))

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, sessions_pass_through_holidays_holes_and_changes_of_the_clocks, 0,
                        COUNT_OF(sessions));
    tcase_add_loop_test(tests, a_thin_market_passes, 0, 3);
    tcase_add_test(tests, holidays_may_move_a_weeks_bar);
    tcase_add_loop_test(tests, another_timeframe_is_refused_for_as_long_as_it_lasts, 0,
                        COUNT_OF(intruders));
    tcase_add_loop_test(tests, a_newest_bar_that_is_not_of_the_series_is_refused, 0,
                        COUNT_OF(strangers));
    tcase_add_test(tests, a_far_date_stays_refused_when_bars_follow_it);
    tcase_add_test(tests, any_timeframe_is_one_from_a_minute_to_a_week);
    tcase_add_test(tests, a_history_that_begins_with_daily_bars_has_the_timeframe_of_most);
    tcase_add_test(pt_test_with_data(), every_prefix_of_the_real_markets_passes);
}
