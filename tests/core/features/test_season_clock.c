#include "base/random.h"
#include "core/features/season_clock.h"
#include "tests/support/suite.h"

enum { WEEK = PT_SEASON_WEEK };

static pt_season_clock season_clock;
static pt_season_links links;

static void push(int64_t time) { pt_season_clock_push(&season_clock, &links, time); }
static int day_back(void) { return links.day_back[season_clock.place]; }
static int week_back(void) { return links.week_back[season_clock.place]; }

/* Five days of seven hourly bars. */
static void push_week(int64_t opening) {
    for (int bar = 0; bar < 35; bar++) push(opening + bar / 7 * PT_DAY + bar % 7 * PT_HOUR);
}

START_TEST(monday_follows_friday) {
    push_week(0);
    ck_assert_int_eq(day_back(), 7);
    ck_assert_int_eq(week_back(), 0);
    push(WEEK);
    ck_assert_int_eq(day_back(), 7);
    ck_assert_int_eq(week_back(), 35);
    ck_assert_int_eq(season_clock.timeframe, PT_HOUR);
}

START_TEST(a_session_keeps_its_links_when_the_clocks_change) {
    int shift = _i ? PT_HOUR : -PT_HOUR;
    push_week(0);
    push_week(WEEK);
    for (int bar = 0; bar < 7; bar++) {
        push(2 * WEEK + shift + bar * PT_HOUR);
        ck_assert_int_eq(day_back(), 7);
        ck_assert_int_eq(week_back(), 35);
    }
}

START_TEST(links_cross_a_hole_of_months) {
    push_week(0);
    push(30 * WEEK + PT_DAY);
    ck_assert_int_eq(week_back(), 35 - 7);
}

START_TEST(days_link_only_to_weeks_and_weeks_to_nothing) {
    for (int day = 0; day < 10; day++) push(day * PT_DAY + (day > 7) * PT_HOUR);
    ck_assert_int_eq(day_back(), 0);
    ck_assert_int_eq(week_back(), 7);
    season_clock = (pt_season_clock){0};
    for (int week = 0; week < 10; week++) push(week * WEEK + (week == 3) * PT_DAY);
    ck_assert_int_eq(day_back(), 0);
    ck_assert_int_eq(week_back(), 0);
}

static int searched(const int64_t *times, int newest, int period, int tries) {
    for (int ago = 1; ago <= newest && ago <= PT_SEASON_REACH; ago++) {
        int64_t age = times[newest] - times[newest - ago];
        if (age % period == 0 && age <= (int64_t)period * tries) return ago;
    }
    return 0;
}

START_TEST(links_are_those_of_a_plain_search_in_a_thin_market) {
    enum { COUNT = 2 * PT_SEASON_RING };
    static int64_t times[COUNT];
    const int timeframe = (const int[]){PT_MINUTE, 15 * PT_MINUTE, PT_HOUR}[_i];
    uint64_t seed = (uint64_t)_i;
    for (int t = 0; t < COUNT; t++) {
        int64_t steps = t % 4 ? 1 : 1 + (int64_t)pt_random_below(&seed, 9);
        times[t] = t ? times[t - 1] + steps * timeframe : -12345;
        push(times[t]);
        if (t < 2) continue;
        ck_assert_int_eq(day_back(), searched(times, t, PT_DAY, PT_CLOCK_DAYS));
        ck_assert_int_eq(week_back(), searched(times, t, WEEK, PT_CLOCK_WEEKS));
    }
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, monday_follows_friday);
    tcase_add_loop_test(tests, a_session_keeps_its_links_when_the_clocks_change, 0, 2);
    tcase_add_test(tests, links_cross_a_hole_of_months);
    tcase_add_test(tests, days_link_only_to_weeks_and_weeks_to_nothing);
    tcase_add_loop_test(tests, links_are_those_of_a_plain_search_in_a_thin_market, 0, 3);
}
