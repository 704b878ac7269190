#include <time.h>

#include "base/random.h"
#include "base/stamp.h"
#include "base/times.h"
#include "tests/support/suite.h"

START_TEST(the_calendar_agrees_with_the_c_library) {
    uint64_t random = 1;
    for (int i = 0; i < 5000; i++) {
        time_t time = (time_t)pt_random_below(&random, 20000000000) - 10000000000;
        struct tm parts;
        char text[32];
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&time, &parts));
        int64_t read;
        if (strcmp(pt_time_format(time).text, text) != 0 || !pt_time_parse(text, &read) ||
            read != time || pt_time_split(time).weekday != parts.tm_wday)
            ck_abort_msg("%s", text);
    }
}

START_TEST(options_take_only_dates_that_cannot_be_misread) {
    int64_t time;
    ck_assert(pt_time_parse("2024.02.29 12:30", &time));
    ck_assert_int_eq(time, 1709209800);
    const char *refused[] = {"",           "2023-02-29",           "1900-02-29",
                             "01/02/2024", "2024-01-01T00:00:00Z", "2024-01-01 25:00",
                             "2024",       "2024-01-01x"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        ck_assert_msg(!pt_time_parse(refused[i], &time), "%s", refused[i]);
}

START_TEST(spans_use_the_largest_whole_unit) {
    ck_assert_str_eq(pt_time_format_span(3600).text, "1 hour");
    ck_assert_str_eq(pt_time_format_span(5400).text, "90 minutes");
    ck_assert_str_eq(pt_time_format_span(604800).text, "7 days");
    ck_assert_str_eq(pt_time_format(INT64_MIN).text, "-9223372036854775808");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_calendar_agrees_with_the_c_library);
    tcase_add_test(tests, options_take_only_dates_that_cannot_be_misread);
    tcase_add_test(tests, spans_use_the_largest_whole_unit);
}
