#include "base/random.h"
#include "core/features/table.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { BARS = 9000, LEVEL = 0, CHANGE, DISTANCE, MISSING, WIDTH };

#define INPUT(keys) "{\"type\":\"input\"," keys "}"
#define X(scaling) INPUT("\"name\":\"x\",\"scaling\":\"" scaling "\"")
#define X_LEVEL INPUT("\"name\":\"x\",\"center\":10,\"scale\":2,\"reach\":100")

static pt_error err;
static pt_features features;
static pt_bar *bars;
static double x[BARS];

static pt_code read_values(pt_features *f, const char *values) {
    json_t *json =
        json_loads(pt_test_format("[{\"name\":\"a\",\"values\":[%s]}]", values), 0, NULL);
    *f = (pt_features){0};
    const pt_code rc = pt_features_read(f, json, PT_UNIT_BP, 2, &err);
    json_decref(json);
    return rc;
}

static void start(void) {
    pt_test_ok(!read_values(&features, X_LEVEL "," X("change") "," X("distance") "," X("missing")),
               &err);
    bars = pt_test_bars(BARS);
    for (size_t t = 0; t < BARS; t++) bars[t].inputs = &x[t];
}

static void finish(void) {
    free(bars);
    pt_features_free(&features);
}

/* Of bar `last`, for one who has the bars from `first` on. */
static float value(size_t column, size_t first, size_t last) {
    pt_table *table = pt_table_of(&features, bars + first, last + 1 - first);
    const float y = pt_table_values(table, 0, last - first)[column];
    free(table);
    return y;
}

START_TEST(each_scaling_gives_its_value) {
    memcpy(x, (double[]){10, 14, NAN, 10, 1e308, -1e308}, 6 * sizeof *x);
    ck_assert_float_eq(value(CHANGE, 0, 0), 0);
    ck_assert_float_eq_tol(value(LEVEL, 0, 1), asinhf(2), 1e-6);
    ck_assert_float_eq_tol(value(CHANGE, 0, 1), asinhf(1 / 1.48f), 1e-6);
    ck_assert_float_eq(value(MISSING, 0, 1), 0);
    ck_assert(value(LEVEL, 0, 2) == 0 && value(CHANGE, 0, 2) == 0 && value(MISSING, 0, 2) > 0);
    ck_assert_float_gt(value(DISTANCE, 0, 2), 0);
    ck_assert_float_eq_tol(value(CHANGE, 0, 3), -asinhf(1 / 1.48f), 1e-6);
    for (size_t column = LEVEL; column <= DISTANCE; column++)
        ck_assert(value(column, 0, 4) > 1 && value(column, 0, 5) < -0.5 &&
                  value(column, 0, 5) >= -3);
}

/* A walk, one with wild tails, one that stands still for long, and one with long gaps. */
static void draw(int kind, uint64_t seed) {
    double level = 1e6;
    for (size_t t = 0; t < BARS; t++) {
        double step = pt_random_normal(&seed);
        if (kind == 1) step /= pt_random_uniform(&seed);
        const bool quiet = t % 4500 > 700 && t % 4500 < 4400;
        x[t] = level += kind == 2 && quiet ? 0 : step;
        if (kind == 3 && quiet) x[t] = NAN;
    }
}

START_TEST(bars_beyond_those_wanted_change_nothing) {
    draw(_i % 4, (uint64_t)_i);
    ck_assert_uint_le(features.bars_wanted, PT_VOLATILITY_BARS);
    ck_assert_uint_eq(features.bars_needed, 2);
    pt_table *whole = pt_table_of(&features, bars, BARS);
    for (size_t last = BARS - 1; last > features.bars_wanted; last -= last > 8850 ? 11 : 397)
        for (size_t column = CHANGE; column <= DISTANCE; column++)
            ck_assert_float_eq_tol(value(column, last + 1 - features.bars_wanted, last),
                                   pt_table_values(whole, 0, last)[column], 2e-4);
    free(whole);
}

START_TEST(a_drifting_input_reads_alike_in_any_unit) {
    draw(0, 1);
    const float change = value(CHANGE, 0, 999), distance = value(DISTANCE, 0, 999);
    for (size_t t = 0; t < BARS; t++) x[t] = (x[t] - 5) * 1e-9;
    ck_assert_float_eq_tol(value(CHANGE, 0, 999), change, 1e-5);
    ck_assert_float_eq_tol(value(DISTANCE, 0, 999), distance, 1e-5);
}

START_TEST(a_stream_that_is_revised_has_the_bits_of_a_file) {
    draw(_i, 7);
    pt_table *stream = pt_table_init(malloc(pt_table_bytes(&features, 1)), &features, 1);
    pt_table *whole = pt_table_of(&features, bars, 900);
    pt_table_append(stream, &features, bars, 1);
    for (size_t t = 1; t < 900; t++) {
        pt_bar wrong = bars[t];
        wrong.inputs = &(double){-7};
        pt_table_append(stream, &features, &wrong, 1);
        pt_table_take_back(stream, t);
        pt_table_append(stream, &features, &bars[t], 1);
        float row[2 * WIDTH], expected[2 * WIDTH];
        pt_table_row(stream, &features, t, row);
        pt_table_row(whole, &features, t, expected);
        ck_assert_mem_eq(row, expected, sizeof row);
    }
    free(whole);
    free(stream);
}

START_TEST(a_level_beyond_its_reach_is_out_of_range_for_a_while) {
    x[10] = 110, x[20] = 111, x[21] = NAN;
    pt_table *table = pt_table_of(&features, bars, 60);
    for (size_t t = 0; t < 60; t++)
        ck_assert_int_eq(pt_table_units(table, t)->strange_input, t >= 20 && t < 44);
    free(table);
}

START_TEST(inputs_are_numbered_by_their_first_use) {
    pt_features f;
    pt_test_ok(!read_values(&f, INPUT("\"name\":\"b\"") ",\"hour\"," X("change") "," INPUT(
                                    "\"name\":\"b\",\"scaling\":\"missing\"")),
               &err);
    ck_assert_uint_eq(f.inputs.count, 2);
    ck_assert_str_eq(f.inputs.names[1], "x");
    ck_assert(f.all[2].input.index == 1 && f.all[3].input.index == 0);
    pt_features_free(&f);
}

static const char *const faults[][2] = {
    {"\"input\"", "needs a name"},
    {INPUT("\"name\":\"a,b\""), "without a comma"},
    {INPUT("\"name\":\"a\\nb\""), "\"name\" must be"},
    {INPUT("\"name\":\"a\",\"scale\":0"), "\"scale\" must be"},
    {INPUT("\"name\":\"a\",\"timeframe\":60") "," INPUT("\"name\":\"a\",\"timeframe\":300"),
     "has two timeframes"},
    {X("log"), "\"scaling\" must be"},
};

START_TEST(a_bad_input_is_refused) {
    pt_features f;
    ck_assert_int_ne(read_values(&f, faults[_i][0]), PT_OK);
    pt_test_contains(err.message, faults[_i][1]);
    pt_features_free(&f);
}

START_TEST(too_many_inputs_are_refused) {
    const char *values = "\"hour\"";
    for (int i = 0; i <= PT_MOST_INPUTS; i++)
        values = pt_test_format("%s," INPUT("\"name\":\"x%d\""), values, i);
    pt_features f;
    ck_assert_int_eq(read_values(&f, values), PT_ERR_TOO_LARGE);
    pt_features_free(&f);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, start, finish);
    tcase_add_test(tests, each_scaling_gives_its_value);
    tcase_add_loop_test(tests, bars_beyond_those_wanted_change_nothing, 0, 8);
    tcase_add_test(tests, a_drifting_input_reads_alike_in_any_unit);
    tcase_add_loop_test(tests, a_stream_that_is_revised_has_the_bits_of_a_file, 0, 4);
    tcase_add_test(tests, a_level_beyond_its_reach_is_out_of_range_for_a_while);
    tcase_add_test(tests, inputs_are_numbered_by_their_first_use);
    tcase_add_loop_test(tests, a_bad_input_is_refused, 0, sizeof faults / sizeof *faults);
    tcase_add_test(tests, too_many_inputs_are_refused);
}
