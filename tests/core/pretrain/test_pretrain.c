#include "core/model/base.h"
#include "tests/support/suite.h"

static pt_error err;

static pt_test_result pretrain(const char *recipe, const char *name, const char *options) {
    return pt_test_shell("pareto pretrain --recipe %s --out %s %s",
                         pt_test_write("recipe.yaml", recipe), pt_test_path(name), options);
}

static pt_model *small_model(const char *name, const char *options) {
    pt_test_result result = pretrain("{rounds: 2, markets: 4}", name, options);
    ck_assert_msg(result.status == 0, "%s", result.err);
    pt_model *model = pt_model_load(pt_test_path(name), &err);
    pt_test_ok(model, &err);
    return model;
}

START_TEST(the_seed_alone_decides_a_model_of_the_built_in_ones_shape) {
    pt_model *models[5] = {small_model("a.safetensors", "--threads 1"),
                           small_model("b.safetensors", "--threads 3"), NULL, pt_base_model(&err)};
    models[2] = small_model("b.safetensors", "--seed 2");
    models[4] = pt_model_load(pt_test_path("b.previous"), &err); /* No run deletes a model. */
    pt_test_ok(models[4], &err);
    ck_assert_str_eq(pt_model_version(models[4]), pt_model_version(models[1]));
    ck_assert_str_eq(pt_model_version(models[0]), pt_model_version(models[1]));
    ck_assert_str_ne(pt_model_version(models[0]), pt_model_version(models[2]));
    ck_assert(json_equal(pt_model_architecture(models[0]), pt_model_architecture(models[3])));
    for (size_t i = 0; i < sizeof models / sizeof(pt_model *); i++) pt_model_free(models[i]);
}

START_TEST(a_bad_recipe_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"rounds: 0", "rounds"},
        {"epochs: 3", "epochs"},
        {"features: [{name: context, values: [weather]}]", "weather"},
        {"layers: [{type: batch_norm, from: context}, {type: forecast, horizons: [200]}]",
         "fit in"},
    };
    pt_test_result result = pretrain(cases[_i][0], "a.safetensors", "");
    ck_assert_int_eq(result.status, 1);
    pt_test_contains(result.err, cases[_i][1]);
}

void pt_test_add(TCase *tests) {
    tcase_add_test(tests, the_seed_alone_decides_a_model_of_the_built_in_ones_shape);
    tcase_add_loop_test(tests, a_bad_recipe_is_refused_by_name, 0, 4);
}
