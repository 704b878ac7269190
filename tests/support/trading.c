#include "tests/support/trading.h"

#include "core/market/synthetic.h"
#include "core/train/design.h"
#include "tests/support/daemon.h"
#include "tests/support/suite.h"

enum { QUANTILES = 8, HEAD = 4 };

static float *tensor(pt_model *model, int layer, const char *name) {
    return pt_model_params(model) + pt_model_tensor(model, layer, name)->offset;
}

/* Roughly the market's own statistics. Of the account, only the order counts are read. */
static void normalize(pt_model *model) {
    static const float mean[PT_TEST_FEATURES] = {0, 5e-4f, -5e-4f, 1, 12, 3, 6, 50, 0, 1e-3f};
    static const float deviation[PT_TEST_FEATURES] = {1e-3f, 1e-3f, 1e-3f, 5,     7,     2,
                                                      9,     12,    100,   1e-3f, 1e-3f, 1e-3f};
    float *means = tensor(model, 0, "running_mean"), *variances = tensor(model, 0, "running_var");
    size_t i = 0;
    for (; i < PT_TEST_HISTORY * PT_TEST_FEATURES; i++) {
        means[i] = mean[i % PT_TEST_FEATURES];
        variances[i] = deviation[i % PT_TEST_FEATURES] * deviation[i % PT_TEST_FEATURES];
    }
    for (size_t k = 0; k < PT_ACCOUNT_VALUES; k++)
        variances[i + k] = k == PT_ACCOUNT_LONG_ORDERS || k == PT_ACCOUNT_SHORT_ORDERS;
}

/* Without `expected`, the state must outweigh the biases for the actions to vary. */
static void set_preferences(pt_model *model, const float *expected) {
    const size_t hidden = 4 * PT_ACTIONS * QUANTILES;
    memset(tensor(model, HEAD, "hidden.bias"), 0, hidden * sizeof(float));
    *tensor(model, HEAD, "scale") = 1;
    for (size_t action = 0; action < PT_ACTIONS; action++) {
        float *weights = tensor(model, HEAD, "value.weight") + action * QUANTILES * hidden;
        for (size_t i = 0; i < hidden; i++) weights[i] *= expected ? 0 : 100;
        tensor(model, HEAD, "value.bias")[action * QUANTILES] = expected ? expected[action] : 0;
    }
}

char *pt_test_save_trader(const char *name, pt_test_trader trader) {
    char *architecture = pt_test_format(
        "{\"input\":{\"size\":%zu},\"market\":{\"history\":%d,\"timeframe\":3600,"
        "\"symbol\":\"EURUSD\",\"max_orders\":%u},\"layers\":[{\"type\":\"batch_norm\"},"
        "{\"type\":\"conv\",\"window\":12,\"step\":12,\"filters\":8},"
        "{\"type\":\"attention\",\"width\":8,\"heads\":2,\"head_size\":4,\"hidden\":8},"
        "{\"type\":\"dense\",\"size\":16},{\"type\":\"fqf\",\"actions\":4,\"quantiles\":%d}]}",
        pt_test_input_size(PT_TEST_HISTORY), PT_TEST_HISTORY,
        trader.max_orders ? trader.max_orders : 1, QUANTILES);
    char *path = pt_test_format("%s/%s.safetensors", pt_test_models(), name);
    pt_error err;
    pt_model *model = pt_model_new(architecture, trader.seed, &err);
    pt_test_ok(model != NULL, &err);
    normalize(model);
    set_preferences(model, trader.expected);
    pt_test_ok(pt_model_save(model, path, &err) == PT_OK, &err);
    pt_model_free(model);
    return path;
}

/* It takes over `inputs`, which may be NULL. */
static char *save_default(const char *name, uint64_t seed, json_t *inputs) {
    pt_error err;
    pt_preset preset;
    pt_test_ok(!pt_preset_load(&preset, "default", &err), &err);
    preset.history = PT_TEST_HISTORY;
    if (inputs)
        json_array_extend(json_object_get(json_array_get(preset.features, 0), "values"), inputs);
    json_decref(inputs);
    pt_model *model = pt_design_model(&preset, 3600, seed, &err);
    pt_test_ok(model != NULL, &err);
    pt_input_norm norm = pt_model_input_norm(model, PT_HEAD_OUTLOOKS, 0);
    for (size_t i = 0; i < pt_feature_group_size(pt_model_features(model)->groups); i++)
        norm.variance[i] = 1e4f;
    const pt_market market = {
        .timeframe_seconds = 3600, .max_orders = 1, .symbol = "EURUSD", .cost_bp = 0.5};
    char *path = pt_test_format("%s/%s.safetensors", pt_test_models(), name);
    pt_test_ok(!pt_model_set_market(model, &market, &err) && !pt_model_save(model, path, &err),
               &err);
    pt_model_free(model);
    pt_preset_free(&preset);
    return path;
}

char *pt_test_save_forecaster(const char *name, uint64_t seed) {
    return save_default(name, seed, NULL);
}

char *pt_test_save_reader(const char *name, const char *first, const char *second, double scale,
                          int second_timeframe) {
    return save_default(name, 1,
                        json_pack("[{ss ss sf} {ss ss ss si}]", "type", "input", "name", first,
                                  "scale", scale, "type", "input", "name", second, "scaling",
                                  "change", "timeframe", second_timeframe));
}

pt_bar *pt_test_bars(size_t count) {
    pt_bar *bars = pt_synthetic_bars(&(pt_synthetic){.edge = PT_EDGE_NONE, .seed = 1}, count);
    ck_assert_ptr_nonnull(bars);
    return bars;
}
