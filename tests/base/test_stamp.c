#include "base/stamp.h"
#include "base/times.h"
#include "tests/support/suite.h"

#define MIDNIGHT "2024-03-05T00:00:00"
#define EVENING "2024-03-05T21:30:00"

static const struct {
    const char *text, *time;
    pt_reading reading;
    int32_t zone_seconds;
} spellings[] = {
    {.text = "2024-03-05", MIDNIGHT},
    {.text = "2024/3/5", MIDNIGHT},
    {.text = "20240305", MIDNIGHT},
    {.text = "Mar 05, 2024", MIDNIGHT},
    {.text = "5-MAR-24", MIDNIGHT},
    {.text = "Tuesday, March 5th, 2024", MIDNIGHT},
    {.text = "2024年3月5日", MIDNIGHT},
    {.text = "2024-03-04 24:00", MIDNIGHT},
    {.text = "2024-03-05 12-AM", MIDNIGHT},
    {.text = "2024.03.05 21:30", EVENING},
    {.text = "2024-03-05t21:30:00.000000000z", EVENING},
    {.text = "20240305 213000", EVENING},
    {.text = "2024.3.5 21:30:0", EVENING},
    {.text = "20240305T2130", EVENING},
    {.text = "202403052130", EVENING},
    {.text = "20240305213000", EVENING},
    {.text = "5 March 2024 9:30\u202fp.m.", EVENING},
    {.text = "Tue Mar  5 21:30:00 2024", EVENING},
    {"21:30 05.03.2024", EVENING, PT_READ_DMY, 0},
    {"2024-03-05T21:30:00+09:00", EVENING, PT_READ_YMD, 9 * PT_HOUR},
    {"2024-03-05 21:30:00 -0330 NST", EVENING, PT_READ_YMD, -12600},
    {"Tue Mar 05 2024 21:30:00 GMT+0100 (CET)", EVENING, PT_READ_YMD, PT_HOUR},
    {"20240305 21:30:00 US/Eastern", EVENING, PT_READ_YMD, PT_ZONE_NAMED},
    {"05.03.2024 21:30:00.000 GMT+2", EVENING, PT_READ_DMY, 2 * PT_HOUR},
    {"3/5/24 9:30:00 PM", EVENING, PT_READ_MDY, 0},
    {"3/5/99", "1999-03-05T00:00:00", PT_READ_MDY, 0},
    {"240305", MIDNIGHT, PT_READ_YMD, 0},
    {"1709674200", EVENING, PT_READ_COUNT, 0},
    {"1709674200.0", EVENING, PT_READ_COUNT, 0},
    {"1709674200000", EVENING, PT_READ_COUNT, 0},
    {"1709674200000000", EVENING, PT_READ_COUNT, 0},
    {"1709674200000000000", EVENING, PT_READ_COUNT, 0},
    {"1.709674200000000000e+09", EVENING, PT_READ_COUNT, 0},
    {"45356,89583", EVENING, PT_READ_COUNT, 0},
};

START_TEST(reads_the_usual_spellings) {
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        pt_stamp stamp;
        int64_t time;
        ck_assert_msg(pt_stamp_parse(spellings[i].text, &stamp) &&
                          pt_stamp_time(&stamp, spellings[i].reading, &time),
                      "%s", spellings[i].text);
        ck_assert_str_eq(pt_time_format(time).text, spellings[i].time);
        ck_assert_int_eq(stamp.zone_seconds, spellings[i].zone_seconds);
    }
}

START_TEST(refuses_what_is_no_date) {
    const char *texts[] = {"",
                           "12",
                           "1.0897",
                           "2024-13-05",
                           "31/31/2024",
                           "Foo 5 2024",
                           "Mar Mar 2024",
                           "2024-03-05 21:61",
                           "2024-03-05 21.5",
                           "2024-03-05 13:00 PM",
                           "2024-03-05 21:30 x",
                           "1.70967E+12",
                           "1e400"};
    pt_stamp stamp;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        ck_assert_msg(!pt_stamp_parse(texts[i], &stamp), "%s", texts[i]);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, reads_the_usual_spellings);
    tcase_add_test(tests, refuses_what_is_no_date);
}
