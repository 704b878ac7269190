#include "tests/client/fixture.h"

START_TEST(each_kind_of_model_is_described) {
    pt_test_save_models();
    pt_test_write("models/broken.safetensors", "half a file");
    const pt_test_daemon server = pt_test_daemon_start(NULL, NULL);
    const char *text = pt_test_pareto(&server, "models").out;
    pt_test_contains(text, "broken\n  REFUSED  ");
    pt_test_contains(text, "rows of 3 values, and gives 2\n");
    pt_test_contains(text, "up to 16 token ids below 256");
    pt_test_contains(text, "EURUSD on bars of 1 hour; needs 284 bars");
    pt_test_failed(pt_test_pareto(&server, "infer --model broken"), 1, "broken did not load: ");

    const json_t *models =
        json_object_get(pt_test_json(pt_test_pareto(&server, "models --json")), "models");
    ck_assert_uint_eq(json_array_size(models), 5);
    const ProtobufCMessageDescriptor *fields = &pareto__v1__model__descriptor;
    for (size_t i = 0; i < fields->n_fields; i++)
        ck_assert_msg(json_object_get(json_array_get(models, 0), fields->fields[i].name) != NULL,
                      "no %s", fields->fields[i].name);
}
END_TEST

START_TEST(an_empty_folder_leaves_the_built_in_model) {
    const pt_test_daemon server = pt_test_daemon_start(NULL, NULL);
    const char *text = pt_test_pareto(&server, "models").out;
    pt_test_contains(text, "base\n");
    pt_test_contains(text, "any symbol on bars of any timeframe; needs 64 bars, and wants ");
    pt_test_contains(text, "\n  horizons 1, 5, 24\n  runs on");
}
END_TEST

START_TEST(the_owner_of_a_released_model_is_told_to_retrain) {
    pt_test_shell("cp $(find '%s/tests/released' -name 'default*.safetensors') %s", PT_SOURCE_DIR,
                  pt_test_models());
    const pt_test_daemon server = pt_test_daemon_start(NULL, NULL);
    pt_test_contains(pt_test_pareto(&server, "models").out, "RETRAIN  format 1");
}
END_TEST

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_owner_of_a_released_model_is_told_to_retrain);
    tcase_add_test(tests, each_kind_of_model_is_described);
    tcase_add_test(tests, an_empty_folder_leaves_the_built_in_model);
}
