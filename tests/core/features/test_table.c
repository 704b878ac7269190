#include "base/random.h"
#include "core/features/table.h"
#include "core/model/base.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { BARS = 12000, MOST_VALUES = 4096 };

static pt_error err;

static pt_features read_features(const char *groups, pt_unit unit, uint32_t history) {
    json_t *json = groups ? json_loads(groups, 0, NULL) : NULL;
    pt_features features = {0};
    pt_test_ok(!pt_features_read(&features, json, unit, history, &err), &err);
    json_decref(json);
    return features;
}

static void expect_row_of(const pt_table *table, const pt_features *f, const pt_bar *bars,
                          size_t count) {
    pt_table *whole = pt_table_of(f, bars, count);
    float row[MOST_VALUES], expected[MOST_VALUES];
    pt_table_row(table, f, count - 1, row);
    pt_table_row(whole, f, count - 1, expected);
    ck_assert_mem_eq(row, expected, f->account_offset * sizeof(float));
    const pt_bar_units *units = pt_table_units(table, count - 1);
    const pt_bar_units *expected_units = pt_table_units(whole, count - 1);
    ck_assert_float_eq(units->step_bp, expected_units->step_bp);
    for (size_t i = 0; i < f->horizon_count; i++)
        ck_assert_float_eq(units->forecasts[i], expected_units->forecasts[i]);
    free(whole);
}

/* Whatever the steps, revisions and retries, the row has the bits of one pass over the bars. */
static void send_in_any_way(const pt_features *f, size_t count, int steps, uint64_t seed) {
    pt_bar *bars = pt_test_bars(BARS);
    pt_table *table = pt_table_init(malloc(pt_table_bytes(f, 1)), f, 1);
    pt_table_append(table, f, bars, count);
    for (int step = 0; step < steps; step++) {
        expect_row_of(table, f, bars, count);
        ck_assert_int_eq(pt_table_find_open(table, bars[count - 3].time), -1);
        ck_assert_int_eq(pt_table_find_open(table, bars[count].time), -1);
        bool two_open = pt_table_find_open(table, bars[count - 2].time) >= 0;
        size_t from = count - 1 - pt_random_below(&seed, two_open ? 2 : 1);
        size_t sent = 1 + pt_random_below(&seed, step % 10 ? 4 : 60);
        ck_assert_int_eq(pt_table_find_open(table, bars[from].time), from);
        bars[from].close = bars[from].low + pt_random_uniform(&seed) * 1e-4;
        pt_table_take_back(table, from);
        pt_table_append(table, f, bars + from, sent);
        count = from + sent;
    }
    free(table);
    free(bars);
}

START_TEST(any_way_of_sending_bars_gives_the_same_row) {
    static const uint32_t histories[] = {1, 2, 5, 40};
    pt_features features = read_features(NULL, PT_UNIT_BP, histories[_i]);
    send_in_any_way(&features, histories[_i] + 20, 200, (uint64_t)_i);
    pt_features_free(&features);
}

START_TEST(so_it_does_for_base_before_and_after_its_memory_is_full) {
    pt_model *base = pt_base_model(&err);
    pt_test_ok(base, &err);
    send_in_any_way(pt_model_features(base), _i ? 8300 : 64, 30, 1);
    pt_model_free(base);
}

START_TEST(a_row_is_each_group_in_turn_with_its_newest_bar_first) {
    pt_features f = read_features("[{\"name\":\"a\",\"values\":[\"volume\",\"hour\"]},"
                                  "{\"name\":\"b\",\"history\":1,\"values\":[\"weekday_flags\"]}]",
                                  PT_UNIT_BP, 3);
    pt_bar *bars = pt_test_bars(2); /* From a Monday's midnight. */
    bars[0].volume = 5000;
    bars[1].volume = 7000;
    pt_table *table = pt_table_of(&f, bars, 2);
    const float expected[] = {7, 1, 5, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0};
    float row[sizeof expected / sizeof *expected];
    ck_assert_uint_eq(f.account_offset, sizeof expected / sizeof *expected);
    pt_table_row(table, &f, 1, row);
    ck_assert_mem_eq(row, expected, sizeof expected);
    free(table);
    free(bars);
    pt_features_free(&f);
}

#define RSI(keys) "[{\"name\":\"a\",\"values\":[{\"type\":\"rsi\"" keys "}]}]"

START_TEST(a_table_serves_only_the_same_features_on_no_more_bars) {
    pt_features own = read_features(RSI(""), PT_UNIT_BP, 4);
    pt_features others[] = {
        read_features(RSI(""), PT_UNIT_BP, 3), read_features(RSI(""), PT_UNIT_BP, 5),
        read_features(RSI(",\"period\":15"), PT_UNIT_BP, 4),
        read_features(RSI(""), PT_UNIT_VOLATILITY, 4), read_features(NULL, PT_UNIT_BP, 4)};
    pt_table *table = pt_table_init(malloc(pt_table_bytes(&own, 1)), &own, 1);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        ck_assert_int_eq(pt_table_serves(table, &others[i]), i == 0);
        pt_features_free(&others[i]);
    }
    free(table);
    pt_features_free(&own);
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, any_way_of_sending_bars_gives_the_same_row, 0, 4);
    tcase_add_loop_test(tests, so_it_does_for_base_before_and_after_its_memory_is_full, 0, 2);
    tcase_add_test(tests, a_row_is_each_group_in_turn_with_its_newest_bar_first);
    tcase_add_test(tests, a_table_serves_only_the_same_features_on_no_more_bars);
}
