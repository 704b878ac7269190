/* A model that starts from base forecasts exactly as base does, until it is trained. */
#include <math.h>

#include "core/forecast/forecaster.h"
#include "core/model/base.h"
#include "core/train/design.h"
#include "tests/support/suite.h"
#include "tests/support/trading.h"

enum { BARS = 700, ROOM = 16384 };

static pt_error err;
static pt_preset preset;

static void load(const char *name, const char *key, const char *value) {
    pt_test_ok(!pt_preset_load(&preset, name, &err), &err);
    pt_test_ok(!pt_settings_set(pt_preset_keys, &preset, key, value, &err), &err);
}

static void release(void) { pt_preset_free(&preset); }

/* Takes over the model, and writes its forecast head's output on the last bar. */
static void run(pt_model *model, float *output) {
    pt_test_ok(model, &err);
    pt_device *device = pt_device_open(&(pt_device_options){.backend = "cpu"}, &err);
    pt_forecaster f;
    pt_test_ok(!pt_forecaster_open(&f, model, PT_HEAD_FORECASTS, device, &err), &err);
    pt_bar *bars = pt_test_bars(BARS);
    pt_table *table = pt_table_of(f.features, bars, BARS);
    float row[ROOM] = {0};
    pt_table_row(table, f.features, BARS - 1, row);
    pt_test_ok(!pt_forecaster_run(&f, row, 1, output, &err), &err);
    free(table);
    free(bars);
    pt_forecaster_close(&f);
    pt_device_close(device);
    pt_model_free(model);
}

START_TEST(each_horizon_starts_as_the_nearest_of_base) {
    enum { SIZE = PT_PRICES * PT_FORECAST_LEVELS };
    static const size_t nearest[] = {0, 1, 1, 2, 2};
    load(_i ? "long" : "default", "forecasts.horizons", "24,1,100,5,3,5");
    float base[ROOM], own[ROOM];
    run(pt_base_model(&err), base);
    run(pt_design_model(&preset, 3600, 1, &err), own);
    for (size_t i = 0; i < 5 * SIZE; i++)
        ck_assert_float_eq_tol(own[i], base[nearest[i / SIZE] * SIZE + i % SIZE], 1e-5f);
}

static const struct {
    const char *key, *value, *message;
} faults[] = {
    {"forecasts.horizons", "1,0", "--horizons: \"1,0\" is not a list"},
    {"forecasts.horizons", "1,,5", "is not a list"},
    {"forecasts.horizons", "1,2,3,4,5,6,7,8,9", "up to 8 numbers"},
    {"forecasts.read", "[held]", "a forecast layer must not depend on the account"},
    {"forecasts.read", "[nothing]", "no earlier layer or group of features is named \"nothing\""},
    {"market.unit", "bp", "this body needs the unit \"volatility\""},
    {"features", "[{name: bars, values: [rsi, sma]}]",
     "value 1: unknown feature \"sma\"; use body"},
    {"features", "[{name: bars, values: [{type: rsi, period: 0}]}]", "\"period\""},
    {"features", "[{name: bars, width: 2, values: [rsi]}]", "\"width\" is 2, but the values are 1"},
    {"features", "[{name: account, values: [rsi]}]", "the name \"account\" is taken"},
    {"layers", "[{type: batch_norm, name: bars}]", "the name \"bars\" is taken"},
    {"layers", "[{type: batch_norm, from: bars, name: encoded}]", "it has no fqf layer"},
};

START_TEST(a_fault_is_named) {
    load("default", faults[_i].key, faults[_i].value);
    ck_assert_ptr_null(pt_design_model(&preset, 3600, 1, &err));
    pt_test_contains(err.message, faults[_i].message);
}

void pt_test_add(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, each_horizon_starts_as_the_nearest_of_base, 0, 2);
    tcase_add_loop_test(tests, a_fault_is_named, 0, sizeof faults / sizeof *faults);
}
