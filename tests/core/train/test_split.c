#include "base/random.h"
#include "base/times.h"
#include "core/train/split.h"
#include "tests/support/suite.h"

enum { BARS = 2301, NEEDED = 300 }; /* 2,000 can be decided on, from bar 299. */

static pt_bar bars[BARS];
static pt_bar_file file = {.bars = bars, .count = BARS};
static pt_split_needs needs = {NEEDED, 2, 200, 50};
static pt_split parts;
static pt_seen seen;
static pt_error err;

static int64_t at(int64_t bar) { return bar < 0 ? PT_NO_DATE : 1600000000 + bar * PT_HOUR; }

/* The dates are bars' numbers, or -1 for none. */
static pt_code split(int64_t from, int64_t validate, int64_t test, int64_t to) {
    for (int64_t t = 0; t < BARS; t++) bars[t].time = at(t);
    pt_dates dates = {at(from), at(validate), at(test), at(to)};
    return pt_split_by_time(&parts, &file, needs, &dates, &seen, &err);
}

static void expect_starts(size_t training, size_t validation, size_t test) {
    ck_assert_uint_eq(parts.training.first, training);
    ck_assert_uint_eq(parts.validation.first, validation);
    ck_assert_uint_eq(parts.test.first, test);
}

START_TEST(dates_left_out_share_what_remains) {
    pt_test_ok(!split(-1, -1, -1, -1), &err);
    expect_starts(299, 1699, 1999);
    ck_assert_uint_eq(parts.test.end, 2299);
    pt_test_ok(!split(-1, 1299, -1, -1), &err);
    expect_starts(299, 1299, 1799);
    pt_test_ok(!split(500, -1, 1350, -1), &err);
    expect_starts(500, 1200, 1350);
}

START_TEST(no_outcome_reaches_into_the_next_part) {
    uint64_t random = 1;
    int accepted = 0;
    needs.gap = _i ? 24 : 2;
    for (int i = 0; i < 2000; i++) {
        int64_t dates[4];
        for (int k = 0; k < 4; k++)
            dates[k] = pt_random_below(&random, 2) ? -1 : (int64_t)pt_random_below(&random, 2600);
        if (split(dates[0], dates[1], dates[2], dates[3]) != PT_OK) continue;
        accepted++;
        ck_assert_uint_ge(parts.training.first, NEEDED - 1);
        ck_assert_uint_le(parts.training.end + needs.gap, parts.validation.first);
        if (pt_part_size(&parts.validation))
            ck_assert_uint_le(parts.validation.end + needs.gap, parts.test.first);
        ck_assert_uint_le(parts.test.first, parts.test.end);
        ck_assert_uint_le(parts.test.end + 2, BARS);
    }
    ck_assert_int_gt(accepted, 200);
}

START_TEST(validation_is_waived_only_on_purpose) {
    ck_assert_int_eq(split(-1, 2500, -1, -1), PT_ERR_MORE_BARS);
    pt_test_contains(err.message, "the validation part has 0 to decide on and needs 50");
    pt_test_contains(err.message, pt_test_format("end at %s", pt_time_format(at(BARS - 1)).text));
    pt_test_ok(!split(-1, 1000, -1, 1000), &err);
    ck_assert_uint_eq(pt_part_size(&parts.validation) + pt_part_size(&parts.test), 0);
}

START_TEST(bad_dates_and_short_files_are_named) {
    ck_assert_int_eq(split(-1, 1500, 1400, -1), PT_ERR_USAGE);
    pt_test_contains(err.message, "--test-from is before --validate-from");
    file.count = 401;
    ck_assert_int_eq(split(-1, -1, -1, -1), PT_ERR_MORE_BARS);
    pt_test_contains(err.message, "the training part has 31 to decide on and needs 200");
    file.count = 1;
    ck_assert_int_eq(split(-1, -1, -1, -1), PT_ERR_MORE_BARS);
}

START_TEST(what_a_resumed_model_saw_is_never_held_out) {
    seen = (pt_seen){(pt_seen_range[]){{false, at(0), at(1900)}, {true, at(1900), at(2100)}}, 2,
                     false};
    pt_test_ok(!split(-1, -1, -1, -1), &err);
    expect_starts(299, 1900, 2100);
    ck_assert(split(-1, 1800, 2100, -1));
    pt_test_contains(err.message, "has seen bars after --validate-from");
    ck_assert(split(-1, 1900, 2000, -1));
    pt_test_contains(err.message, "has seen bars after --test-from");
    seen.ranges[1] = (pt_seen_range){false, at(1900), at(2290)};
    ck_assert_int_eq(split(-1, -1, -1, -1), PT_ERR_MORE_BARS);
    pt_test_contains(err.message,
                     pt_test_format("trained on those up to %s", pt_time_format(at(2290)).text));
}

START_TEST(the_record_gathers_each_range_once) {
    pt_test_ok(!split(-1, 1900, 2100, -1), &err);
    json_t *first = pt_split_seen(&parts, NULL), *same = pt_split_seen(&parts, first);
    ck_assert(json_equal(same, first));
    pt_test_ok(!split(1000, 2000, 2200, -1), &err);
    json_t *more = pt_split_seen(&parts, first);
    ck_assert_uint_eq(json_array_size(more), 4);
    ck_assert(json_equal(json_array_get(more, 0), json_array_get(first, 0)));
    json_decref(more);
    json_decref(same);
    json_decref(first);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, dates_left_out_share_what_remains);
    tcase_add_loop_test(tests, no_outcome_reaches_into_the_next_part, 0, 2);
    tcase_add_test(tests, validation_is_waived_only_on_purpose);
    tcase_add_test(tests, bad_dates_and_short_files_are_named);
    tcase_add_test(tests, what_a_resumed_model_saw_is_never_held_out);
    tcase_add_test(tests, the_record_gathers_each_range_once);
}
