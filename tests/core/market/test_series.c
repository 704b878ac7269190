/* A user's own inputs: further columns, and the closes of another file. */
#include <time.h>

#include "base/random.h"
#include "base/times.h"
#include "core/market/bar_file.h"
#include "tests/support/bar_text.h"
#include "tests/support/suite.h"

static const char table[] = "time,open,high,low,close,Funding,news,Adj Close,flow,note\n"
                            "2024-03-15,2,3,1,2,-1e-4,TRUE,2,,a\n"
                            "2024-03-13,8,12,4,8,0.01%,false,2,\"1,500\",b\n"
                            "2024-03-16,,,,,9,9,9,9,c\n"
                            "2024-03-14,2,3,1,2,null,1,2,7,d\n";

static pt_code parse(pt_bar_file *file, const char *inputs, pt_error *err) {
    return pt_test_parse_bars(file, table, strlen(table), &(pt_bar_options){.inputs = inputs}, err);
}

START_TEST(inputs_stay_with_their_bars) {
    const double expected[][4] = {{1500, 1e-4, 0, 2}, {7, NAN, 1, 2}, {NAN, -1e-4, 1, 2}};
    pt_bar_file file;
    pt_error err;
    pt_test_ok(!parse(&file, "flow, funding ,news", &err) &&
                   !pt_bar_file_join(&file, "self", &file, &err),
               &err);
    ck_assert(file.count == 3 && file.input_count == 4);
    ck_assert_str_eq(file.input_names[1], "funding");
    for (size_t t = 0; t < 3; t++)
        for (size_t i = 0; i < 4; i++) {
            double value = file.bars[t].inputs[i];
            ck_assert(isnan(expected[t][i]) ? isnan(value) : value == expected[t][i]);
        }
    pt_test_contains(file.summary, "inputs: flow, funding, news\nnot used: note\n");
    ck_assert_int_eq(pt_bar_file_join(&file, "flow", &file, &err), PT_ERR_USAGE);
    pt_bar_file_free(&file);
}

static const char *const refusals[][2] = {
    {"flow,oi", "no column is named \"oi\"; the file has time, open, high, low, close, Funding, "
                "news, Adj Close, flow, note"},
    {"note", "line 2: the input note, \"a\", is not a number"},
    {"flow,flow", "the input flow is named twice"},
    {"flow,,news", "an input's name must have 1 to 63 bytes"},
};

START_TEST(a_bad_input_is_refused_by_name) {
    pt_bar_file file;
    pt_error err;
    ck_assert_int_ne(parse(&file, refusals[_i][0], &err), PT_OK);
    pt_test_contains(err.message, refusals[_i][1]);
}

/* With holes. Each close is the time at which it was known. */
static pt_bar_file random_file(uint64_t *random) {
    static const int64_t timeframes[] = {5 * PT_MINUTE, 45 * PT_MINUTE, PT_HOUR, 4 * PT_HOUR,
                                         PT_DAY};
    pt_bar_file file = {.count = 200, .timeframe_seconds = timeframes[pt_random_below(random, 5)]};
    file.bars = calloc(file.count, sizeof *file.bars);
    int64_t time = (int64_t)pt_random_below(random, 20) * 30 * PT_MINUTE;
    for (pt_bar *bar = file.bars; bar < file.bars + file.count; bar++) {
        *bar = (pt_bar){.time = time, .close = (double)(time + file.timeframe_seconds)};
        time += file.timeframe_seconds * (pt_random_below(random, 8) ? 1 : 7);
    }
    return file;
}

START_TEST(a_joined_close_is_the_latest_that_was_known) {
    for (uint64_t trial = 0, random = 9; trial < 200; trial++) {
        pt_bar_file file = random_file(&random), other = random_file(&random);
        pt_error err;
        pt_test_ok(pt_bar_file_join(&file, "other", &other, &err) == PT_OK, &err);
        for (const pt_bar *bar = file.bars; bar < file.bars + file.count; bar++) {
            double latest = NAN;
            for (size_t t = 0; t < other.count; t++)
                if (other.bars[t].close <= bar->close) latest = other.bars[t].close;
            if (isnan(latest) ? !isnan(*bar->inputs) : *bar->inputs != latest)
                ck_abort_msg("trial %d: %g instead of %g", (int)trial, *bar->inputs, latest);
        }
        pt_bar_file_free(&file);
        pt_bar_file_free(&other);
    }
}

static pt_bar_file file_of(size_t count, int64_t first, int64_t step) {
    pt_bar_file file = {calloc(count, sizeof(pt_bar)), count, .timeframe_seconds = step};
    for (size_t t = 0; t < count; t++) file.bars[t].time = first + (int64_t)t * step;
    return file;
}

/* Months or quarters, dated up to three days late, as by their first trading day. Whatever their
 * usual gap, a close comes no sooner than the calendar's end, and no later than the next bar. */
START_TEST(long_bars_close_when_their_months_are_over) {
    enum { COUNT = 24 };
    const int months = _i % 2 ? 3 : 1;
    uint64_t random = (uint64_t)_i;
    pt_bar_file other = file_of(COUNT, 0, 0), days = file_of(2300, 0, PT_DAY);
    int64_t starts[COUNT + 1];
    for (int t = 0; t <= COUNT; t++)
        starts[t] = timegm(&(struct tm){.tm_year = 70, .tm_mon = t * months, .tm_mday = 1});
    for (size_t t = 0; t < COUNT; t++)
        other.bars[t] =
            (pt_bar){starts[t] + (int64_t)pt_random_below(&random, 4) * PT_DAY, .close = (double)t};
    other.timeframe_seconds = (int64_t)(months == 1 ? 28 + _i / 2 : 89 + _i / 2) * PT_DAY;
    pt_error err;
    pt_test_ok(pt_bar_file_join(&days, "other", &other, &err) == PT_OK, &err);
    for (const pt_bar *day = days.bars; day < days.bars + days.count; day++) {
        const int known = isnan(*day->inputs) ? 0 : (int)*day->inputs + 1;
        if (starts[known] > day->time + PT_DAY ||
            (known + 1 < COUNT && other.bars[known + 1].time <= day->time + PT_DAY))
            ck_abort_msg("day %d knows %d bars", (int)(day - days.bars), known);
    }
    pt_bar_file_free(&days);
    pt_bar_file_free(&other);
}

START_TEST(irregular_values_count_at_once_and_irregular_bars_are_refused) {
    uint64_t random = 3;
    pt_bar_file hours = file_of(2000, 0, PT_HOUR), news = file_of(40, 0, 5599);
    for (size_t t = 1; t < news.count; t++) {
        const int64_t gap = 1 + (int64_t)pt_random_below(&random, 4 * PT_DAY);
        news.bars[t] = (pt_bar){news.bars[t - 1].time + gap, .close = (double)t};
    }
    pt_error err;
    pt_test_ok(pt_bar_file_join(&hours, "news", &news, &err) == PT_OK, &err);
    ck_assert_uint_eq(hours.input_timeframes[0], 0);
    for (const pt_bar *bar = hours.bars; bar < hours.bars + hours.count; bar++) {
        const size_t known = pt_bars_find(news.bars, news.count, bar->time + PT_HOUR);
        if (*bar->inputs != (double)(known - 1)) ck_abort_msg("at %d", (int)(bar - hours.bars));
    }
    news.bars[7].high = 1;
    ck_assert_int_eq(pt_bar_file_join(&hours, "ticks", &news, &err), PT_ERR_INVALID);
    pt_test_contains(err.message, "the input ticks: its bars have no timeframe");
    pt_bar_file_free(&hours);
    pt_bar_file_free(&news);
}

START_TEST(a_days_short_first_bar_sees_no_further_than_its_end) {
    pt_bar own[] = {{.time = 1800}, {.time = 3600}};
    pt_bar others[] = {{.time = 1800, .close = 1}, {.time = 3600, .close = 2}};
    pt_bar_file file = {.bars = own, .count = 2, .timeframe_seconds = 3600};
    const pt_bar_file other = {.bars = others, .count = 2, .timeframe_seconds = 1800};
    ck_assert_int_eq(pt_bar_file_join(&file, "other", &other, &(pt_error){0}), PT_OK);
    ck_assert(*own[0].inputs == 1 && *own[1].inputs == 2);
    file.bars = NULL;
    pt_bar_file_free(&file);
}

#define NEW_YORK                                                                                   \
    "2024-03-10 00:00-05:00,2024-03-10 01:00-05:00,2024-03-10 03:00-04:00,2024-03-10 04:00-04:00"
#define TOKYO "2024-03-10 14:00+09:00,2024-03-10 15:00+09:00,2024-03-10 16:00+09:00"
#define DAYS "2024-11-02 00:00-04:00,2024-11-03 00:00-04:00,2024-11-04 00:00-05:00"
#define EASTERN "2024-03-10 00:00 EST,2024-03-10 01:00 EST,2024-03-10 03:00 EDT"

/* The other file's closes count its rows from 1. */
static const struct {
    const char *times, *others, *expected;
} clocks[] = {
    {TOKYO, NEW_YORK, "1 2 3"},
    {NEW_YORK, TOKYO, "1 2 3 3"},
    {"1710046800,1710050400,1710054000", NEW_YORK, "1 2 3"},
    {"2024-03-10 04:00Z,2024-03-10 05:00Z", TOKYO, "nan 1"},
    {"2024-11-02 00:00+09:00,2024-11-03 00:00+09:00", DAYS, "nan 1"},
    {"2024-11-04 03:00Z,2024-11-04 04:00Z", DAYS, "1 2"}, /* A day of 25 hours. */
    {DAYS, DAYS, "1 2 3"},
    {EASTERN, EASTERN, "1 2 3"},
    {EASTERN, "2024-03-10 00:00 est,2024-03-10 01:00 est", "1 2 2"},
    {EASTERN, "2024-03-10 00:00 JST,2024-03-10 01:00 JST", "are in different zones"},
    {EASTERN, "2024-03-10 01:00 EST,2024-03-10 02:00 EST,2024-03-10 03:00 EST",
     "are in different zones"},
    {EASTERN, NEW_YORK, "are in different zones"},
    {NEW_YORK, EASTERN, "are in different zones"},
};

static pt_bar_file file_at(const char *times, const pt_bar_options *options) {
    char *text = pt_test_format("time,value\n"), *rest = pt_test_format("%s", times);
    for (int row = 1; rest; row++)
        text = pt_test_format("%s%s,%d\n", text, strsep(&rest, ","), row);
    pt_bar_file file;
    pt_error err;
    pt_test_ok(!pt_test_parse_bars(&file, text, strlen(text), options, &err), &err);
    return file;
}

/* The joined values, or the error. */
static const char *joined(const char *times, const char *others, bool utc, double shift_hours) {
    pt_bar_options options = {.utc = utc, .shift_hours = NAN, .values_too = true};
    pt_bar_file other = file_at(others, &options);
    options.shift_hours = shift_hours;
    pt_bar_file file = file_at(times, &options);
    pt_error err;
    const pt_code rc = pt_bar_file_join(&file, "other", &other, &err);
    const char *text = pt_test_format("%s", rc ? err.message : "");
    for (size_t t = 0; !rc && t < file.count; t++)
        text = pt_test_format("%s%s%g", text, t ? " " : "", *file.bars[t].inputs);
    pt_bar_file_free(&file);
    pt_bar_file_free(&other);
    return text;
}

START_TEST(zones_are_joined_by_the_instant_or_refused) {
    const char *times = clocks[_i].times, *others = clocks[_i].others;
    const char *plain = joined(times, others, false, NAN);
    pt_test_contains(plain, clocks[_i].expected);
    if (strstr(times, "EST") || strstr(others, "EST")) return;
    ck_assert_str_eq(joined(times, others, true, NAN), plain);
    ck_assert_str_eq(joined(times, others, false, 7), plain);
}

START_TEST(bars_that_their_offsets_put_out_of_order_need_utc) {
    const char *times = "2024-11-03 04:00Z,2024-11-03 05:00Z,2024-11-03 06:00Z";
    const char *others = "2024-11-03 01:30-04:00,2024-11-03 01:00-05:00";
    pt_test_contains(joined(times, others, false, NAN), "no later than the one before");
    ck_assert_str_eq(joined(times, others, true, NAN), "nan 1 2");
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, inputs_stay_with_their_bars);
    tcase_add_loop_test(tests, a_bad_input_is_refused_by_name, 0,
                        sizeof refusals / sizeof *refusals);
    tcase_add_test(tests, a_joined_close_is_the_latest_that_was_known);
    tcase_add_loop_test(tests, zones_are_joined_by_the_instant_or_refused, 0,
                        sizeof clocks / sizeof *clocks);
    tcase_add_test(tests, bars_that_their_offsets_put_out_of_order_need_utc);
    tcase_add_loop_test(tests, long_bars_close_when_their_months_are_over, 0, 8);
    tcase_add_test(tests, irregular_values_count_at_once_and_irregular_bars_are_refused);
    tcase_add_test(tests, a_days_short_first_bar_sees_no_further_than_its_end);
}
