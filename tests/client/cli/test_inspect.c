#include "core/model/model.h"
#include "tests/support/suite.h"

#define TRANSFORMER PT_SOURCE_DIR "/tests/vectors/transformer.safetensors"

static const char *trading_model(void) {
    pt_error err;
    pt_model *model = pt_model_new(
        "{\"input\":{\"size\":33},\"market\":{\"history\":2,\"timeframe\":900,\"symbol\":\"GOLD\"},"
        "\"layers\":[{\"type\":\"batch_norm\"},{\"type\":\"fqf\",\"actions\":4,\"quantiles\":1}]}",
        1, &err);
    json_t *record = json_pack("{ss s{sf}}", "note", "\033[2J", "test", "loss", 0.3);
    pt_model_set_training(model, record);
    json_decref(record);
    const char *path = pt_test_path("gold.safetensors");
    pt_test_ok(pt_model_save(model, path, &err) == PT_OK, &err);
    pt_model_free(model);
    return path;
}

START_TEST(it_shows_the_market_and_the_record_as_plain_text) {
    pt_test_result result = pt_test_shell("pareto inspect %s", trading_model());
    ck_assert_int_eq(result.status, 0);
    pt_test_contains(result.out, "GOLD, bars of 15 minutes: it needs 282 and wants 282\n");
    pt_test_contains(result.out, "trained   979 values\n");
    pt_test_contains(result.out, "913  actions 4, quantiles 1\n");
    pt_test_contains(result.out, "  note: \\x1b[2J\n  test:\n    loss: 0.3\n");
}

START_TEST(it_describes_a_token_model) {
    pt_test_contains(pt_test_shell("pareto inspect " TRANSFORMER).out,
                     "1 to 12 token ids, each below 13\noutput    13 values for each token\n");
    json_t *json = json_loads(pt_test_shell("pareto inspect --json " TRANSFORMER).out, 0, NULL);
    int tokens, trained;
    const char *type;
    ck_assert(!json_unpack(json, "{si si sn s[{ss}]}", "max_tokens", &tokens, "trained_values",
                           &trained, "training", "layers", "type", &type));
    ck_assert_int_eq(tokens, 12);
    ck_assert_int_eq(trained, 1337);
    ck_assert_str_eq(type, "embedding");
    json_decref(json);
}

START_TEST(it_fails_with_the_cause) {
    pt_test_result result =
        pt_test_shell("head -c 7000 " TRANSFORMER " | pareto inspect /dev/stdin");
    ck_assert_int_eq(result.status, 1);
    ck_assert_str_eq(result.out, "");
    pt_test_contains(result.err, "/dev/stdin: the file is truncated");
    ck_assert_int_eq(pt_test_shell("pareto inspect").status, 2);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, it_shows_the_market_and_the_record_as_plain_text);
    tcase_add_test(tests, it_describes_a_token_model);
    tcase_add_test(tests, it_fails_with_the_cause);
}
